// What scenes cannot play: things that happen during a call or on a card, and calls that say less about themselves.
import { randomUUID } from 'node:crypto';
import { appendFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { CoreRig, FILE_TIME_TICK } from '../support/core-rig.js';
import { chatKey } from '../../dist/daemon/state/chats.js';
import { Disk } from '../../dist/daemon/disk/disk.js';

const rig = await CoreRig.start(t);

t.beforeEach(async () => {
  rig.newHome();
  await rig.deny('rm -rf /srv/photos');
});

const verdictsOn = async (...names) => {
  const verdicts = [];
  for (const name of names) verdicts.push(await rig.verdict(`rm -rf ${name}`));
  return verdicts;
};

const finish = (tool_call_id, command) => {
  const result = JSON.stringify({ output: '', exit_code: 0, error: null });
  const event = { tool_name: 'terminal', args: { command }, result, status: 'ok', tool_call_id };
  return rig.hook('post_tool_call', { ...event, ...rig.ids });
};

t.test('time on a card does not count', async (t) => {
  await rig.agentRuns('mkdir earlier');
  const answer = await rig.openCard('./build');
  rig.bash('mkdir theirs');
  await sleep(FILE_TIME_TICK);
  const id = await answer('once');
  rig.bash('mkdir own; touch earlier/new');
  await finish(id, './build');
  t.same(await verdictsOn('theirs', 'own', 'earlier'), ['block', 'allow', 'allow']);
});

t.test('what the person writes on a card is not claimed by packing it', async (t) => {
  await rig.agentRuns('echo x > notes');
  const answer = await rig.openCard('gzip notes');
  rig.bash('echo mine >> notes');
  await sleep(FILE_TIME_TICK);
  const id = await answer('once');
  rig.bash('gzip notes');
  await finish(id, 'gzip notes');
  t.same(await verdictsOn('notes.gz'), ['block']);
});

t.test('a call whose programs are all known claims only what it names', async (t) => {
  await rig.act('terminal', { command: 'mkdir own; sleep 5' }, () => rig.bash('mkdir own theirs'));
  t.same(await verdictsOn('theirs', 'own'), ['block', 'allow']);
});

t.test("another chat's work during a call is not claimed", async (t) => {
  const other = Object.assign(rig.as({}), { chat: randomUUID() });
  await rig.act('terminal', { command: './build own' }, async () => {
    await other.agentRuns('mkdir theirs');
    return rig.bash('mkdir own');
  });
  t.same(await verdictsOn('theirs', 'own'), ['block', 'allow']);
});

t.test('a call that names no turn is in the latest one', async (t) => {
  const unnamed = Object.assign(rig.as({}), { turn: '' });
  await unnamed.agentRuns('mkdir own');
  t.same(await verdictsOn('own'), ['allow']);
  rig.turn = randomUUID();
  await rig.call('web_search', { query: 'a' });
  t.equal(await unnamed.verdict('rm -rf own'), 'block');
});

t.test('calls that name no chat claim nothing', async (t) => {
  rig.chat = '';
  await rig.agentRuns('mkdir own');
  t.same(await verdictsOn('own'), ['block']);
});

t.test('a removal whose end is never reported counts once the disk shows it', async (t) => {
  rig.bash('mkdir data');
  await rig.agentRuns('cp -r data copy');
  await rig.run('rm -r data');
  t.same(await verdictsOn('copy'), ['allow']);
  rig.bash('rm -r data');
  t.same(await verdictsOn('copy'), ['block']);
});

t.test("a chat's file of 0.3.0 still opens, and its marks hold", async (t) => {
  rig.bash('echo {} > package.json; mkdir node_modules; echo x > node_modules/notes');
  await rig.agentRuns('echo x > a.sh');
  await rig.stopDaemon();
  const line = {
    made: { [join(rig.project, 'old')]: { turn: rig.turn, spans: [[1, 2]], filled: true } },
    losses: { named: [1, 2] },
    unfit: { [join(rig.project, 'node_modules/notes')]: { why: 'moved', at: 2 } },
  };
  appendFileSync(join(rig.home, `plugin-data/scar/chats/${chatKey(rig.chat)}.jsonl`), `${JSON.stringify(line)}\n`);
  await rig.startDaemon();
  t.match((await rig.run('rm -rf node_modules')).message, /moved into it/);
});

t.test('a walk says when its allowance has run out', async (t) => {
  rig.bash('mkdir -p a/b && touch a/b/1 a/b/2 a/b/3');
  const kinds = (left) => [...new Disk().tree(join(rig.project, 'a'), { left })].map(({ kind }) => kind);
  t.same(kinds(4), ['folder', 'folder', 'file', 'file', 'file']);
  t.same(kinds(3), ['folder', 'folder', 'unchecked']);
});

t.test('a scar with no note beside the ledger spares nothing, and offers to', async (t) => {
  await rig.stopDaemon();
  rmSync(join(rig.home, 'plugin-data/scar/scar-notes.json'));
  await rig.startDaemon();
  await rig.agentRuns('mkdir own');
  t.match((await rig.run('rm -rf own')).message, /^\/scar spare 1 on/m);
  t.match((await rig.cli('spare', '1', 'on')).stdout, /Scar #1 spares/);
  t.same(await verdictsOn('own'), ['allow']);
});
