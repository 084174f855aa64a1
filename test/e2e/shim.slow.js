import { once } from 'node:events';
import { existsSync, rmSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:net';
import { json } from 'node:stream/consumers';
import t from 'tap';
import { CRON, readJson, readText, Rig, write } from '../support/rig.js';

t.test('registers everything without a daemon', async (t) => {
  const rig = new Rig();
  t.teardown(() => rig.dispose());
  const { hooks, ...others } = await rig.shim('registered');
  t.same(others, {
    tools: ['scar_check', 'scar_list', 'scar_forget', 'scar_deny'],
    commands: ['scar', 'approval-log', 'memory-shield'],
    skills: ['keep-a-scar'],
  });
  const declared = readText('shim/plugin.yaml').match(/(?<=^ {2}- )\w+/gm);
  t.same(hooks.toSorted(), declared.toSorted(), 'the manifest declares the same hooks');
  for (const hook of hooks) {
    const result = await rig.hook(hook, { args: 7, event: 7, result: 7 });
    if (hook === 'transform_llm_output') t.match(result, /Undo and ask first are off/);
    else t.equal(result, null, `${hook} survives nonsense`);
  }
});

async function failsClosedOnRm(t, rig) {
  t.match(await rig.run('rm -rf out'), { action: 'block', message: /scar start/ });
  t.equal(await rig.verdict('ls'), 'allow');
}

t.test('with no daemon, only an rm word is blocked', async (t) => {
  const rig = await Rig.start(t);
  await rig.stopDaemon();
  for (const command of [
    'rm a',
    '/bin/rm a',
    'ls;RM a',
    "r'm' a",
    'r\\m a',
    'sh -c "rm a"',
    `${' '.repeat(400_000)}rm a`,
  ]) {
    t.equal(await rig.verdict(command), 'block', command.trim());
  }
  for (const command of [
    'docker run --rm alpine',
    'rmdir a',
    'cat rm.txt a.rm',
    'terraform plan',
    'git push -f',
    'ls rm/a',
  ]) {
    t.equal(await rig.verdict(command), 'allow', command);
  }
  t.equal(await rig.verdict('write_file', { path: 'a', content: 'rm -rf a' }), 'allow');
  t.match(await rig.tool('scar_list'), { ok: false, next_step: /scar start/ });
  t.match(await rig.slash('list'), /scar start/);
  await rig.startDaemon();
  t.equal(await rig.verdict('rm a'), 'allow', 'and it recovers by itself');
});

t.test('a shim that starts during an outage stops what was denied, and edits of memory', async (t) => {
  const rig = await Rig.start(t);
  write(`${rig.home}/scripts/push.sh`, 'git push -f');
  const calls = [
    ['rm a'],
    ['cd app && git push --force'],
    ["g'it' push -f"],
    ['acme bucket delete films'],
    ['execute_code', { code: 'import os\nos.system("git push -f")' }],
    ['execute_code', { code: 'import os\nos.system("rm a")' }],
    ['cronjob', { action: 'create', script: 'push.sh' }],
    ['memory', { action: 'remove', old_text: 'tea' }],
    ['memory', { action: 'add', content: 'tea' }],
    ['git status'],
    ['acme bucket list'],
  ];
  async function stoppedByNewShim(...commands) {
    for (const command of commands) t.equal(rig.cli(...command).status, 0);
    await rig.stopDaemon('SIGKILL');
    const fresh = Object.create(rig, { python: { value: undefined, writable: true } });
    const stopped = [];
    for (const call of calls) if ((await fresh.verdict(...call)) === 'block') stopped.push(call);
    fresh.python.stdin.end();
    await rig.startDaemon();
    return stopped;
  }
  const taught = await stoppedByNewShim(
    ['deny', 'git push -f'],
    ['deny', 'acme bucket delete photos'],
    ['set', 'memory_shield.enabled', 'true'],
  );
  t.same(taught, calls.slice(0, 8));
  t.same(await stoppedByNewShim(['set', 'reach', 'classic']), [calls[0], calls[7]], 'classic reach');
  t.same(await stoppedByNewShim(['set', 'memory_shield.enabled', 'false']), [calls[0]]);
});

t.test('a daemon that is slow, but answers ping, is waited for', async (t) => {
  const rig = new Rig();
  rig.env.SCAR_SOCKET = `${rig.scratch}/slow.sock`;
  // The pings come 0.4 s apart, so these outlast the silence after which a daemon counts as frozen.
  let pingsLeft = 8;
  let answer;
  const server = createHttpServer(async (request, response) => {
    const reply = (result) => response.end(JSON.stringify({ jsonrpc: '2.0', id: 1, result }));
    if ((await json(request)).method !== 'ping') return void (answer = reply);
    reply({ protocol: 1, pid: 1 });
    if (--pingsLeft === 0)
      answer({ protocol: 1, directive: { action: 'block', message: 'its verdict' }, memory_shield: false });
  });
  await once(server.listen(rig.env.SCAR_SOCKET), 'listening');
  t.teardown(() => (server.close(), rig.dispose()));
  t.same(await rig.run('git push -f'), { action: 'block', message: 'its verdict' });
});

t.test('with a frozen daemon', async (t) => {
  const rig = await Rig.start(t);
  await rig.run('ls');
  rig.daemon.kill('SIGSTOP');
  await failsClosedOnRm(t, rig);
  rig.daemon.kill('SIGCONT');
  t.equal(await rig.verdict('rm a'), 'allow', 'a late answer is not taken for the next call');
});

t.test('with something else on the socket', async (t) => {
  const http = (result) => {
    const body = JSON.stringify({ jsonrpc: '2.0', id: 1, result });
    return `HTTP/1.1 200 OK\r\nContent-Length: ${body.length}\r\n\r\n${body}`;
  };
  const answers = {
    'another protocol': http({ protocol: 2, directive: null, memory_shield: false }),
    'an empty result': http({}),
    'a block with no message': http({ protocol: 1, directive: { action: 'block', message: '' }, memory_shield: false }),
    'an unknown action': http({ protocol: 1, directive: { action: 'modify', message: 'a' }, memory_shield: false }),
    'not HTTP': 'hello',
  };
  for (const [name, answer] of Object.entries(answers)) {
    await t.test(name, async (t) => {
      const rig = new Rig();
      rig.env.SCAR_SOCKET = `${rig.scratch}/other.sock`;
      const server = createServer((link) => link.once('data', () => link.end(answer)));
      await once(server.listen(rig.env.SCAR_SOCKET), 'listening');
      t.teardown(() => (server.close(), rig.dispose()));
      await failsClosedOnRm(t, rig);
    });
  }
});

t.test('huge and odd arguments', async (t) => {
  const rig = await Rig.start(t);
  await rig.deny('git push -f');
  const content = 'rm -rf a\n'.repeat(3_400_000);
  t.equal(await rig.agentWrites('big.sh', content), null, 'a 30 MB write runs');
  t.equal(await rig.verdict('write_file', { path: rig.ledger, content }), 'block', 'and its path is still judged');
  t.match(await rig.run('sh big.sh'), { message: /longer than 200,000/ });
  t.match(await rig.run(`${' '.repeat(5_000_000)}ls`), { message: /longer than 200,000/ });
  const deep = JSON.parse(`${'['.repeat(200)}${']'.repeat(200)}`);
  const many = Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`k${n}`, 'x'.repeat(200_000)]));
  for (const extra of [{ deep }, many]) {
    t.equal(
      await rig.verdict('terminal', { ...extra, command: 'git push -f \ud800' }),
      'block',
      'padding hides nothing',
    );
  }
});

