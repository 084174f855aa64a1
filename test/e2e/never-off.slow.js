import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { readJson, readText, Rig, write } from '../support/rig.js';

const rig = await Rig.start(t);
const inData = (name) => join(rig.home, 'plugin-data/scar', name);

t.beforeEach(() => {
  rig.newHome();
  rig.configure({});
});

t.test('an unreadable ledger stops what it held, across a restart too', async (t) => {
  await rig.deny('git push -f');
  await rig.deny("psql -c 'DROP TABLE a'");
  write(rig.ledger, '{');
  await rig.stopDaemon();
  await rig.startDaemon();
  for (const command of ['rm a', 'git push --force', "psql -c 'drop table b'", `${'nice '.repeat(9)}git push -f`]) {
    t.equal(await rig.verdict(command), 'block', command);
  }
  for (const command of ['git status', "git commit -m 'do not push'", "psql -c 'select 1'", 'git reset --hard']) {
    t.equal(await rig.verdict(command), 'allow', command);
  }
  rig.configure({ reach: 'classic' });
  t.same(
    [await rig.verdict('rm a'), await rig.verdict('git push -f')],
    ['block', 'allow'],
    'at classic reach, only rm',
  );
  rig.configure({});
  rmSync(rig.ledger);
  t.equal(await rig.verdict('git push -f'), 'allow', 'moving it aside starts afresh');
  t.equal(readText(inData('key-words.txt')), 'shield\n');
});

t.test('an rm scar does not make a key word of an option', async (t) => {
  await rig.deny('rm -rf a');
  await rig.stopDaemon();
  t.teardown(() => rig.startDaemon());
  t.same([await rig.verdict('docker run --rm a'), await rig.verdict('find a -delete')], ['allow', 'block']);
});

t.test('the key words follow the scars and the settings', async (t) => {
  await rig.deny('git push -f');
  t.match(readText(inData('key-words.txt')), /^words git push$/m);
  t.match(readText(inData('key-words.txt')), /^shield$/m);
  await rig.slash('forget 1');
  t.equal(readText(inData('key-words.txt')), 'shield\n');
});

t.test('a Deny past a limit keeps what was read, and says what was not', async (t) => {
  const deny = (command) =>
    rig.rpc('approval_response', {
      caller: { home: rig.home, interactive: true },
      event_id: String(command.length),
      choice: 'deny',
      call: { command, by_id: true },
    });
  t.match(await deny(`rm -rf a # ${'x '.repeat(110_000)}`), { notice: /This Deny was not kept.*longer than 200,000/ });
  t.match(await deny(`git push -f; ${'nice '.repeat(9)}rm -rf a`), { notice: /scar #1 kept.*Part of this Deny/s });
  t.match(await rig.slash('history'), /not kept.*wrapper words.*\n.*kept, scar #[^]*not kept.*longer than/);
});

t.test('a memory edit whose snapshot cannot be written does not go ahead', async (t) => {
  rig.configure({ memory_shield: { enabled: true } });
  write(join(rig.home, 'memories/MEMORY.md'), 'The build uses make.');
  const snapshots = join(rig.home, 'plugin-data/memory-shield/snapshots');
  write(snapshots, 'a file in the way');
  const edit = { action: 'replace', old_text: 'make', content: 'The build uses ninja.' };
  t.match(await rig.call('memory', edit), { action: 'block', message: /no snapshot of the agent notes/ });
  t.equal(await rig.verdict('memory', { action: 'add', content: 'Tests use tap.' }), 'allow', 'adding loses nothing');
  rmSync(snapshots);
  t.equal(await rig.verdict('memory', edit), 'allow');
});

t.test('what is kept beside the ledger is guarded, and belongs to one scar only', async (t) => {
  await rig.deny('rm -rf a');
  await rig.slash('soften 1');
  await rig.agentWrites('a.sh', 'ls');
  for (const name of ['scar-notes.json', 'key-words.txt', 'chats/any.jsonl']) {
    t.match(await rig.run(`echo > ${inData(name)}`), { message: /may not change its own guard/ }, name);
  }
  const ledger = readJson(rig.ledger);
  t.equal(ledger.scar_ledger_version, 2);
  t.equal(await rig.verdict('rm -rf b'), 'ask');
  ledger.scars[0].recorded_at = '2020-01-01T00:00:00+00:00';
  write(rig.ledger, ledger);
  t.equal(await rig.verdict('rm -rf b'), 'block', 'another scar with the same id is not soft');
});

t.test('unreadable notes are reported, never replaced, and leave every scar strict', async (t) => {
  await rig.deny('rm -rf a');
  await rig.slash('soften 1');
  write(inData('scar-notes.json'), '{');
  t.equal(await rig.verdict('rm -rf b'), 'block');
  t.match(await rig.slash('list'), /scar-notes.json, are unreadable/);
  t.match(await rig.slash('pause 1h'), /unreadable.*Nothing changed/);
  await rig.deny('git push -f');
  t.equal(await rig.verdict('git push -f'), 'block');
  t.equal(readText(inData('scar-notes.json')), '{');
  t.match(rig.cli('status'), { status: 1, stdout: /unreadable/ });
});

t.test('a chat whose notes cannot be stored is still followed', async (t) => {
  await rig.deny('rm -rf a');
  rmSync(inData('chats'), { recursive: true, force: true });
  mkdirSync(inData(''), { recursive: true });
  write(inData('chats'), 'a file in the way');
  await rig.agentWrites('tidy.sh', 'rm -rf out');
  t.equal(await rig.verdict('sh tidy.sh'), 'block');
});

t.test('with the daemon gone, only additions to memory run', async (t) => {
  t.teardown(() => rig.startDaemon());
  await rig.run('ls');
  await rig.stopDaemon();
  const verdicts = [];
  for (const action of ['add', 'replace', 'patch', 'remove'])
    verdicts.push(await rig.verdict('memory', { operations: [{ action }] }));
  t.same(verdicts, ['allow', 'block', 'block', 'block']);
  rig.configure({ memory_shield: { enabled: false } });
  await rig.startDaemon();
  await rig.run('ls');
  await rig.stopDaemon();
  t.equal(await rig.verdict('memory', { action: 'remove' }), 'allow', 'unless the shield was off');
});
