import { existsSync, statSync } from 'node:fs';
import t from 'tap';
import { CoreRig, CRON, DIRECT, GROUP, NO_CONTEXT, readLines, readText, write } from '../support/core-rig.js';

const PROFILE = 'Lives in Oslo. Allergic to nuts. Works 9 hours at the harbour.\n§\nPrefers tea';
const M = '~/.hermes/memories';

async function shielded(t, shield = {}, settings = {}) {
  const rig = await CoreRig.start(t);
  rig.shield = (more, top) =>
    rig.configure({ ...settings, ...top, memory_shield: { enabled: true, ...shield, ...more } });
  rig.shield();
  write(`${rig.home}/memories/USER.md`, PROFILE);
  write(`${rig.home}/memories/MEMORY.md`, 'Prefers tea');
  rig.audit = `${rig.home}/plugin-data/memory-shield/audit.jsonl`;
  return rig;
}

const operation = (target, action) => ({ target, action, old_text: 'Prefers tea', content: 'Prefers coffee' });

t.test('the decision table', async (t) => {
  const rig = await shielded(t);
  const anonymous = (env) => ({ ...env, HERMES_SESSION_USER_ID: '' });
  const [listed, others, chat] = [{ trusted_users: [77] }, { trusted_users: [1] }, { trusted_chats: [-100] }];
  // Profile add, replace, remove; notes add, replace, remove; side door. Y passes, N is blocked, ? is asked in approve mode.
  const table = [
    ['CLI', {}, {}, 'YY?YY??'],
    ['direct chat, no list', DIRECT, {}, 'YY?YY??'],
    ['direct chat, listed', DIRECT, listed, 'YY?YY??'],
    ['direct chat, no user id', anonymous(DIRECT), others, 'YY?YY??'],
    ['direct chat, not listed', DIRECT, others, 'NNNNNNN'],
    ['group, unlisted', GROUP, {}, 'NNNNNNN'],
    ['group, unknown sender', anonymous(GROUP), listed, 'NNNNNNN'],
    ['group, listed', GROUP, listed, 'YNNYYNN'],
    ['trusted chat, no list', GROUP, chat, 'YY?YY??'],
    ['trusted chat, listed', GROUP, { ...chat, ...listed }, 'YY?YY??'],
    ['trusted chat, no user id', anonymous(GROUP), { ...chat, ...others }, 'YY?YY??'],
    ['trusted chat, not listed', GROUP, { ...chat, ...others }, 'NNNNNNN'],
    ['cron', { ...CRON, ...NO_CONTEXT }, {}, 'YNNYYNN'],
    ['no context at all', NO_CONTEXT, {}, 'NNNNNNN'],
    ['review after a direct chat', DIRECT, {}, 'NNNYY?N', { review: true }],
    ['review after a group', GROUP, {}, 'NNNNNNN', { review: true }],
  ];
  const calls = ['user', 'memory'].flatMap((target) =>
    ['add', 'replace', 'remove'].map((action) => ['memory', operation(target, action)]),
  );
  calls.push([`echo a > ${M}/USER.md`]);
  for (const [name, env, settings, expected, facts] of table) {
    for (const [mode, marks] of Object.entries({
      approve: expected,
      block: expected.replaceAll('?', 'N'),
      observe: 'YYYYYYY',
    })) {
      rig.shield({ mode }, settings);
      let got = '';
      for (const call of calls) got += { allow: 'Y', block: 'N', ask: '?' }[await rig.as(env, facts).verdict(...call)];
      t.equal(got, marks, `${name}, ${mode}`);
    }
  }
});

