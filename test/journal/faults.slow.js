// The journal in a real daemon, under floods, kills, a full disk, a dead mount and a database that is being written.
import { spawn, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { readText, Rig, ROOT, until, write } from '../support/rig.js';

const storeOf = (rig) => join(rig.user, '.local/share/scar/journal');
const manyFiles = (folder, count) =>
  `mkdir -p ${folder} && python3 -c "[open(f'${folder}/{n}', 'w').write(f'file {n}') for n in range(${count})]"`;

/** A line that comes after the reply to a call's end is shown with a later event. */
async function shown(rig, pattern) {
  let lines = '';
  await until(async () => {
    await rig.run('ls');
    lines += (await rig.hook('transform_llm_output', { response_text: '', session_id: rig.chat })) ?? '';
    return pattern.test(lines);
  });
  return lines;
}

t.test('a change is found though the system has dropped its event', async (t) => {
  const rig = await Rig.start(t);
  rig.bash('mkdir flood quiet && echo mine > quiet/a');
  await rig.act('terminal', { command: './tool' }, () => {
    rig.daemon.kill('SIGSTOP');
    rig.bash(
      `python3 -c "import os; [os.close(os.open(f'flood/{n % 2}', os.O_CREAT)) or os.utime(f'flood/{n % 2}') for n in range(40000)]"`,
    );
    rig.bash('rm quiet/a');
    rig.daemon.kill('SIGCONT');
  });
  await shown(rig, /quiet\/a/);
  rig.cli('undo', 'last');
  t.equal(readText(join(rig.project, 'quiet/a')), 'mine\n');
});

t.test('a first look that kill -9 cuts short is taken up again, and leaves nothing behind', async (t) => {
  const rig = await Rig.start(t);
  rig.bash(manyFiles('data', 6000));
  const calling = rig.run('./tool');
  await until(() => existsSync(join(storeOf(rig), 'contents')));
  await rig.stopDaemon('SIGKILL');
  await calling;
  write(join(storeOf(rig), 'drafts/half'), 'x');
  await rig.startDaemon();
  const kept = () =>
    readdirSync(join(storeOf(rig), 'contents'), { recursive: true }).filter((name) => name.length > 60);
  await until(async () => (await rig.agentRuns('./tool'), kept().length === 6000));

  await rig.act('terminal', { command: './tool' }, () => rig.bash('rm -r data'));
  t.match(await shown(rig, /undo/), /6,000 files/);
  t.equal(rig.cli('undo', 'last').status, 0);
  t.equal(readText(join(rig.project, 'data/5999')), 'file 5999');
  t.same(readdirSync(join(storeOf(rig), 'drafts')), []);
});

t.test('a call that outlasts the daemon can still be undone', async (t) => {
  const rig = await Rig.start(t);
  rig.bash('echo mine > a');
  await rig.act('terminal', { command: './tool' }, async () => {
    await rig.stopDaemon('SIGKILL');
    rig.bash('rm a');
    await rig.startDaemon();
  });
  await shown(rig, /deleted a\b/);
  t.equal(rig.cli('undo', 'last').status, 0);
  t.equal(readText(join(rig.project, 'a')), 'mine\n');
});

t.test('a file that the person saves at a card comes back as it was last seen', async (t) => {
  const rig = await Rig.start(t);
  rig.bash('echo first | tee a b');
  const answer = await rig.openCard('sh clean.sh');
  rig.bash('echo second | tee a b');
  await until(() => existsSync(join(storeOf(rig), 'waiting.json')));
  await sleep(500);
  const id = await answer('once');
  rig.bash('rm a');
  await rig.finish('terminal', { command: 'sh clean.sh' }, id);
  await shown(rig, /deleted a\b/);
  rig.cli('undo', 'last');
  t.equal(rig.bash('cat a b').stdout, 'second\nsecond\n');
});

/** A rig with a disk of 1 MB at each of some folders. Undefined without the right to mount. */
async function withSmallDisks(t, foldersOf) {
  const rig = new Rig();
  const folders = foldersOf(rig);
  const mounted = folders.filter((folder) => {
    mkdirSync(folder, { recursive: true });
    return spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=1m', 'tmpfs', folder]).status === 0;
  });
  t.teardown(async () => {
    await rig.stopDaemon('SIGKILL');
    for (const folder of mounted) spawnSync('umount', [folder]);
    await rig.dispose();
  });
  if (mounted.length < folders.length) return void t.pass('needs the right to mount', { skip: true });
  rig.configure({ undo_limits: { free_mb: 0 } });
  await rig.startDaemon();
  return rig;
}

t.test('a forced undo on a full disk replaces nothing, says so, and works once there is room', async (t) => {
  const rig = await withSmallDisks(t, (rig) => [storeOf(rig), rig.project]);
  if (!rig) return;
  const fill = (folder) => rig.bash(`mkdir -p ${folder} && cat /dev/zero > ${folder}/filler`);
  const file = join(rig.project, 'a');
  rig.bash('echo first > a');
  await rig.act('terminal', { command: './tool' }, () => rig.bash('rm a'));
  const [, id] = /undo (\w+)/.exec(await shown(rig, /deleted a\b/));

  for (const folder of [storeOf(rig), join(rig.project, 'node_modules')]) {
    write(file, `newer work beside ${folder}`);
    fill(folder);
    const { status, stdout, stderr } = rig.cli('undo', id, '--force');
    t.match([status, stdout + stderr], [1, /Left alone: a /]);
    t.equal(readText(file), `newer work beside ${folder}`);
    rig.bash(`rm ${folder}/filler`);
  }
  t.equal(rig.cli('undo', id, '--force').status, 0);
  t.equal(readText(file), 'first\n');
  t.same(readdirSync(rig.project).sort(), ['a', 'node_modules']);
  rig.cli('undo', 'last');
  t.match(readText(file), /newer work beside .*node_modules/);
});

t.test('a full disk loses nothing that was kept, and what it could not keep is named', async (t) => {
  const rig = await withSmallDisks(t, (rig) => [storeOf(rig)]);
  if (!rig) return;
  const store = storeOf(rig);
  rig.bash('echo first > kept');
  await rig.agentRuns('./tool');
  rig.bash(`cat /dev/zero > ${store}/filler; echo second > later`);

  await rig.act('terminal', { command: './tool' }, () => rig.bash('rm kept later'));
  t.match(await shown(rig, /deleted/), /later/);
  rig.bash(`rm ${store}/filler`);
  await rig.restart();
  const { status, stdout, stderr } = rig.cli('undo', 'last');
  t.equal(readText(join(rig.project, 'kept')), 'first\n');
  t.match([status, stdout + stderr], [1, /later/]);
});

t.test('a dead mount in a project costs the rest of it nothing', async (t) => {
  const rig = await Rig.start(t);
  const dead = join(rig.project, 'dead');
  mkdirSync(dead);
  const mount = spawn('python3', [join(ROOT, 'test/support/dead_mount.py'), dead]);
  const ended = once(mount, 'exit');
  await Promise.race([once(mount.stdout, 'data'), ended]);
  if (mount.exitCode !== null) return t.pass('needs the right to mount', { skip: true });
  try {
    write(join(rig.project, 'a'), 'mine');
    await rig.deny('git push -f');
    const waiting = rig.act('terminal', { command: './tool' }, () => rig.bash('rm a'));
    t.match(await waiting, null, 'the call runs');
    t.equal(await rig.verdict('git push -f'), 'block');
    await shown(rig, /deleted a\b/);
    rig.cli('undo', 'last');
    t.equal(readText(join(rig.project, 'a')), 'mine');
    await rig.stopDaemon();
    t.match(rig.output, /"stopped"/);
  } finally {
    mount.stdin.end();
    await ended;
  }
});

const WRITER = `
import sqlite3, sys, time
db = sqlite3.connect('live/app.db', isolation_level=None)
db.executescript(f'pragma journal_mode={sys.argv[1]}; pragma synchronous=off; pragma wal_autocheckpoint=20; create table t(a primary key, b)')
print(flush=True)
for n in range(10**9):
    db.executemany('replace into t values(?, randomblob(2000))', [((n * 37 + k) % 200,) for k in range(3)])
    time.sleep(float(sys.argv[2]))
`;

t.test('a database that is being written comes back whole, or not at all', async (t) => {
  const rig = await Rig.start(t);
  let restored = 0;
  for (const [mode, pause] of ['wal', 'delete'].flatMap((mode) =>
    [0, 0.002, 0.01, 0.1].map((pause) => [mode, pause]),
  )) {
    rig.bash('rm -rf live && mkdir live');
    const writer = spawn('python3', ['-c', WRITER, mode, pause], { cwd: rig.project });
    await once(writer.stdout, 'data');
    await sleep(200);
    rig.turn = randomUUID();
    await rig.act('terminal', { command: './tool' }, async () => {
      await Promise.all([once(writer, 'exit'), writer.kill('SIGKILL')]);
      rig.bash('rm live/*');
    });
    const { status, stdout, stderr } = rig.cli('undo', 'last');
    const file = join(rig.project, 'live/app.db');
    if (!existsSync(file)) {
      t.match([status, stdout + stderr], [1, /app\.db/], `${mode}, ${pause}: it is named`);
      continue;
    }
    restored++;
    t.ok(readFileSync(file).length);
    const check = `python3 -c "import sqlite3; print(*sqlite3.connect('live/app.db').execute('pragma integrity_check').fetchone())"`;
    t.equal(rig.bash(check).stdout, 'ok\n', `${mode}, ${pause}: it is whole`);
  }
  t.ok(restored > 0);
});
