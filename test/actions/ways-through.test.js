import { mkdirSync, statSync, symlinkSync } from 'node:fs';
import t from 'tap';
import { CoreRig, CRON, DIRECT, readJson, readText, until, write } from '../support/core-rig.js';
import { History } from '../../dist/daemon/state/scars/history.js';
import { Passes } from '../../dist/daemon/state/scars/passes.js';

const codeIn = ({ message }) => /\/scar pass ([a-z0-9]+)/.exec(message)?.[1];

t.test('a pass lets that exact call through once', async (t) => {
  const rig = await CoreRig.start(t);
  await rig.deny('rm -rf a');
  const code = codeIn(await rig.run('KEY=abc rm -rf b'));
  t.match(await rig.slash('pass'), new RegExp(`${code} .* KEY=<redacted> rm -rf b`));
  t.match(await rig.slash('pass nothing'), /No recent block/);
  t.match(await rig.slash(`pass ${code}`), /may run once/);
  t.equal(await rig.verdict('KEY=abc rm -rf c'), 'block');
  t.equal(await rig.verdict('terminal', { command: 'KEY=abc rm -rf b', workdir: '/' }), 'block');
  await rig.slash('check KEY=abc rm -rf b');
  t.equal(await rig.verdict('KEY=abc rm -rf b'), 'allow');
  t.equal(await rig.verdict('KEY=abc rm -rf b'), 'block');
  t.match(await rig.slash(`pass ${code}`), /No recent block/, 'a used code is gone');

  await rig.agentWrites('a.sh', 'rm -rf b');
  await rig.slash(`pass ${codeIn(await rig.run('sh a.sh'))}`);
  await rig.agentWrites('a.sh', 'rm -rf everything');
  t.equal(await rig.verdict('sh a.sh'), 'block', 'a script changed after the pass is another call');
  t.equal(codeIn(await rig.run('rm -rf ~/.hermes')), undefined, "scar's own files have no pass");
});

t.test('a pass lasts ten minutes', async (t) => {
  const passes = new Passes();
  const start = Date.now();
  passes.give(passes.offer({ call: 'call', chat: '', preview: '' }));
  t.capture(Date, 'now', () => start + 599_000);
  t.ok(passes.isOpen('call'));
  t.capture(Date, 'now', () => start + 601_000);
  t.notOk(passes.isOpen('call'));
});

t.test('an exception covers only targets that are known to lie inside it', async (t) => {
  const rig = await CoreRig.start(t);
  await rig.deny('rm -rf a');
  for (const folder of ['node_modules/pkg', 'web/node_modules', 'src', 'my out'])
    mkdirSync(`${rig.project}/${folder}`, { recursive: true });
  symlinkSync('../src', `${rig.project}/node_modules/link`);
  for (const place of ['node_modules/', '"./my out"', '~/cache', 'project'])
    t.match(await rig.slash(`except 1 ${place}`), /lets a command run/);
  const allowed = [
    'rm -rf node_modules/*',
    'rm -rf node_mod* */node_modules',
    'rm -rf node_modules/link',
    'cd node_modules && rm -rf pkg',
    'd=node_modules; sudo rm -rf "$d" "my out/a" $HOME/cache',
    'find . -name node_modules -prune -exec rm -rf {} +',
    'find node_modules -delete',
    `python3 -c 'import shutil; shutil.rmtree("web/node_modules")'`,
  ];
  const blocked = [
    'rm -rf src',
    'rm -rf *',
    'rm -rf node_modules/link/',
    'rm -rf node_modules/*/',
    'rm -rf node_modules/link/../src',
    'rm -rf node_modules/$X',
    'rm -rf ${D:-node_modules}',
    'rm -rf "web/my out"',
    'cd gone/node_modules; rm -rf *',
    'test -f a && cd node_modules; rm -rf src',
    'd=src; if test -f a; then d=node_modules; fi; rm -rf $d',
    'ln -s .. node_modules/up && rm -rf node_modules/up/src',
    'ls | xargs rm -rf node_modules',
    'find . -name node_modules -prune -o -exec rm -rf {} +',
    'ssh host rm -rf node_modules',
  ];
  for (const command of allowed) t.equal(await rig.verdict(command), 'allow', command);
  for (const command of blocked) t.equal(await rig.verdict(command), 'block', command);
  t.match(await rig.slash('except 1 *.tmp'), /no wildcard/);
  t.match(await rig.slash('except 1'), /one path or one folder name/);
  await rig.slash('unexcept 1 node_modules');
  t.equal(await rig.verdict('rm -rf node_modules'), 'block');
  t.equal(await rig.verdict('rm -rf "my out"'), 'allow');
});

t.test('expiry', async (t) => {
  const rig = await CoreRig.start(t, { lifetime: '2w' });
  await rig.deny('rm -rf a');
  const [{ recorded_at, expires_at }] = readJson(rig.ledger).scars;
  t.equal(Date.parse(expires_at) - Date.parse(recorded_at), 14 * 86_400_000);
  t.match(await rig.slash('expire 1 soon'), /not a duration/);
  t.equal(await rig.verdict('rm -rf a'), 'block');
  await rig.slash('expire 1 1s');
  await until(async () => (await rig.verdict('rm -rf a')) === 'allow');
  await rig.deny('rm -rf b');
  t.match(readJson(rig.ledger).scars, { length: 1, 0: { id: 2, preview: 'rm -rf b' } }, 'it can be denied anew');
});