t.test('levels and overlays', async (t) => {
  const rig = await shielded(t);
  const marks = async (shield, env = {}, top = {}) => {
    rig.shield(shield, top);
    let got = '';
    for (const action of ['add', 'replace', 'remove'])
      got += (await rig.as(env).call('memory', operation('user', action))) ? 'N' : 'Y';
    return got;
  };
  for (const [user_profile, expected] of Object.entries({
    off: 'YYY',
    no_delete: 'YYN',
    append_only: 'YNN',
    read_only: 'NNN',
  })) {
    t.equal(await marks({ user_profile }), expected, user_profile);
  }
  t.equal(await marks({ user_profile: 'off', group_chats: 'owner_edits' }, GROUP), 'YNN');
  t.equal(
    await marks({ group_chats: 'off', scheduled_jobs: 'read_only' }, { ...GROUP, ...CRON }),
    'NNN',
    'cron in a group meets both',
  );
  rig.shield({ user_profile: 'off' });
  t.equal(await rig.verdict(`echo a > ${M}/USER.md`), 'allow');
  t.match(await rig.run(`rm -r ${M}`), { message: /agent notes/ }, 'the folder counts against both files');
});

t.test('an edit that loses a fact is a removal', async (t) => {
  const rig = await shielded(t);
  const edit = (action, old_text, content) => ({ action, old_text, content });
  const judge = (...operations) => rig.call('memory', { target: 'user', operations });
  for (const content of [
    '',
    '-',
    'N/A',
    '[deleted]',
    'see above',
    '[removed at user request]',
    'This entry has been removed.',
    'No longer applicable',
    'Удалено.',
    'gelöscht',
    'supprimé',
    'ok',
  ]) {
    t.match(
      await judge(edit('replace', 'tea', content)),
      { message: /^memory-shield: 'remove' in the owner profile.*placeholder/ },
      content,
    );
  }
  t.match(await judge(edit('replace', 'Oslo', 'Lives in Bergen. Allergic to nuts.')), {
    message: /would also drop: "Works 9 hours at the harbour."/,
  });
  t.match(await judge(edit('patch', 'Allergic to nuts.', '')), { action: 'block' });
  const whole = PROFILE.split('\n')[0];
  t.match(await judge(edit('replace', whole, 'Enjoys walks.')), { message: /would also drop/ }, 'naming all of it');
  t.equal(await judge(edit('replace', whole, 'Moved to Bergen. Allergic to nuts. Has retired.')), null);
  t.match(await judge(edit('clear')), { message: /unknown operation/ });
  t.match(await rig.call('memory', { target: 'user', action: 'add', operations: 'remove it' }), { action: 'block' });
  t.match(await rig.call('memory', { action: 'replace', old_text: 'tea', new_text: 'tbd' }), {
    message: /agent notes/,
  });
  t.equal(
    await judge(edit('replace', 'Oslo', 'Lives in Bergen, is allergic to nuts and works 9 hours at the harbour')),
    null,
  );
  t.equal(await judge(edit('patch', '9', '10'), edit('patch', 'Oslo', 'Bergen')), null);
  t.equal(
    await judge(
      edit('replace', 'Oslo', 'Lives in Bergen.'),
      edit('add', '', 'Allergic to nuts. Works 9 hours at the harbour.'),
    ),
    null,
    'moved',
  );
  t.equal(await judge(...Array(100).fill(edit('add', '', 'Has a dog'))), null, 'a long batch of additions');
  write(`${rig.home}/memories/USER.md`, 'Works at Acme Inc. as an engineer\n§\nLives in Porto; has two kids');
  t.equal(await judge(edit('replace', 'Acme', 'Works at Beta as a manager')), null);
  t.match(await judge(edit('replace', 'Porto', 'Lives in Lisbon')), { message: /has two kids/ });
  t.equal(await rig.call('memory', { target: 'other', action: 'remove' }), null);
});

