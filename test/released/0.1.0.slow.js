// The shim and the stored files of version 0.1.0, against today's daemon. 0.1.0/record.js says where they come from.
import { cpSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { CRON, GROUP, readJson, readText, Rig, ROOT, write } from '../support/rig.js';

const RELEASED = join(ROOT, 'test/released/0.1.0');
const STORED = join(RELEASED, 'stored');
const rig = await Rig.start(t);
rig.shimRoot = RELEASED;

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

t.test('it is the released shim that is loaded', async (t) => {
  t.notOk((await rig.shim('registered')).hooks.includes('subagent_start'));
});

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
  for (const name of readdirSync(folder, { recursive: true })) {
    if (statSync(join(folder, name)).isFile())
      t.equal(readText(join(rig.home, name)), readText(join(folder, name)), name);
  }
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

t.test("the agent's own scripts are still read, though this shim reports no call's end", async (t) => {
  startWith('rm-only');
  const script = (name) => join(rig.project, name);
  await rig.agentWrites('written.sh', 'rm -rf /srv/a');
  await rig.agentWrites('written.py', 'import shutil\nshutil.rmtree("/srv/a")');
  await rig.agentRuns("echo 'rm -rf /srv/a' > echoed.sh");
  await rig.agentRuns("cat > here.sh <<'END'\nrm -rf /srv/a\nEND\nchmod +x here.sh");
  write(script('patched.sh'), 'date');
  const patch = { path: 'patched.sh', old_string: 'date', new_string: 'rm -rf /srv/a' };
  await rig.act('patch', patch, () => write(script('patched.sh'), patch.new_string));
  // This write is let through, and then never happens.
  await rig.call('write_file', { path: 'written.sh', content: 'date' });
  await rig.agentWrites('mild.sh', 'date');
  write(script('theirs.sh'), 'rm -rf /srv/a');

  const expected = {
    'sh written.sh': 'block',
    'python3 written.py': 'block',
    'bash echoed.sh': 'block',
    './here.sh': 'block',
    'source patched.sh': 'block',
    'sh mild.sh': 'allow',
    'sh theirs.sh': 'allow',
  };
  t.same(await verdictsOn(Object.keys(expected)), expected);
  await rig.stopDaemon();
  await rig.startDaemon();
  t.same(await verdictsOn(Object.keys(expected)), expected, 'after a restart too');
});

t.test('it learns, passes and forgets', async (t) => {
  rig.newHome();
  rig.configure({});
  const tool_call_id = await rig.deny('rm -rf /srv/a');
  const result = await rig.hook('transform_tool_result', { tool_name: 'terminal', tool_call_id, result: '{}' });
  t.match(result, /kept this denial as scar #1/);
  await rig.agentRuns('mkdir out');
  const { message } = await rig.run('rm -rf out');
  t.match(message, /BLOCKED by scar #1/, 'with no end of a call, nothing is scratch');
  await rig.slash(/\/scar (pass \w+)/.exec(message)[1]);
  t.same([await rig.verdict('rm -rf out'), await rig.verdict('rm -rf out')], ['allow', 'block']);
  t.match(await rig.tool('scar_check', { command: 'rm -fr /srv/b' }), { ok: true, covered: true, blocked: true });

  await rig.slash('soften 1');
  t.equal(await rig.verdict('rm -rf /srv/b'), 'block', 'it cannot say that a card would be seen');
  t.equal(await rig.verdict('scar_forget', { id: 1 }), 'ask');
  t.match(await rig.tool('scar_forget', { id: 1 }), { status: 'forgotten' });
  t.equal(await rig.verdict('rm -rf /srv/b'), 'allow');
});