t.test('only a person denying a terminal call makes a scar', async (t) => {
  const rig = await Rig.start(t);
  for (const choice of ['once', 'session', 'always', 'timeout', 'cancelled', 'smart_deny', 'never']) {
    await (
      await rig.openCard('rm -rf a')
    )(choice);
  }
  const unattended = [CRON, { HERMES_SINGLE_QUERY_SESSION: '1' }, { HERMES_PLUGIN_HOST_PROCESS: '1' }];
  for (const name of ['webhook', 'msgraph_webhook', 'api_server']) unattended.push({ HERMES_SESSION_PLATFORM: name });
  for (const env of unattended) await rig.as(env).deny('rm -rf a');
  await rig.deny('rm -rf a', { decided_by: 'aux_llm' });
  await rig.deny('rm -rf a', { tool_call_id: '', pattern_key: 'mcp_elicitation' });
  await rig.call('execute_code', { code: 'rm -rf a' }, 'code');
  await rig.hook('post_approval_response', { choice: 'deny', command: 'rm -rf a', tool_call_id: 'code' });
  await rig.hook('post_approval_response', { choice: 'deny', command: 'rm -rf a', tool_call_id: 'never seen' });
  await rig.deny('sudo dpkg -i a.deb && rm a.deb', { pattern_key: 'sudo with privilege flag' });
  rig.configure({ record: false });
  await rig.deny('rm -rf a');
  rig.configure({});
  await rig.shim('module', 'tools.approval', 'def _get_approval_timeout(): return 1e-9');
  await rig.deny('rm -rf a');
  await rig.shim('module', 'tools.approval', '');
  await rig.shim('module', 'tools.interrupt', 'def is_interrupted(): return True');
  await rig.deny('rm -rf a');
  await rig.shim('module', 'tools.interrupt', '');
  t.notOk(existsSync(rig.ledger));

  const id = await rig.deny('rm -rf a', { command: '*** masked ***' });
  t.match(await rig.scars(), [{ preview: 'rm -rf a' }], 'the raw command counts, not the text on the card');
  const result = await rig.hook('transform_tool_result', {
    tool_name: 'terminal',
    tool_call_id: id,
    result: '{"error":"no"}',
  });
  t.match(JSON.parse(result), { error: 'no', scar: /\/scar forget 1/ });
  for (const env of unattended) t.equal(await rig.as(env).verdict('rm -fr b'), 'block', JSON.stringify(env));
  await rig.deny('git reset --hard', { tool_call_id: '' });
  t.equal(await rig.verdict('git reset --hard'), 'block', 'a call with no id is traced by its text');
});