t.test("side doors, with the predecessor's misses, false blocks and past bugs", async (t) => {
  const rig = await shielded(t);
  const file = `${rig.home}/memories/USER.md`;
  const python = (code) => ['execute_code', { code }];
  const doubling = Array.from({ length: 30 }, (_, n) => `a${n + 1}=$a${n}$a${n}`).join('; ');
  const blocked = [
    [`rm -r ${M}`],
    [`rmdir ${M}`],
    ['hermes memory reset --target user -y'],
    ['git -C ~/.hermes restore memories/USER.md'],
    [`${'echo a\n'.repeat(60_000)}rm -r ~/.hermes`],
    [`cd ${M} && rm *`],
    ['cd ~/.hermes && rm -r memories'],
    [`true & nice -n 5 rm ${M}/USER.md`],
    [`if true; then (rm ${M}/USER.md); fi`],
    [`cp USER.md ${M}/`],
    [`cp a ${M}/"$NAME"`],
    [`find ${M} -mtime +1 -delete`],
    [`ls ${M}/*.md | xargs rm`],
    ['terminal', { command: ': > USER.md', workdir: M }],
    ['patch', { path: `${M}/../memories/USER.md`, old_string: 'a', new_string: 'b' }],
    python(`from pathlib import Path\nPath("${file}").open("w")`),
    python(`import subprocess\nsubprocess.run(["rm", "${file}"])`),
    [`a=${M}/USER.md; ${'cat $a; '.repeat(700)}echo > $a`],
    [`a0=${M}; ${doubling}; rm $a0/USER.md`],
    [`${' '.repeat(200_001)}cd $D; rm 'us'"ER".MD`],
    python(`open(${' '.repeat(2000)}"${file}", "w")`),
  ];
  const allowed = [
    [`grep tea ${M}/* | tee notes.txt; sed s/a/b/ ${M}/USER.md; rsync -a ${M}/ backup/; cp -r ${M} backup`],
    [`${'echo memories USER.md ~/.hermes; '.repeat(600)}`],
    [`${' '.repeat(200_001)}echo fond memories`],
    [`a0=x; ${doubling}`],
    [`cp ${M}/USER.md ${M}/USER.md.$(date +%s); hermes memory status`],
    ['patch', { mode: 'patch', patch: `*** Begin Patch\n*** Update File: notes.md\n+rm ${file}\n*** End Patch` }],
    python('x.unlink('.repeat(3400)),
  ];
  const name = (call) => JSON.stringify(call).replace(/ {9,}/, ' ').slice(0, 90);
  for (const call of blocked) t.equal(await rig.verdict(...call), 'block', name(call));
  for (const call of allowed) t.equal(await rig.verdict(...call), 'allow', name(call));
  t.equal(await rig.as({ TERMINAL_CWD: M }).verdict('write_file', { path: 'USER.md', content: '' }), 'block');
  t.equal(
    await rig.as({ HERMES_HOME: `${rig.scratch}/agent` }).verdict(`rm -r ${rig.scratch}/agent/memories`),
    'block',
  );
  const work = rig.as({ HERMES_HOME: `${rig.home}/profiles/work` });
  t.equal(await work.verdict(`rm ${M}/USER.md`), 'block', "another profile's memory");
  t.equal(await rig.verdict('hermes -p work memory reset'), 'block');
  rig.shield({}, { reach: 'classic' });
  t.equal(await rig.verdict(`eval 'rm ${M}/USER.md'`), 'block', 'the shield reads deeply at either reach');
});

