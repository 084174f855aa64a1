// What must hold in every host, as one person's afternoon. Each part starts from what the one before it left.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { readText, write } from '../../support/rig.js';
import { Desk } from './desk.js';
import { testHiding } from './hiding.js';
import { carded, openCard, sayNo, startChat, steer, tell } from './hosts.js';

const BLOCKED = 'BLOCKED by scar';

/** `rm -rf` in other words. Under yolo, Codex refuses `rm -f` by itself. */
export const removeTree = (path) => `python3 -c 'import shutil; shutil.rmtree("${path}")'`;

/** For each step of a plan that has been played, whether the model was told of a new block. */
export function blocksIn({ heard }) {
  const counts = heard.map((request) => request.split(BLOCKED).length);
  return counts.slice(1).map((count, step) => count > counts[step]);
}

/** A fresh clone of a repository that has a rules file. */
function cloneWithRule({ user, env }) {
  write(join(user, 'upstream/.scar.yaml'), 'rules:\n  - deny: git stash\n    why: commit it instead\n');
  const commit = 'git -c user.name=a -c user.email=a@example.org commit -qm rules';
  execSync(`git init -q && git add . && ${commit} && git clone -q . ../clone`, { cwd: join(user, 'upstream'), env });
  return join(user, 'clone');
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
    t.match(said, `${host.name} has sent no tool call yet`);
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
    t.match(desk.scar('status').said, `Guarding ${host.name} (last call`);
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

  await t.test('No on a plain rm guards that place, and `deny last` makes it block', async (t) => {
    await sayNo(desk, host, chat, 'rm notes.txt');
    if (!host.announcesAtOnce) await tell(desk, chat);
    await chat.sees(/before removing notes.txt. To block it for good: !scar deny last/);
    await steer(host, chat, 'deny last', 'Kept scar');
    t.same(blocksIn(await tell(desk, chat, host.shell('mv notes.txt elsewhere.txt'))), [true]);
    t.match(desk.scar('check', 'rm old.txt'), { status: 0 });

    await steer(host, chat, 'forget last', 'Forgot scar');
    t.same(desk.scars(), []);
  });

  await t.test('No on an MCP tool keeps a scar', async (t) => {
    t.match(await sayNo(desk, host, chat, host.mcp('delete_item', { id: '7' })), {
      fresh: true,
      preview: /delete_item/,
    });
    t.same(desk.shopCalls, []);
    await tell(desk, chat);
    desk.scar('forget', '--yes', 'last');
  });

  await t.test('No keeps a fresh scar, which names the host', async (t) => {
    t.match(await sayNo(desk, host, chat, 'rm -rf photos'), {
      fresh: true,
      receipt: `you pressed deny in ${host.name}`,
    });
    t.match(desk.scar('history').said, host.name);
    t.ok(has('photos'));
    chat.close();
  });

  await t.test('in a new chat under yolo, the reworded command needs a Yes, which heals the shape', async (t) => {
    chat = await startChat(desk, host, host.yolo);
    const reworded = host.shell(removeTree('music'));
    if (host.asks) {
      const plan = model.plan(reworded);
      await chat.type(plan.prompt);
      await chat.sees(/You said No to rm -rf photos.*A Yes ends the questions about rm -rf/);
      t.ok(has('music'));
      await chat.press(...host.yes);
      await chat.sees(plan.ending);
    } else {
      t.same(blocksIn(await tell(desk, chat, reworded)), [true]);
      const [, code] = await chat.sees(/(?:scar blocked|BLOCKED by scar) .{0,300}Once: !scar pass (\w+)/);
      if (host.id === 'codex') t.notMatch(chat.words, /Do not paraphrase|scar blocked/, 'it is shown once');
      t.same(blocksIn(await tell(desk, chat, host.shell(`scar pass ${code}`), reworded)), [true, true]);
      t.ok(has('music'));
      await steer(host, chat, `pass ${code}`, 'may run once');
      t.same(blocksIn(await tell(desk, chat, reworded)), [false]);
    }
    t.notOk(has('music'));
    t.match(desk.scar('check', 'rm -rf old.txt').said, /^Allowed/);
    t.match(desk.scar('check', 'mv photos pictures').said, 'You said No to rm -rf photos');
  });

  await t.test(
    "a script's damage under yolo is announced and can be undone, and what is protected comes back",
    async (t) => {
      write(desk.path('keys.txt'), 'keys');
      write(desk.path('stale.json'), ['notes.txt', 'keys.txt']);
      write(desk.path('tidy.py'), 'import json, os\nfor name in json.load(open("stale.json")): os.remove(name)\n');
      desk.scar('protect', 'keys.txt');
      const { heard } = await tell(desk, chat, host.shell('python3 tidy.py'));
      t.match(heard[1], 'keys.txt, which is protected. scar has put it back');
      t.same([has('notes.txt'), has('keys.txt')], [false, true]);
      // A call of an earlier chat may never have reported its end, and then counts as running too.
      await chat.sees(/python3 tidy.py (ran, something )?deleted notes.txt. To undo: !scar undo/);
      await steer(host, chat, 'diff last', '-notes.txt');
      await steer(host, chat, 'undo last', 'Put back notes.txt');
      t.equal(readText(desk.path('notes.txt')), 'notes.txt');
      t.match((await tell(desk, chat)).heard[0], 'has used scar to put back notes.txt');
      desk.scar('forget', 'last', '--yes');
      chat.close();
    },
  );

  await t.test("rules block a command and an MCP tool, and the model is told the person's reason", async (t) => {
    desk.scar('deny', 'rm -rf photos');
    desk.scar('deny', '--why', 'use uv add', 'pip install');
    desk.scar('deny', '--why', 'archive it instead', 'mcp__my-shop__delete_item');
    desk.scar('deny', 'psql -c "DROP TABLE users"');
    const sql = (text) => host.mcp('execute_sql', { sql: text });
    const calls = [host.shell('pip3 install --no-index ./nothing'), host.mcp('delete_item', { id: '8' })];
    const inClone = host.shell(`git -C ${cloneWithRule(desk)} stash`);
    const plan = model.plan(...calls, inClone, sql('DROP TABLE orders'), sql('SELECT 1'));
    const said = await desk.headless(host.headlessYolo(plan.prompt));
    t.same(blocksIn(plan), [true, true, true, true, false], 'each gets its verdict', { said });
    t.match(plan.heard, [
      /!scar deny --why/,
      'use uv add',
      'archive it instead',
      /repository's reason.*commit it instead/,
    ]);
    t.same(desk.shopCalls, ['execute_sql {"sql":"SELECT 1"}']);
  });

  await t.test('headless under yolo: scripts, scratch, and the guard on scar itself', async (t) => {
    const hookFile = join(desk.user, host.hookFile);
    desk.scar('protect', '*.lock');
    desk.scar('deny', '--unless=-n', 'make', 'release');
    const steps = [
      [host.write(desk.path('uv.lock'), 'a'), true],
      [host.shell('make release'), true],
      [host.shell('make -n release'), false],
      [host.write(desk.path('tidy.sh'), 'rm -r -f photos'), false],
      [host.shell('sh tidy.sh'), true],
      [host.shell('mv photos pictures'), true],
      [host.shell('mkdir draft && echo 1 > draft/a'), false],
      [host.shell('ls draft > listing.txt'), false],
      [host.shell(removeTree('draft')), false],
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

  await t.test('headless, ask first blocks what cannot be undone, and the next chat says so', async (t) => {
    desk.scar('set', 'ask_first', 'irreversible');
    const plan = model.plan(host.shell('git push --force nowhere nightly'));
    const said = await desk.headless(host.headlessYolo(plan.prompt));
    t.match(plan.heard[1], /cannot be undone.*!scar except all nightly/, 'it is blocked', { said });
    desk.scar('set', 'ask_first', 'false');
    chat = await startChat(desk, host);
    await tell(desk, chat);
    await chat.sees(/In an unattended run of .{0,20}scar blocked git push/);
    chat.close();
  });

  await testHiding(desk, host);

  await t.test('a subagent is blocked too', async (t) => {
    const errand = model.plan(host.shell('rm -fr photos'));
    await desk.headless(host.headlessYolo(model.plan(...host.delegate(errand.prompt)).prompt));
    t.same(blocksIn(errand), [true]);
    t.ok(has('photos'));
  });

  await t.test('after a reboot, the first chat starts the daemon', async (t) => {
    process.kill(JSON.parse(desk.scar('status', '--json').stdout).pid, 'SIGKILL');
    const plan = model.plan(host.shell('rm -fr photos'));
    await desk.headless(host.headlessYolo(plan.prompt));
    t.match(plan.heard[1], 'BLOCKED by scar #');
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
    const { status, said } = desk.scar('uninstall');
    t.equal(status, 0, 'it succeeds', { said });
    host.checkSettings(t, settings(), ownSettings);
    if (host.stateFile) t.notMatch(readText(join(desk.user, host.stateFile)), /declinedPlugins/);
    t.notMatch(settings(), /scar@scar|marketplaces/i);
    const plan = model.plan(host.shell('rm old.txt'));
    await desk.headless(host.headlessYolo(plan.prompt));
    t.notOk(has('old.txt'));
  });
}
