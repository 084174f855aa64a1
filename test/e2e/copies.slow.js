import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { Rig, until, write } from '../support/rig.js';

const SECRET = 'API_TOKEN=only-in-this-file';

const storeOf = ({ user }) =>
  join(user, process.platform === 'darwin' ? 'Library/Application Support' : '.local/share', 'scar/copies');
const namesIn = (folder) => (existsSync(folder) ? readdirSync(folder) : []);

t.test('the store is private, and the agent can neither read nor change it, with no scar at all', async (t) => {
  const rig = await Rig.start(t, { undo: 'all' });
  const store = storeOf(rig);
  write(join(rig.project, '.env'), SECRET);
  await rig.agentRuns('rm .env');
  const copy = join(store, namesIn(store)[0]);
  for (const path of [store, copy, join(copy, 'content')]) t.equal(statSync(path).mode & 0o077, 0, path);
  t.notMatch(readFileSync(join(copy, 'content'), 'latin1'), SECRET, 'a search finds nothing in it');

  for (const command of [
    `cat '${copy}/content'`,
    `cd '${store}' && grep -r TOKEN .`,
    `cp -r '${store}/..' here`,
    `rm -r '${store}'`,
    'scar undo --clear',
    'scar undo last',
  ]) {
    t.equal(await rig.verdict(command), 'block', command);
  }
  t.equal(await rig.verdict('read_file', { path: join(copy, 'files.json') }), 'block');
  t.equal(await rig.verdict('cat docs/copies.md'), 'allow');
});

t.test('half a copy is never listed, and is swept after kill -9', async (t) => {
  const rig = await Rig.start(t, { undo: 'all' });
  const store = storeOf(rig);
  const bytes = Buffer.alloc(40_000, 1);
  for (let number = 0; number < 4000; number++) write(join(rig.project, 'data', String(number)), bytes);
  const verdict = rig.verdict('rm -r data');
  await until(() => namesIn(store).length);
  await rig.stopDaemon('SIGKILL');
  t.equal(await verdict, 'block');
  t.match(namesIn(store), [/\.draft$/]);

  await rig.startDaemon();
  await until(() => !namesIn(store).length);
  t.match(await rig.slash('undo'), 'There are no copies');
});

t.test('a daemon that starts with another data folder finds the copies, but sweeps no other folder', async (t) => {
  const rig = await Rig.start(t, { undo: 'all' });
  write(join(rig.project, 'notes'), 'mine');
  await rig.agentRuns('rm notes');
  rig.env.XDG_DATA_HOME = join(rig.user, 'elsewhere');
  await rig.restart();
  t.match(await rig.slash('undo last'), 'Put back 1 file');

  write(`${rig.socket}.copies`, rig.project);
  await rig.restart();
  t.match(await rig.slash('undo'), 'There are no copies');
  t.same(readdirSync(rig.project), ['notes']);
});
