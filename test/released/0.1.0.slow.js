// The stored files of version 0.1.0, against today's daemon. 0.1.0/record.js says where they come from.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { CRON, GROUP, readJson, readText, Rig } from '../support/rig.js';
import { namesIn, storedBy } from './stored.js';

const STORED = storedBy('0.1.0');
const rig = await Rig.start(t);

function startWith(name) {
  rig.newHome();
  rig.configure(readText(join(STORED, 'config.json')));
  cpSync(join(STORED, name), rig.home, { recursive: true });
}

async function verdictsOn(commands) {
  const verdicts = {};
  for (const command of commands) verdicts[command] = await rig.verdict(command);
  return verdicts;
}

t.test('every stored file opens whole, and reading changes none', async (t) => {
  startWith('everything');
  const { scars } = readJson(rig.ledger);
  t.match(await rig.rpc('status', { home: rig.home }), {
    settings: { problem: null },
    ledger: { state: 'read', scars: 5 },
    memory_shield: true,
  });
  const listed = (await rig.tool('scar_list')).scars;
  t.has(listed, scars);
  t.same(
    listed.map(({ stops }) => stops),
    [2, 1, 0, 0, 0],
  );
  t.match(await rig.slash('history 50'), /git push --force[^]*forgotten.*git reset --hard[^]*rm -rf \/srv\/photos/);
  t.same(
    JSON.parse(rig.cli('approvals', 'recent', 'all', '--json').stdout)
      .rows.map(({ choice }) => choice)
      .sort(),
    ['deny', 'deny', 'once'],
  );
  t.match(await rig.slash('log', 'memory-shield'), /Lives in Porto/);
  t.match(await rig.slash('log', 'memory-shield'), /Drinks tea/);
  const folder = join(STORED, 'everything');
  for (const name of namesIn(folder)) t.equal(readText(join(rig.home, name)), readText(join(folder, name)), name);
  await rig.slash('restore 1', 'memory-shield');
  t.equal(readText(join(rig.home, 'memories/USER.md')), 'Lives in Lisbon.\n§\nDrinks tea.\n');
});

t.test('the stored scars, exceptions and settings mean what they meant', async (t) => {
  startWith('everything');
  const expected = {
    'rm -fr /srv/films': 'block',
    'git push --force origin main': 'block',
    'mysql -e "drop table a"': 'block',
    'mq purge mail': 'block',
    'terraform destroy -auto-approve': 'block',
    'rm -rf /srv/scratch/a': 'allow',
    "rm -rf 'build output'": 'allow',
    'git push --force-with-lease': 'allow',
    'git reset --hard': 'allow',
  };
  t.same(await verdictsOn(Object.keys(expected)), expected);
  t.match(await rig.scars(), [{ stops: 3 }, { stops: 2 }], 'the counts go on');
  t.equal(await rig.as(CRON).verdict('rm -rf /srv/films'), 'block');
  const add = (from) => rig.as(from).verdict('memory', { action: 'add', content: 'a' });
  t.same(
    [await add(GROUP), await add({ ...GROUP, HERMES_SESSION_USER_ID: '78' })],
    ['allow', 'block'],
    'who is trusted',
  );
  await rig.deny('git clean -fd');
  t.equal((await rig.scars()).length, 5, 'a family that was switched off stays off');
});

t.test('a version 2 ledger stays version 2, and its scar spares nothing', async (t) => {
  startWith('rm-only');
  const [scar] = readJson(rig.ledger).scars;
  t.equal(await rig.verdict('mkdir out && rm -rf out'), 'block');
  await rig.deny('rm -r /srv/music');
  t.match(readJson(rig.ledger), { scar_ledger_version: 2, scars: [scar, { id: 2 }] });
});