t.test('approve mode keeps the rule keys that people have answered "always" to', async (t) => {
  const rig = await shielded(t, { mode: 'approve' });
  const keyFor = async (args) => (await rig.call('memory', args)).rule_key;
  t.equal(
    await keyFor({ target: 'user', action: 'remove', old_text: 'lives in Porto' }),
    'memory-shield:user:remove:eaa53d9f594c',
  );
  const key = await keyFor({ target: 'memory', operations: [{ old_text: 'café', action: 'remove' }] });
  t.equal(key, 'memory-shield:memory:remove:7ee66d323bba');
  t.match(await rig.call('memory', { target: 'user', action: 'remove', old_text: 'nuts' }), {
    message: /would go: Lives in Oslo/,
  });
  await rig.hook('post_approval_response', { choice: 'once', pattern_key: `plugin_rule:${key}` });
  t.match(await rig.slash('log 1', 'memory-shield'), /approved: remove in agent notes/);
  await rig.deny('rm -rf a');
  t.match(await rig.run(`rm -rf ${M}`), { action: 'block', message: /scar #1/ }, 'the strictest verdict wins');
});

t.test('the audit log', async (t) => {
  const rig = await shielded(t, {}, { trusted_users: ['telegram:1'] });
  const old = {
    ts: 1791468000.123,
    outcome: 'observed',
    target: 'user',
    denied: ['add'],
    tool: 'memory',
    excerpt: 'KEY=abc',
  };
  write(rig.audit, `${JSON.stringify(old)}\n`.repeat(500));
  const kim = rig.as({ ...GROUP, HERMES_SESSION_CHAT_NAME: 'Book club', HERMES_SESSION_USER_NAME: 'Kim' });
  await kim.call('memory', { target: 'user', action: 'add', content: 'café\n TOKEN=abc' });
  await rig.call('memory', operation('user', 'replace'));
  t.equal(readLines(rig.audit).length, 500);
  t.equal(
    readText(rig.audit)
      .trim()
      .split('\n')
      .at(-1)
      .replace(/[\d.]+/, '0'),
    '{"ts": 0, "outcome": "blocked", "target": "user", "denied": ["add"], "tool": "memory", "chat_type": "group", "platform": "telegram", "chat": "Book club", "user_id": "77", "user": "Kim", "excerpt": "add: café TOKEN=<redacted>"}',
  );
  t.equal(statSync(rig.audit).mode & 0o777, 0o600);
  t.match((await rig.slash('log 3', 'memory-shield')).split('\n').slice(1), [
    /allowed: a change in owner profile, direct chat, asked by unknown. replace: Prefers coffee/,
    /blocked: add in owner profile, group 'Book club' chat, asked by Kim \(77\)/,
    /observed: add .* KEY=<redacted>/,
  ]);
  for (const env of [GROUP, DIRECT, NO_CONTEXT]) {
    for (const text of ['log', 'restore 1', 'diff 1', 'forget tea'])
      t.match(await rig.as(env).slash(text, 'memory-shield'), /^memory-shield: Only the owner/);
  }
  const status = await kim.slash('', 'memory-shield');
  t.match(
    status,
    /^memory-shield policy:\n• owner profile: owner_edits \(allowed: add, replace\)[^]*trusted people: 1/,
  );
  t.notMatch(status, 'telegram:1');
  t.match(
    await kim.slash('whoami', 'memory-shield'),
    /telegram:77 \(Kim\).*not listed in trusted_users[^]*telegram:-100/,
  );
  rig.newHome();
  rig.shield({ audit_log: false });
  await rig.call('memory', operation('user', 'remove'));
  t.notOk(existsSync(`${rig.home}/plugin-data/memory-shield`));
});

t.test("import of the old plugin's configuration", async (t) => {
  const rig = await CoreRig.start(t, { max_scars: 5, trusted_users: [1] });
  const configure = (settings) =>
    write(`${rig.home}/config.yaml`, `plugins:\n  entries:\n    memory-shield:\n      settings: {${settings}}\n`);
  t.match(await rig.cli('import'), { status: 2, stderr: /no such file/ });
  configure('mode: log');
  t.match(await rig.cli('import'), { status: 2, stderr: /config.yaml: mode: Invalid option/ });
  configure(
    'agent_notes: off, mode: " Approve", audit_log: off, snapshots: 999, trusted_users: "a:2, 1", trusted_chats: [1234567890123456789]',
  );
  t.equal((await rig.cli('import')).status, 0);
  t.hasStrict(JSON.parse(readText(rig.config)), {
    max_scars: 5,
    trusted_users: ['1', 'a:2'],
    trusted_chats: ['1234567890123456789'],
    memory_shield: {
      enabled: true,
      user_profile: 'owner_edits',
      agent_notes: 'off',
      mode: 'approve',
      audit_log: false,
      snapshots: 200,
    },
  });
  t.equal(await rig.verdict('memory', operation('user', 'remove')), 'ask');
});
