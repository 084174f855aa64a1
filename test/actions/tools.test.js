import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { CoreRig, CRON, DIRECT, GROUP, NO_CONTEXT, readJson, write } from '../support/core-rig.js';

t.test('arguments and results', async (t) => {
  const rig = await CoreRig.start(t, { record: false });
  t.match(await rig.tool('scar_deny', { command: 'rm -rf a', note: 'why' }), { ok: true, status: 'kept', note: 'why' });
  t.notMatch((await rig.run('rm -fr b')).message, /pressed deny/, 'only a card is a press');
  const check = (args) => rig.tool('scar_check', args);
  t.match(await check({ tool: 'terminal', arguments: { command: 'rm -fr b' } }), {
    status: 'read',
    covered: true,
    scar: { id: 1, receipt: /scar #1/ },
  });
  t.match(await check({ command: 'ls' }), { ok: true, covered: false, scars: 1 });
  t.match(await check({ command: `${'nice '.repeat(9)}ls` }), { error_type: 'shape_invalid', blocked: true });
  t.match(await check({ command: 'ls', caller: {} }), {
    ok: false,
    error_type: 'bad_argument',
    field: 'caller',
    next_step: String,
  });
  t.match(await check({ tool: 'terminal' }), { error_type: 'bad_argument', field: 'arguments' });
  t.match(await rig.tool('scar_forget', { id: 'x' }), { error_type: 'bad_argument', field: 'id' });
  t.match(await rig.tool('scar_forget', { id: 9 }), { error_type: 'not_found' });
  for (const command of ['rm a', 'ls'])
    t.match(await rig.tool('scar_deny', { command }), { error_type: 'shape_invalid' }, command);
  const deny = (env) => rig.as(env).tool('scar_deny', { command: 'shred a' });
  t.match(await deny(CRON), { error_type: 'unattended' });
  t.match(await deny(NO_CONTEXT), { error_type: 'unattended' });
  t.match(await deny(GROUP), { error_type: 'not_owner' });
  t.match(await deny(DIRECT), { ok: true });
  t.match((await rig.tool('scar_list', { limit: 1 })).scars, { length: 1, 0: { id: 2 } });
});

t.test('scar_forget', async (t) => {
  const rig = await CoreRig.start(t);
  await rig.deny(`rm -rf ${'a-long/path '.repeat(60)}`);
  await rig.deny('git push -f');
  const ask = (id = 1, asker = rig) => asker.call('scar_forget', { id });
  const forget = (id = 1) => rig.tool('scar_forget', { id });
  const stays = async (why, id) => t.match(await forget(id), { error_type: 'not_approved' }, why);

  await stays('with no question');
  const question = await ask();
  t.match(question, {
    action: 'approve',
    message: /scar #1, kept \w+day .* \d\d:\d\d .*force, recursive, rm.*rm -rf a-long.*no longer stopped/,
  });
  t.ok(question.message.match(/\S.{0,62}(?= |$)/g).length <= 7, 'the question fits the card');
  await stays('when the question named another scar', 2);
  const { rule_key } = await ask();
  t.not(rule_key, question.rule_key, '"always" cannot cover the next forget');
  await rig.hook('post_approval_response', {
    choice: 'deny',
    pattern_key: `plugin_rule:${rule_key}`,
    command: question.message,
  });
  await stays('after a refusal');
  await ask();
  await rig.hook('post_tool_call', { tool_name: 'scar_forget', args: { id: 1 }, status: 'blocked' });
  await stays('after a refusal that fired no approval hook');
  await ask();
  t.match(
    await rig.shim('tool', 'scar_forget', { id: 1 }, { session_id: 'other' }),
    { ok: false },
    'from another chat',
  );

  await ask();
  const ledger = readJson(rig.ledger);
  ledger.scars[0].recorded_at = '2020-01-01T00:00:00+00:00';
  write(rig.ledger, ledger);
  await stays('when the id has come to mean another scar');
  rig.configure({ ask_seconds: 0.01 });
  await ask();
  await sleep(50);
  await stays('too late');
  rig.configure({});
  for (const env of [CRON, NO_CONTEXT, { HERMES_SINGLE_QUERY_SESSION: '1' }, { HERMES_SESSION_PLATFORM: 'webhook' }]) {
    t.match(await ask(1, rig.as(env)), { action: 'block' }, JSON.stringify(env));
  }
  rig.configure({ trusted_users: [1] });
  t.match(await ask(1, rig.as(GROUP)), { action: 'block' }, 'a stranger is shown no card');
  t.equal((await rig.scars()).length, 2);

  await ask();
  t.match(await forget(), { ok: true, status: 'forgotten', forgotten: { id: 1 } });
  t.equal(await rig.verdict('rm -rf a'), 'allow');
});

t.test('commands that change anything answer only the owner', async (t) => {
  const rig = await CoreRig.start(t);
  const stranger = { ...DIRECT, HERMES_SESSION_USER_ID: '5' };
  const keyed = (type) => ({
    HERMES_SESSION_PLATFORM: 'telegram',
    HERMES_SESSION_KEY: `agent:main:telegram:${type}:1`,
  });
  const matrix = { ...DIRECT, HERMES_SESSION_PLATFORM: 'Matrix', HERMES_SESSION_USER_ID: '@al:example.org' };
  const table = [
    [{}, {}, true],
    [{}, NO_CONTEXT, false],
    [{}, { HERMES_PLUGIN_HOST_PROCESS: '1' }, false],
    [{}, { HERMES_SINGLE_QUERY_SESSION: '1' }, false],
    [{}, { HERMES_SESSION_PLATFORM: 'telegram' }, false],
    [{}, { ...DIRECT, HERMES_SESSION_PLATFORM: 'api_server' }, false],
    [{}, stranger, true],
    [{}, GROUP, false],
    [{}, keyed('dm'), true],
    [{}, keyed('group'), false],
    [{ trusted_users: [77] }, {}, true],
    [{ trusted_users: [77] }, DIRECT, true],
    [{ trusted_users: [77] }, GROUP, false],
    [{ trusted_users: [77] }, stranger, false],
    [{ trusted_users: ['slack:77'] }, DIRECT, false],
    [{ trusted_users: ['matrix:@al:example.org'] }, matrix, true],
    [{ trusted_chats: ['telegram:-100'] }, GROUP, true],
    [{ trusted_chats: [-100], trusted_users: [1] }, GROUP, false],
  ];
  for (const [settings, env, owner] of table) {
    rig.configure(settings);
    t.match(
      await rig.as(env).slash('forget 1'),
      owner ? /no scar #1/ : /Only the owner.*`scar forget <id>`/,
      JSON.stringify([settings, env]),
    );
  }
  for (const text of ['deny rm -rf a', 'pass', 'except 1 a', 'unexcept 1', 'expire 1 1d', 'history']) {
    t.match(await rig.as(GROUP).slash(text), /Only the owner/, text);
  }
  for (const text of ['', 'LIST', 'check ls', 'explain ls', 'help'])
    t.notMatch(await rig.as(GROUP).slash(text), /Only the owner/, text);
  t.match(await rig.slash('frobnicate'), /^Unknown option: frobnicate\n\/scar list/);
});

t.test("outside the owner's chat, the tools' results hold no preview, place or reason", async (t) => {
  const rig = await CoreRig.start(t);
  write(`${rig.project}/payroll/a`, '');
  await rig.slash('deny --why audit rm -rf payroll');
  const resultsFor = async (env) =>
    JSON.stringify([
      await rig.as(env).tool('scar_list'),
      await rig.as(env).tool('scar_check', { command: 'rm -rf *' }),
    ]);
  t.match(await resultsFor(DIRECT), /payroll.*audit/);
  for (const env of [GROUP, CRON, { ...DIRECT, HERMES_SESSION_USER_ID: '5' }]) {
    t.match(await resultsFor(env), /^(?!.*(payroll|audit)).*scar #1/);
  }
});
