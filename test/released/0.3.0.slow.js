// The stored files of version 0.3.0, against today's daemon. 0.3.0/record.js says where they come from.
import { readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { readJson, readText, Rig, write } from '../support/rig.js';
import { bytesFor, copyFor, namesIn, storedBy } from './stored.js';

const STORED = storedBy('0.3.0');
const rig = Object.assign(new Rig(), { chat: 'recorded' });
t.teardown(() => rig.dispose());
const inProject = (name) => join(rig.project, name);

const copies = join(
  rig.user,
  process.platform === 'darwin' ? 'Library/Application Support' : '.local/share',
  'scar/copies',
);
copyFor(rig.user, join(STORED, 'home'), rig.home);
copyFor(rig.user, join(STORED, 'copies'), copies);
// Copies run out, so these are dated as if they had just been made.
for (const file of readdirSync(copies).map((id) => join(copies, id, 'copy.json'))) {
  write(file, { ...readJson(file), ts: Date.now() / 1000 });
}
const PROJECT = `git init -q && mkdir -p backups/old docs && echo a > backups/a && echo a > docs/a && echo A=1 > .env
  echo theirs > notes.txt && echo 'pip install rich' > tidy.sh`;
rig.bash(PROJECT);
rig.configure(readText(join(STORED, 'config.json')));
await rig.startDaemon();

const LASTING = {
  'echo x > .env': 'block',
  'cat .env': 'allow',
  'pip install rich': 'block',
  'npm run test:slow': 'block',
  'npm run build': 'allow',
  'rm -rf backups': 'block',
  'rm -rf backups/old': 'allow',
  'rm -rf docs': 'allow',
  'psql -c "TRUNCATE users"': 'block',
  'git reset --hard': 'ask',
  'terraform destroy': 'block',
};

async function verdictsOn(commands, asker = rig) {
  const verdicts = {};
  for (const command of Object.keys(commands)) verdicts[command] = await asker.verdict(command);
  return verdicts;
}

t.test('every stored file opens whole, and reading changes none', async (t) => {
  t.match(await rig.rpc('status', { home: rig.home }), {
    settings: { problem: null },
    ledger: { state: 'read', scars: 9 },
    problems: { length: 0 },
  });
  t.match(await rig.slash('list'), /it holds the live keys[^]*use uv add/);
  t.match(await rig.slash('history 50'), /pip install rich/);
  for (const name of namesIn(join(STORED, 'home')).filter((each) => !each.endsWith('key-words.txt'))) {
    t.same(readFileSync(join(rig.home, name)), bytesFor(rig.user, join(STORED, 'home', name)), name);
  }
});

t.test('no scar is weaker or wider, and the chat is remembered', async (t) => {
  const here = {
    ...LASTING,
    'git push -f origin topic': 'ask',
    './deploy.sh live --now': 'ask',
    'sh tidy.sh': 'block',
  };
  t.same(await verdictsOn(here), here);
  t.match((await rig.run('pip install rich')).message, /use uv add/);
  t.equal(await rig.verdict('mcp__github__delete_repository', { repo: 'shop' }), 'block');

  write(join(rig.user, 'other/a'), 'a');
  const other = Object.assign(rig.as({ TERMINAL_CWD: join(rig.user, 'other') }), { chat: 'other' });
  const elsewhere = { 'npm run test:slow': 'allow', 'pip install rich': 'block' };
  t.same(await verdictsOn(elsewhere, other), elsewhere);
});

t.test('its copies are put back', async (t) => {
  const listed = JSON.parse(rig.cli('undo', '--json').stdout).copies;
  const idOf = (call) => listed.find(({ preview }) => preview === call).id;

  t.equal(rig.cli('undo', idOf('rm -r photos')).status, 0);
  t.equal(readText(inProject('photos/beach.txt')), 'beach\n');
  t.same(readFileSync(inProject('photos/raw.bin')), Buffer.from([255, 0]));
  t.equal(statSync(inProject('photos/sort.sh')).mode & 0o777, 0o750);
  t.equal(readlinkSync(inProject('photos/best')), 'beach.txt');
  t.same(readdirSync(inProject('photos/empty')), []);

  // This notes.txt is not the very file that the call left.
  t.equal(rig.cli('undo', idOf('echo theirs > notes.txt'), '--force').status, 0);
  t.equal(readText(inProject('notes.txt')), 'mine\n');
});

t.test('its export is imported', async (t) => {
  await rig.stopDaemon();
  rig.newHome();
  rig.bash(PROJECT);
  await rig.startDaemon();
  t.match(rig.cli('import', join(STORED, 'export.json')), { status: 0 });
  t.same(await verdictsOn(LASTING), LASTING);
});
