// Undo through the real daemon and the real program.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { readText, Rig, until, WITHOUT_TAP, write } from '../support/rig.js';

const SECRET = 'API_TOKEN=only-in-this-file';

const storeOf = ({ user }) =>
  join(user, process.platform === 'darwin' ? 'Library/Application Support' : '.local/share', 'scar/journal');

t.test('the store is private, and the agent can neither read nor change it, with no scar at all', async (t) => {
  const rig = await Rig.start(t);
  const store = storeOf(rig);
  write(join(rig.project, '.env'), SECRET);
  await rig.agentRuns('rm .env');
  const paths = readdirSync(store, { recursive: true }).map((name) => join(store, name));
  const files = paths.filter((path) => statSync(path).isFile());
  const isOpenToOthers = (path) => statSync(path).mode & 0o077;
  t.same([store, ...paths].filter(isOpenToOthers), []);
  t.notOk(
    files.some((file) => readFileSync(file).includes(SECRET)),
    'a search finds nothing in it',
  );

  for (const command of [
    `cat '${files[0]}'`,
    `cd '${store}' && grep -r TOKEN .`,
    `cp -r '${store}/..' here`,
    `rm -r '${store}'`,
    'scar undo --clear',
    'scar undo last',
    'echo last | xargs scar undo',
    'scar diff',
  ]) {
    t.equal(await rig.verdict(command), 'block', command);
  }
  t.equal(await rig.verdict('read_file', { path: files[0] }), 'block');
  t.equal(await rig.verdict('cat docs/journal.md'), 'allow');
  t.equal(await rig.verdict('scar undo'), 'allow');
});

t.test('the exit code says whether all is back, and a diff has colour only on a terminal', async (t) => {
  const rig = await Rig.start(t);
  const notes = join(rig.project, 'notes');
  write(notes, 'mine\n');
  await rig.agentRuns('echo theirs > notes');
  const onTerminal = ['-c', 'import pty, sys; pty.spawn(sys.argv[1:])', process.execPath, rig.program, 'diff'];
  const options = { env: { ...rig.env, TERM: 'xterm-256color' }, cwd: rig.project, encoding: 'utf8' };
  t.match(spawnSync('env', [...WITHOUT_TAP, 'python3', ...onTerminal], options).stdout, '\x1B[31m-mine\x1B[0m');
  t.match(rig.cli('diff').stdout, '\n-mine\n+theirs\n');

  write(notes, 'newer\n');
  const statusOf = (...words) => rig.cli('undo', ...words).status;
  t.same([statusOf('last'), statusOf('last', '--force', '--dry-run'), statusOf('nothing')], [1, 0, 2]);
  t.equal(readText(notes), 'newer\n');
  t.match(JSON.parse(rig.cli('undo', 'last', '--force', '--json').stdout), { put_back: [notes], whole: true });
});

t.test('kill -9 in a forced undo loses neither version', async (t) => {
  const rig = await Rig.start(t);
  const files = Array.from({ length: 400 }, (_, number) => join(rig.project, 'data', String(1000 + number)));
  const contents = () => files.map(readText);
  const versions = (age) => files.map((file) => `${age} ${file}`.repeat(500));
  const writeAll = (age) => versions(age).forEach((text, at) => write(files[at], text));
  writeAll('old');
  await rig.agentRuns('touch first-look');
  await until(() => rig.cli('undo').stdout.includes('first-look'));
  await rig.agentRuns('rm -r data');
  const [{ id }] = JSON.parse(rig.cli('undo', '--json').stdout).copies;
  writeAll('new');

  const words = [...WITHOUT_TAP, process.execPath, rig.program, 'undo', id, '--force'];
  const undoing = spawn('env', words, { env: rig.env, cwd: rig.project });
  const ended = once(undoing, 'exit');
  const giveUpAt = Date.now() + 60_000;
  const isAnyBack = () => [files[0], files.at(-1)].some((file) => readText(file).startsWith('old'));
  // Polling with a timer could miss the moment.
  while (!isAnyBack() && Date.now() < giveUpAt);
  await rig.stopDaemon('SIGKILL');
  await ended;

  await rig.startDaemon();
  t.equal(rig.cli('undo', 'last').status, 0);
  t.same(contents(), versions('new'));
  t.equal(rig.cli('undo', id, '--force').status, 0);
  t.same(contents(), versions('old'));
  t.equal(readdirSync(join(rig.project, 'data')).length, files.length, 'no draft is left');
});

t.test('a daemon that starts with another data folder finds the journal, but sweeps no other folder', async (t) => {
  const rig = await Rig.start(t);
  write(join(rig.project, 'notes'), 'mine');
  await rig.agentRuns('rm notes');
  rig.env.XDG_DATA_HOME = join(rig.user, 'elsewhere');
  await rig.restart();
  t.match(await rig.slash('undo last'), 'Put back notes');

  write(`${rig.socket}.copies`, rig.project);
  await rig.restart();
  t.match(await rig.slash('undo'), 'The journal is empty');
  t.ok(existsSync(join(rig.project, 'notes')));
});