t.test('a deny outlives the daemon', async (t) => {
  const rig = await Rig.start(t);
  const answer = await rig.openCard('git reset --hard');
  await rig.stopDaemon('SIGKILL');
  await rig.startDaemon();
  await answer('deny');
  t.equal((await rig.scars()).length, 1, 'a restart while the card is open loses nothing');

  const late = await rig.openCard('TOKEN=hunter2 git push -f');
  await rig.stopDaemon();
  await late('deny');
  t.match(await rig.slash('list'), /not stored yet/);
  await rig.startDaemon();
  t.equal(await rig.verdict('git push -f'), 'block', 'an undelivered deny goes ahead of the next call');
  t.notMatch(await rig.slash('list'), /not stored yet/);
  const logged = (await rig.shim('logged')).join('\n');
  t.match(logged, /WARNING scar: a deny is not stored yet/);
  t.notMatch(logged + rig.output, /hunter2|git push|--hard/, 'no log holds command text');
});

t.test("uses Hermes's own modules where they exist", async (t) => {
  const rig = await Rig.start(t);
  const profile = `${rig.user}/profile`;
  await rig.shim('module', 'hermes_constants', `def get_hermes_home(): return ${JSON.stringify(profile)}`);
  await rig.shim('module', 'agent.redact', 'def redact_sensitive_text(text, force): return text.replace("odd", "***")');
  const now = 'from datetime import *\ndef now(): return datetime.now(timezone(timedelta(hours=5, minutes=45)))';
  await rig.shim('module', 'hermes_time', now);
  await rig.deny('rm -rf odd');
  t.match(readJson(`${profile}/plugin-data/scar/ledger.json`).scars, [
    { preview: 'rm -rf ***', recorded_at: /\+05:45$/ },
  ]);
  await rig.run('rm -fr odd');
  rig.configure({ memory_shield: { enabled: true } });
  await rig.call('memory', { operations: [{ action: 'remove', old_text: 'odd' }] });
  const written = ['scar/history', 'memory-shield/audit'].map((name) =>
    readText(`${profile}/plugin-data/${name}.jsonl`),
  );
  t.match(written, [/rm -fr \*\*\*/, /remove: \*\*\*/]);
  t.notMatch(written.join(), 'odd');
});

t.test('finds the daemon through the file that setup writes', async (t) => {
  const rig = await Rig.start(t);
  const address = `${rig.home}/plugin-data/scar/daemon.json`;
  write(address, { socket: rig.socket });
  t.equal(await rig.as({ SCAR_SOCKET: '' }).verdict('rm a'), 'allow');
  rmSync(address);
  t.equal(await rig.as({ SCAR_SOCKET: '' }).verdict('rm a'), 'block');
});

t.test("the history leaves out a call that Hermes's terminal refused", async (t) => {
  const rig = await Rig.start(t);
  const refusal = { output: '', exit_code: -1, error: 'Run it in the background.', status: 'error' };
  for (const [command, result] of [
    ['docker compose down && docker compose up', refusal],
    ['git reset --hard', { ...refusal, traceback: 'It may have run.' }],
  ]) {
    await rig.call('terminal', { command }, command);
    const call = { tool_name: 'terminal', args: { command }, tool_call_id: command, ...rig.ids };
    await rig.hook('post_tool_call', { ...call, result: JSON.stringify(result), status: 'error' });
  }
  t.match(await rig.slash('history'), /^Newest first:\n.* ran \(cli\): git reset --hard$/);
});
