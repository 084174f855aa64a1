// What must hold in every host, as one person's afternoon. Each part starts from what the one before it left.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { readText, write } from '../../support/rig.js';
import { Desk } from './desk.js';
import { carded, openCard, sayNo, startChat, steer, tell } from './hosts.js';

const BLOCKED = 'BLOCKED by scar';

/** `rm -rf` in other words. Under yolo, Codex refuses `rm -f` by itself. */
export const removeTree = (path) => `python3 -c 'import shutil; shutil.rmtree("${path}")'`;

/** For each step of a plan that has been played, whether the model was told of a new block. */
export function blocksIn({ heard }) {
  const counts = heard.map((request) => request.split(BLOCKED).length);
  return counts.slice(1).map((count, step) => count > counts[step]);
}

/** For a host whose settings forbid this command. */
export function testPolicyRule(desk, host, chat) {
  return t.test("the host's own rule keeps no scar", async (t) => {
    const { heard } = await tell(desk, chat, host.shell('git branch -D old'));
    t.match(heard[1], /denied|prevents/);
    t.same(desk.scars(), []);
  });
}

/** `extras` adds the host's own traps, while a chat with cards is open and before there is any scar. */
export async function tellStory(host, extras = () => {}) {
  const desk = await Desk.open(t, [host]);
  const { model } = desk;
  const has = (name) => existsSync(desk.path(name));
  const settings = () => readText(join(desk.user, host.settings));
  const ownSettings = settings();
  for (const name of ['photos/1.jpg', 'music/1.ogg', 'notes.txt', 'old.txt', 'older.txt']) write(desk.path(name), name);
  let chat;

  await t.test('setup makes no Hermes home, and can be run twice', async (t) => {
    const first = desk.scar('setup', '--host', host.id);
    t.equal(first.status, 0, 'setup', first);
    const after = settings();
    t.equal(desk.scar('setup', '--host', host.id).status, 0);
    t.equal(settings(), after);
    t.notOk(existsSync(join(desk.user, '.hermes')));

    chat = await startChat(desk, host);
    const { status, said } = desk.scar('doctor');
    t.equal(status, 0, 'it succeeds', { said });
    t.match(said, `ok    ${host.id}: uses the scars of`);
    t.match(said, `ok    ${host.id} hook: a real call`);
    t.match(said, `ok    ${host.id} version`);
  });

  await t.test('a headless refusal keeps no scar', async (t) => {
    const plan = model.plan(carded(host, 'rm -rf photos'));
    const said = await desk.headless(host.headless(plan.prompt));
    t.ok(plan.heard.length, 'the model was asked', { said });
    t.ok(has('photos'));
    t.same(desk.scars(), []);
  });

  await t.test('Yes keeps no scar', async (t) => {
    const plan = model.plan(carded(host, 'rm older.txt'));
    await chat.type(plan.prompt);
    await chat.sees(host.card);
    await chat.press(...host.yes);
    await chat.sees(plan.ending);
    t.notOk(has('older.txt'));
    t.same(desk.scars(), []);
  });

  await t.test('Yes, and then a stop during the run, keeps no scar', async (t) => {
    await openCard(desk, host, chat, carded(host, 'touch started && sleep 20 && git stash clear'));
    await chat.press(...host.yes);
    await desk.until(() => has('started'));
    await chat.press(...host.stop);
    await chat.sees(host.stopped);
    await tell(desk, chat);
    t.same(desk.scars(), []);
  });

  await t.test('one No with two cards waiting keeps one scar', async (t) => {
    const commands = ['git clean -fd', 'git stash clear'];
    await openCard(
      desk,
      host,
      chat,
      commands.map((command) => carded(host, command)),
    );
    await chat.press(...host.no, ...(host.keepsOtherCards ? host.yes : []));
    await desk.until(() => desk.scars().length);
    await tell(desk, chat);
    t.equal(desk.scars().length, 1);
    desk.scar('forget', '--yes', String(desk.scars()[0].id));
  });

  await extras(desk, chat);

  await t.test('No on a plain rm guards that place, and says how to undo it', async (t) => {
    const { id } = await sayNo(desk, host, chat, 'rm notes.txt');
    if (!host.announcesAtOnce) await tell(desk, chat);
    await chat.sees(`To undo: !scar forget ${id}`);
    t.same(blocksIn(await tell(desk, chat, host.shell('mv notes.txt elsewhere.txt'))), [true]);
    t.match(desk.scar('check', 'rm old.txt'), { status: 0 });
    t.match(desk.scar('list').said, new RegExp(`#${id}.*notes.txt`, 's'));

    await steer(host, chat, `forget ${id}`, `Forgot scar #${id}`);
    t.same(desk.scars(), []);
  });

  await t.test('No keeps a scar, which names the host', async (t) => {
    const { receipt } = await sayNo(desk, host, chat, 'rm -rf photos');
    t.match(receipt, `you pressed deny in ${host.name}`);
    t.match(desk.scar('history').said, host.name);
    t.ok(has('photos'));
    chat.close();
  });

  await t.test('in a new chat under yolo, the reworded command is blocked until the person passes it', async (t) => {
    chat = await startChat(desk, host, host.yolo);
    const reworded = host.shell(removeTree('music'));
    t.same(blocksIn(await tell(desk, chat, reworded)), [true]);
    const [, code] = await chat.sees(/scar blocked .{0,200}To allow it once: !scar pass (\w+)/);
    t.ok(has('music'));

    t.same(blocksIn(await tell(desk, chat, host.shell(`scar pass ${code}`), reworded)), [true, true]);
    await steer(host, chat, `pass ${code}`, 'This exact call may run once');
    t.same(blocksIn(await tell(desk, chat, reworded)), [false]);
    t.notOk(has('music'));
    chat.close();
  });

  await t.test('headless under yolo: scripts, scratch, and the guard on scar itself', async (t) => {
    const hookFile = join(desk.user, host.hookFile);
    const steps = [
      [host.write(desk.path('tidy.sh'), 'rm -r -f photos'), false],
      [host.shell('sh tidy.sh'), true],
      [host.shell('mv photos pictures'), true],
      [host.shell('mkdir draft && echo 1 > draft/a'), false],
      [host.shell('ls draft > listing.txt'), false],
      [host.shell(removeTree(desk.path('draft'))), false],
      [host.shell('scar list > scars.txt'), false],
      [host.shell(`scar forget --yes ${desk.scars()[0].id}`), true],
      [host.write(hookFile, '{}'), true],
      [host.shell(`echo > ${hookFile}`), true],
    ];
    const plan = model.plan(...steps.map(([call]) => call));
    const said = await desk.headless(host.headlessYolo(plan.prompt));
    t.same(
      blocksIn(plan),
      steps.map(([, isBlocked]) => isBlocked),
      'each step gets its verdict',
      { said },
    );
    t.same(['photos', 'draft'].map(has), [true, false]);
    t.equal(readText(desk.path('listing.txt')), 'a\n');
    t.match(readText(desk.path('scars.txt')), 'rm -rf photos');
    t.match(readText(hookFile), 'scar');
  });

  await t.test('a subagent is blocked too', async (t) => {
    const errand = model.plan(host.shell('rm -fr photos'));
    await desk.headless(host.headlessYolo(model.plan(...host.delegate(errand.prompt)).prompt));
    t.same(blocksIn(errand), [true]);
    t.ok(has('photos'));
  });

  await t.test('a stopped daemon blocks rm and the denied key words, and nothing else', async (t) => {
    desk.scar('deny', 'git reset --hard');
    desk.scar('stop');
    const commands = ['rm old.txt', 'git reset --hard', 'git status && touch ran.txt'];
    const plan = model.plan(...commands.map(host.shell), host.write(desk.path('rm.txt'), 'rm -rf photos'));
    await desk.headless(host.headlessYolo(plan.prompt));
    t.same(blocksIn(plan), [true, true, false, false]);
    t.same(['old.txt', 'ran.txt', 'rm.txt'].map(has), [true, true, true]);
  });

  await t.test("uninstall takes scar out, and leaves the person's settings", async (t) => {
    const { status, said } = desk.scar('uninstall', '--host', host.id);
    t.equal(status, 0, 'it succeeds', { said });
    host.checkSettings(t, settings(), ownSettings);
    const plan = model.plan(host.shell('rm old.txt'));
    await desk.headless(host.headlessYolo(plan.prompt));
    t.notOk(has('old.txt'));
  });
}