t.test('the history names a job, and the status has its counts as numbers', async (t) => {
  const rig = await CoreRig.start(t);
  await rig.deny('rm -rf a');
  write(`${rig.home}/cron/jobs.json`, JSON.stringify({ jobs: [{ id: 'a1', name: 'nightly-backup' }] }));
  for (const id of ['a1', 'gone'])
    await Object.assign(rig.as(CRON), { chat: `cron_${id}_20261231_030000` }).run('rm -rf b');
  t.match(await rig.slash('history'), /\(cron job gone\).*\n.*\(cron job nightly-backup\): rm -rf b/);
  const { counts } = await rig.rpc('status', { home: rig.home });
  t.same(counts, { scars: 1, rules_in_files: 0, stopped: 2, asked: 0, kept: 0 });
});

t.test('history and counts', async (t) => {
  const rig = await CoreRig.start(t);
  await rig.deny('rm -rf a');
  await rig.slash('check rm -rf a');
  await rig.slash('explain rm -rf a');
  await rig.tool('scar_check', { command: 'rm -rf a' });
  t.match(await rig.scars(), [{ stops: 0, last_stop: null }], 'checking is no block');
  await rig.as(DIRECT).run('KEY=abc rm -rf b');
  await rig.restart();
  await rig.slash(`pass ${codeIn(await rig.run('rm -rf c'))}`);
  await rig.run('rm -rf c');
  t.match(await rig.slash('list 1'), /stopped 2 calls, last on \d{4}/);
  await rig.slash('forget 1');
  t.same(
    (await rig.slash('history'))
      .split('\n')
      .slice(1)
      .map((line) => line.slice(17)),
    [
      'forgotten, scar #1 (cli): rm -rf a',
      'pass used, scar #1 (cli): rm -rf c',
      'pass given, scar #1 (cli): rm -rf c',
      'blocked, scar #1 (cli): rm -rf c',
      'blocked, scar #1 (telegram, user 77): KEY=<redacted> rm -rf b',
      'kept, scar #1 (cli): rm -rf a',
    ],
  );
  await rig.deny('rm -rf a');
  t.match(await rig.scars(), [{ id: 2, stops: 0 }], 'a forgotten id is not given out again');
});

t.test('the history is bounded, and keeps the counts', async (t) => {
  const path = `${t.testdir()}/history.jsonl`;
  const scars = [1, 2].map((id) => ({
    id,
    recordedAt: 'then',
    source: { kind: 'card' },
    match: { kind: 'shape', tokens: ['rm'] },
  }));
  const history = new History(path, () => scars);
  history.add('blocked', 'cli', 'once', scars[0]);
  for (let block = 0; block < 8000; block++) history.add('blocked', 'cli', 'x'.repeat(200), scars[1]);
  t.ok(statSync(path).size <= 1_000_000);
  t.same(
    scars.map((scar) => new History(path, () => scars).lastBlock(scar).stops),
    [1, 8000],
  );
});

t.test("the agent's own scripts", async (t) => {
  const rig = await CoreRig.start(t);
  await rig.deny('rm -rf a');
  const build = `${rig.project}/build.sh`;
  const put = (name, text) => write(`${rig.project}/${name}`, text);
  const patch = async (old_string, new_string, path = 'build.sh') => {
    const edit = () => put(path, readText(`${rig.project}/${path}`).replace(old_string, new_string));
    return (await rig.act('patch', { path, old_string, new_string }, edit))?.action ?? 'allow';
  };
  write(build, 'rm -rf dist\nmake\n# note\n');
  t.equal(await patch('rm -rf dist\nmake', 'rm -rf dist\nmake all'), 'allow');
  await patch('note', 'rm -rf src');
  t.equal(
    await rig.verdict('sh build.sh; cat build.sh | sh'),
    'allow',
    "the project's own line and a comment do not count",
  );
  t.equal(await patch('make all', 'rm -rf src'), 'allow', 'writing is never blocked');
  t.equal(await rig.verdict('sh build.sh'), 'block');
  write(build, 'rm -rf dist\nrm -rf theirs\n');
  t.equal(await rig.verdict('sh build.sh'), 'allow', 'a line that is gone from the disk is gone');

  write(`${rig.project}/tool.py`, 'from shutil import rmtree as wipe\nprint(1)\n');
  const v4a =
    '*** Begin Patch\n*** Update File: tool.py\n@@\n-print(1)\n+wipe("a")\n*** Add File: b.sh\n+rm -rf b\n*** End Patch';
  await rig.act('patch', { mode: 'patch', patch: v4a }, () => {
    put('tool.py', 'from shutil import rmtree as wipe\nwipe("a")\n');
    put('b.sh', 'rm -rf b\n');
  });
  await rig.agentRuns("echo 'rm -rf c' >> c.sh");
  await rig.act('execute_code', { code: 'open("d.sh", "w").write("rm -rf d")' }, () => put('d.sh', 'rm -rf d'));
  for (const command of ['python3 tool.py', './b.sh', 'source c.sh', 'cd .. && sh project/d.sh'])
    t.equal(await rig.verdict(command), 'block', command);
  await patch('rm -rf b', 'ls', 'b.sh');
  t.equal(await rig.verdict('./b.sh'), 'allow', 'the agent can take it out again');
  rig.chat = 'another chat';
  t.equal(await rig.verdict('source c.sh'), 'allow');
});

t.test('text typed into a running shell', async (t) => {
  const rig = await CoreRig.start(t);
  await rig.deny('rm -rf a');
  const type = (action, data) => rig.verdict('process_manage', { action, session_id: 'p1', data });
  t.same([await type('write', 'rm -r'), await type('submit', 'f a')], ['allow', 'block'], 'split over two writes');
  t.same([await type('write', '\x03'), await type('submit', 'f a')], ['allow', 'allow']);
  t.equal(await type('poll', 'rm -rf a'), 'allow');
});
