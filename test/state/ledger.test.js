import { existsSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import t from 'tap';
import { CoreRig, readJson, readText, write } from '../support/core-rig.js';

const ROW = {
  id: 7,
  decision: 'deny',
  recorded_at: '2026-11-06T23:54:09-09:30',
  tool: 'terminal',
  arg_keys: ['command'],
  danger_tokens: ['force', 'recursive', 'rm'],
  preview: 'rm -rf café',
};
const v2 = (...scars) => ({ scar_ledger_version: 2, scars });

t.test('absent, empty and unreadable are three answers, and reading creates nothing', async (t) => {
  const rig = await CoreRig.start(t, { memory_shield: { enabled: false } });
  t.match(await rig.tool('scar_list'), { ok: true, status: 'absent', message: /absent/ });
  t.match(await rig.tool('scar_check', { command: 'rm -rf a' }), { ok: true, status: 'absent', covered: false });
  await rig.run('rm -rf a');
  t.same(readdirSync(rig.home), []);
  write(rig.ledger, v2());
  t.match(await rig.tool('scar_list'), { ok: true, status: 'read', message: /^0 scars/ });
  write(rig.ledger, '');
  t.match(await rig.tool('scar_list'), { ok: false, error_type: 'ledger_unreadable', error: /blank/ });
});

t.test("the original plugin's ledger opens unchanged, and stays version 2 while it can", async (t) => {
  const rig = await CoreRig.start(t);
  write(rig.ledger, v2(ROW));
  const { message } = await rig.run('rm -fr b');
  t.match(message, /^BLOCKED by scar #7, Friday 2026-11-06 23:54 -09:30, you pressed deny/);
  t.match(message, /Do not paraphrase the command and do not run it again/);
  t.equal(readText(rig.ledger), JSON.stringify(v2(ROW)), 'a block does not rewrite it');

  await rig.as({ TZ: 'UTC' }).deny('rm -r a');
  const stored = readJson(rig.ledger);
  const { recorded_at } = stored.scars[1];
  t.strictSame(stored, v2(ROW, { ...ROW, id: 8, recorded_at, danger_tokens: ['recursive', 'rm'], preview: 'rm -r a' }));
  t.match(recorded_at, /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d[+-]\d\d:\d\d$/);
  t.equal(statSync(rig.ledger).mode & 0o777, 0o600);
  t.match(await rig.run('rm -rf a'), { message: /scar #7/ }, 'the lowest id is reported');

  for (const [change, undo] of [
    ['deny git push -f', 'forget 9'],
    ['except 7 dist', 'unexcept 7'],
    ['expire 7 1d', 'expire 7 never'],
  ]) {
    await rig.slash(change);
    t.equal(readJson(rig.ledger).scar_ledger_version, 3, change);
    await rig.slash(undo);
    t.strictSame(readJson(rig.ledger), stored, undo);
  }
});

t.test('version 4 is written only while a row needs it', async (t) => {
  const rig = await CoreRig.start(t);
  const v3 = { scar_ledger_version: 3, scars: [{ ...ROW, danger_tokens: ['git-reset-hard'], exceptions: ['play'] }] };
  const derived = { program: 'fly', subcommands: ['apps', 'destroy'] };
  for (const [older, stopped] of [
    [v2(ROW), 'rm -rf a'],
    [v3, 'git reset --hard'],
  ]) {
    rig.newHome();
    write(rig.ledger, older);
    t.equal(await rig.verdict(stopped), 'block');
    t.equal(readText(rig.ledger), JSON.stringify(older), 'opening it changes nothing');
    await rig.deny('fly apps destroy shop && curl -X DELETE https://api.invalid/a');
    t.match(readJson(rig.ledger), {
      scar_ledger_version: 4,
      scars: [
        older.scars[0],
        { id: 8, danger_tokens: ['derived'], derived },
        { id: 9, danger_tokens: ['http-delete'], host: 'api.invalid' },
      ],
    });
    t.match(await rig.slash('list'), /blocks +fly apps destroy .*an HTTP DELETE to api\.invalid /s);
    await rig.slash('forget 8');
    await rig.slash('forget 9');
    t.strictSame(readJson(rig.ledger), older);
  }
});

t.test('a hand edit is seen by the very next call, however it was saved', async (t) => {
  const rig = await CoreRig.start(t);
  const pretty = JSON.stringify(v2(ROW), null, '\t');
  const reordered = { scars: [Object.fromEntries(Object.entries(ROW).reverse())], scar_ledger_version: 2 };
  for (const saved of [pretty, pretty.replaceAll('\n', '\r\n'), `\uFEFF${pretty}`, reordered]) {
    write(rig.ledger, saved);
    t.match(await rig.scars(), [ROW]);
  }
  for (const id of [1, 2, 3]) {
    write(rig.ledger, v2({ ...ROW, id }));
    t.equal((await rig.scars())[0].id, id, 'even at the same size and time');
  }
  write(rig.ledger, v2({ ...ROW, preview: 'API_TOKEN=hunter2 rm -rf a' }));
  t.equal((await rig.scars())[0].preview, 'API_TOKEN=<redacted> rm -rf a', 'previews are masked again on read');
  write(rig.ledger, v2({ ...ROW, tool: 'remote_shell', arg_keys: ['cmd'] }));
  t.equal(await rig.verdict('remote_shell', { cmd: 'rm -rf a' }), 'block', 'a row names its own tool and key');
  t.equal(await rig.verdict('remote_shell', { other: 'rm -rf a' }), 'allow');
  t.equal(await rig.verdict('rm -rf a'), 'allow');
});

t.test('an unreadable ledger names its cause, stops only rm and is never replaced', async (t) => {
  const rig = await CoreRig.start(t);
  const broken = [
    ['{"scars": [\nhunter2', /not valid JSON/],
    ['{\n"scars": [],\n}', /not valid JSON at line 3/],
    [Buffer.from(`\uFEFF${JSON.stringify(v2())}`, 'utf16le'), /not valid for encoding utf-8/],
    [{ scar_ledger_version: 7, scars: [] }, /version, 7, is newer/],
    [v2({ ...ROW, extra: 1 }), /scars.0.extra: unknown key/],
    [v2({ ...ROW, recorded_at: 'today' }), /scars.0.recorded_at/],
    [v2(ROW, ROW), /same id/],
  ];
  for (const [content, cause] of broken) {
    write(rig.ledger, content);
    const { message } = await rig.run('rm a');
    t.match(message, cause);
    t.ok(message.includes(rig.ledger) && !message.includes('hunter2'));
  }
  for (const command of ['ls', 'echo rm -rf a', 'docker rm a', `${'nice '.repeat(9)}rm -rf a`])
    t.equal(await rig.verdict(command), 'allow', command);
  t.match(await rig.tool('scar_deny', { command: 'rm -rf a' }), { error_type: 'ledger_unreadable' });
  await rig.deny('git push -f');
  t.same(readJson(rig.ledger), v2(ROW, ROW));
  t.equal(await rig.verdict('git push -f'), 'block', 'a deny given meanwhile is held');
  rmSync(rig.ledger);
  mkdirSync(rig.ledger);
  t.match(await rig.run('rm a'), { message: /not a regular file/ });
});

t.test('a scar from before the notes guards the tables in its preview', async (t) => {
  const rig = await CoreRig.start(t);
  const preview = 'psql -c \'DROP TABLE IF EXISTS public."Orders", carts\'';
  write(rig.ledger, { scar_ledger_version: 3, scars: [{ ...ROW, danger_tokens: ['sql-drop'], preview }] });
  for (const sql of ['DELETE FROM orders', 'TRUNCATE logs, carts', 'TRUNCATE $T', 'DROP TABLE logs'])
    t.equal(await rig.verdict(`psql -c "${sql}"`), 'block', sql);
  t.equal(await rig.verdict('psql -c "DELETE FROM logs"'), 'allow');
});

t.test('a full ledger refuses and says so', async (t) => {
  const rig = await CoreRig.start(t, { max_scars: 1, file: 'mine/scars.json' });
  await rig.deny('rm -rf a');
  t.ok(existsSync(`${rig.home}/mine/scars.json`) && !existsSync(rig.ledger), '`file` moves the ledger');
  t.match(await rig.tool('scar_deny', { command: 'rm -fr a' }), { ok: true, status: 'exists' });
  t.match(await rig.tool('scar_deny', { command: 'git push -f' }), { error_type: 'ledger_full' });
  await rig.deny('git push -f');
  t.match(await rig.hook('transform_llm_output', rig.ids), /is full/);
  t.match(await rig.slash('list'), /^1 scar. The ledger is full/);
});

t.test('import', async (t) => {
  const rig = await CoreRig.start(t);
  rig.env.TZ = 'Asia/Tokyo';
  const line = (danger_tokens) => JSON.stringify({ id: 1, ts: 4000456800, danger_tokens, preview: 'KEY=abc rm' });
  const file = `${rig.project}/scar.json`;
  write(file, `${line(['recursive', 'rm'])}\nnot json\n`);
  t.match(await rig.cli('import', 'scar.json'), {
    status: 2,
    stderr: /scar.json: line 2: it is not valid JSON \(invalid symbol\). Nothing was imported/,
  });
  t.notOk(existsSync(rig.ledger));
  write(file, `\uFEFF${line(['recursive', 'rm'])}\r\n\r\n${line(['recursive', 'rm'])}\r\n`);
  t.match((await rig.cli('import', 'scar.json')).stdout, /Imported 1 scar; skipped 1/);
  write(file, v2(ROW, { ...ROW, id: 9, danger_tokens: ['recursive', 'rm'] }));
  t.match((await rig.cli('import', 'scar.json')).stdout, /Imported 1 scar; skipped 1/);
  t.match((await rig.cli('import', 'scar.json')).stdout, /Imported 0 scars/);
  t.match(await rig.scars(), [
    { id: 1, recorded_at: '2026-10-08T23:00:00+09:00', preview: 'KEY=<redacted> rm', receipt: /you imported it/ },
    { ...ROW, id: 2, receipt: /you imported it/ },
  ]);
});

t.test('a protected path holds in every profile of one Hermes, and nothing else does', async (t) => {
  const rig = await CoreRig.start(t);
  const [work, play, stranger] = ['.hermes/profiles/work', '.hermes/profiles/play', 'other-hermes'].map((name) => {
    mkdirSync(`${rig.user}/${name}`, { recursive: true });
    return rig.as({ HERMES_HOME: `${rig.user}/${name}` });
  });
  write(`${rig.project}/.env`, 'mine');
  await work.slash('protect .env');
  await work.slash('deny git stash');
  await rig.restart();
  for (const each of [rig, play]) {
    t.match(await each.run('echo x > .env'), { message: /BLOCKED by scar #1 of .*profiles\/work/ });
    t.equal(await each.verdict('git stash'), 'allow');
  }
  t.equal(await stranger.verdict('echo x > .env'), 'allow');
  t.match(await play.slash('list'), /profiles\/work protects .*\.env/);
  const [, code] = /pass (\w+)/.exec((await play.run('rm .env')).message);
  await play.slash(`pass ${code}`);
  t.equal(await play.verdict('rm .env'), 'allow');
  await work.slash('forget 1');
  t.equal(await play.verdict('echo x > .env'), 'allow');
});

t.test('conditions and patterns need version 6, and come through an export', async (t) => {
  const rig = await CoreRig.start(t);
  for (const rule of ['ask --unless=-p cargo test', 'protect *.lock', 'deny --why a rm -rf a', 'deny --why b rm -rf b'])
    await rig.slash(rule);
  t.equal(readJson(rig.ledger).scar_ledger_version, 6);
  const file = `${rig.scratch}/rules.json`;
  await rig.slash(`export ${file}`);
  await rig.slash('forget 1 2');
  t.equal(readJson(rig.ledger).scar_ledger_version, 3);
  rig.newHome();
  t.match(await rig.cli('import', file), { stdout: /Imported 4 scars/ });
  t.match(await rig.cli('import', file), { stdout: /Imported 0 scars/ });
  t.equal(await rig.verdict('cargo test'), 'ask');
  t.equal(await rig.verdict('cargo test -p a'), 'allow');
  t.equal(await rig.verdict('touch uv.lock'), 'block');
});
