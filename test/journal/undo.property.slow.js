// Two chats run real programs at random in a scratch folder, while the person works and the daemon is stopped or killed.
// SCAR_SEEDS=50 makes a longer run, and SCAR_SEED=7 starts it at another seed.
import { createHash, hash } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import t from 'tap';
import { HookedChat } from '../support/chats.js';
import { FILE_TIME_TICK, Rig, write } from '../support/rig.js';

const SEEDS = Number(process.env.SCAR_SEEDS ?? 1);
const FIRST_SEED = Number(process.env.SCAR_SEED ?? 1);
const ROUNDS = 20;
const FOLDERS = ['a', 'a/deep', 'b', 'c d'];
const NAMES = ['one.txt', 'two.log', 'three', 'fünf.txt'];
/** A call that has waited so long may have been let through before the look had ended. */
const LONG_WAIT_MS = 700;

/** Each is given two files and a folder. */
const COMMANDS = [
  (file) => `rm -f '${file}'`,
  (_, __, folder) => `rm -rf '${folder}'`,
  (_, __, folder) => `find '${folder}' -name '*.log' -delete`,
  (_, __, folder) => `python3 -c 'import shutil; shutil.rmtree("${folder}")'`,
  (_, __, folder) => `sed -i 's/^/x/' '${folder}'/*.txt`,
  (_, __, folder) => `chmod -R go= '${folder}'`,
  (file, other) => `cp --remove-destination '${other}' '${file}'`,
  (file, other) => `mv '${other}' '${file}'`,
  (file, other) => `ln -sf '${other}' '${file}'`,
  (file) => `truncate -c -s 0 '${file}'`,
  (file) => `git restore '${file}'`,
  () => 'git reset -q --hard',
  () => 'git clean -qfdx',
  () => 'git add -A && git reset -q --hard',
  () => 'git stash -qu && git stash drop -q',
  () => 'if [ -d shape ]; then rm -r shape; date +%N > shape; else rm -f shape; mkdir shape; date +%N > shape/in; fi',
];
const FAULTS = ['restart', 'kill before', 'kill during', 'kill at the end', 'kill in undo', ...Array(9).fill('none')];

function chooser(seed) {
  let draws = 0;
  return (choices) => choices[hash('sha1', `${seed} ${draws++}`, 'buffer').readUInt32BE() % choices.length];
}

const blobId = (bytes) => createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
const EMPTY = blobId(Buffer.of());

/** Every name outside .git, with all that an undo promises about it. A file's or link's `id` is the one that git gives. */
function treeOf(project, folder = '', tree = new Map()) {
  for (const name of fs.readdirSync(join(project, folder)).filter((each) => !/^\.(git|scar-undo)$/.test(each))) {
    const path = join(project, folder, name);
    const stats = fs.lstatSync(path);
    const read = stats.isSymbolicLink() ? () => fs.readlinkSync(path, 'buffer') : () => fs.readFileSync(path);
    tree.set(join(folder, name), { mode: stats.mode, id: stats.isDirectory() ? undefined : blobId(read()) });
    if (stats.isDirectory()) treeOf(project, join(folder, name), tree);
  }
  return tree;
}

const idsIn = (tree) => [...tree.values()].flatMap(({ id }) => id ?? []);
const changedIn = ({ before, after }) => [...before].filter(([name, was]) => !isDeepStrictEqual(was, after.get(name)));
const isLink = ({ mode }) => (mode & fs.constants.S_IFMT) === fs.constants.S_IFLNK;

/** The word that would be true of what a round did to a file, if any. */
function deedOf({ after, head }, [name, was]) {
  const now = after.get(name);
  if (!was.id || was.id === now?.id) return undefined;
  if (!now?.id || (isLink(now) && !isLink(was))) return 'deleted';
  if (now.id === EMPTY) return 'emptied';
  return head.includes(`${now.id}\t${name}\0`) && !head.includes(`${was.id}\t${name}\0`) ? 'discarded' : undefined;
}

/** What some lines claim: for each word, how many files, and those of them that are named. */
function claimsIn(lines) {
  const CLAIM =
    /(deleted|emptied|discarded)(?: the uncommitted changes to)? (?:(\d+) files(?: in ([^(]+))? \(([^)]+)\)|(.+?)(?=\. To undo|,? and (?:emptied|discarded)|, emptied))/g;
  return [...lines.matchAll(CLAIM)].map(([, deed, count = 1, folder = '', several, one]) => {
    const names = (several ?? one).split(/, | and /).filter((name) => !/^\d+ more$/.test(name));
    return { deed, count: Number(count), names: names.map((name) => folder + name) };
  });
}

class Story {
  rounds = [];
  /** The id of each version that was on the disk as a call or an undo began. */
  versions = new Set();
  shown = '';
  edits = 0;

  constructor(t, rig, seed) {
    Object.assign(this, { t, rig, seed, choose: chooser(seed) });
    this.chats = [1, 2].map(() => new HookedChat(rig, rig.project, 'claude'));
    for (let count = 0; count < 10; count++) this.personWrites();
    rig.bash(
      'echo mine > shape && git init -q && echo "*.log" > .git/info/exclude && git add -A && git commit -qm one',
    );
  }

  anyFile() {
    return join(this.choose(FOLDERS), this.choose(NAMES));
  }

  personWrites(name = this.anyFile()) {
    const path = join(this.rig.project, name);
    // Some editors write in place, and others make the file anew.
    const stats = fs.lstatSync(path, { throwIfNoEntry: false });
    if (stats && (this.choose([true, false]) || !stats.isFile())) fs.rmSync(path);
    write(path, Buffer.alloc(this.choose([12, 12, 300, 70_000]), `${this.edits++}\0\xff\r\n`, 'latin1'));
    fs.chmodSync(path, this.choose([0o600, 0o644, 0o755]));
  }

  noteVersions() {
    const tree = treeOf(this.rig.project);
    for (const id of idsIn(tree)) this.versions.add(id);
    return tree;
  }

  scar(text) {
    const { home, project } = this.rig;
    return this.rig.rpc('command', { caller: { surface: 'scar-cli', home, cwd: project }, name: 'scar', text });
  }

  /** Newest first. */
  async steps() {
    return (await this.scar('undo')).copies.filter(({ project }) => project === this.rig.project);
  }

  async hear(chat, event) {
    chat.shown = '';
    const result = await event();
    this.shown += `${chat.shown}\n`;
    return result;
  }

  /** `work` is under way as the daemon dies. */
  async kill(work) {
    const working = work?.catch(() => undefined);
    if (work) await sleep(this.choose([0, 2, 5, 10, 20, 40]));
    await this.rig.stopDaemon('SIGKILL');
    await working;
    await this.rig.startDaemon();
  }

  async playRound() {
    const { t, rig, choose } = this;
    const fault = choose(FAULTS);
    const chats = choose([this.chats, this.chats.toReversed()]).slice(0, choose([1, 1, 2]));
    const commands = chats.map(() => choose(COMMANDS)(this.anyFile(), this.anyFile(), choose(FOLDERS)));
    const calls = chats.map((chat, at) => ({ chat, call: chat.shellCall(commands[at]) }));
    const title = `seed ${this.seed}, round ${this.rounds.length}, fault ${fault}: ${commands.join(' | with | ')}`;

    for (const chat of chats) await this.hear(chat, () => chat.speak());
    if (fault === 'restart') await rig.restart();
    if (fault === 'kill before') await this.kill();
    for (let count = 0; count < 3; count++) this.personWrites();
    if (choose([true, false, false, false])) rig.bash('git add -A && git commit -qm more');
    const head = rig.bash('git ls-tree -rz HEAD').stdout;
    const before = this.noteVersions();

    await sleep(FILE_TIME_TICK);
    for (const { chat, call } of calls) {
      const start = Date.now();
      t.equal(await this.hear(chat, () => chat.start(call)), 'allow', title);
      if (Date.now() - start > LONG_WAIT_MS) await this.steps();
    }
    await sleep(FILE_TIME_TICK);
    const trees = [];
    for (const each of calls) {
      each.ending = rig.bash(each.call.args.command);
      trees.push(treeOf(rig.project));
    }
    if (fault === 'kill during') await this.kill();
    const finishAll = async () => {
      for (const { chat, call, ending } of choose([calls, calls.toReversed()]))
        await this.hear(chat, () => chat.finish(call, ending));
    };
    await (fault === 'kill at the end' ? this.kill(finishAll()) : finishAll());
    for (const chat of chats) await this.hear(chat, () => chat.speak());

    const known = this.rounds.flatMap(({ ids }) => ids);
    const ids = (await this.steps()).flatMap(({ id, kind }) => (kind === 'call' && !known.includes(id) ? id : []));
    const committed = rig.bash('git rev-list --objects --all').stdout;
    const round = { title, fault, ids, before, midway: trees[0], after: trees.at(-1), head, committed };
    this.rounds.push(round);
    if (fault === 'kill in undo' || choose([true, false])) await this.undoAtOnce(round);
  }

  /** The person may first work on one of the files, and that must stay. */
  async undoAtOnce(round) {
    const { t, choose } = this;
    const files = changedIn(round).flatMap(([name, { id }]) => (id && !name.startsWith('shape') ? name : []));
    const edited = files.length && choose([true, false]) ? choose(files) : undefined;
    if (edited) this.personWrites(edited);
    const tree = this.noteVersions();
    const isKilled = round.fault === 'kill in undo' && round.ids.length > 0;
    if (isKilled) await this.kill(this.scar(`undo ${round.ids[0]} --force`));
    for (const id of round.ids) await this.scar(`undo ${id}${isKilled ? ' --force' : ''}`);

    const expected = new Map(round.before);
    if (edited && !isKilled) expected.set(edited, tree.get(edited));
    this.requireInPlace([...expected], `undone at once: ${round.title}`);
    const now = treeOf(this.rig.project);
    const made = [...tree.keys()].filter((name) => !expected.has(name) && !name.startsWith('shape'));
    t.same(
      made.filter((name) => !now.has(name)),
      [],
      'what the call made stays',
    );
  }

  requireInPlace(expected, title) {
    const now = treeOf(this.rig.project);
    const found = expected.map(([name]) => [name, now.get(name)]);
    this.t.strictSame(Object.fromEntries(found), Object.fromEntries(expected), title);
  }

  /** Each line is true, and each file whose bytes are nowhere else is counted in one. Returns how many claims there are. */
  checkLines(round) {
    const lines = this.shown.split('\n').filter((line) => round.ids.some((id) => line.endsWith(id)));
    const claims = claimsIn(lines.join('\n'));
    const left = idsIn(round.after);
    for (const deed of ['deleted', 'emptied', 'discarded']) {
      // Of two calls, the first may delete a file that the second makes again. Either word is then true.
      const isRemade = ([name]) => !round.midway.has(name) && round.after.has(name);
      const isDone = (change) => deedOf(round, change) === deed || (deed === 'deleted' && isRemade(change));
      const isNowhere = ([, { id }]) => id !== EMPTY && !left.includes(id) && !round.committed.includes(id);
      const done = changedIn(round).filter(isDone);
      const lost = done.filter((change) => isNowhere(change) && !isRemade(change));
      const claimed = claims.filter((claim) => claim.deed === deed);
      const count = claimed.reduce((sum, claim) => sum + claim.count, 0);
      const untrue = claimed.flatMap(({ names }) => names).filter((name) => !done.some(([each]) => each === name));
      const isCounted = count <= done.length && (count >= lost.length || round.fault === 'kill at the end');
      this.t.ok(isCounted && !untrue.length, `${deed}: ${round.title}`, { lines, done, lost });
    }
    return claims.length;
  }

  /** Goes back through the whole journal by force. On the way, each call's files are as they were, and each version is seen. */
  async undoAll() {
    const unseen = new Set(this.versions);
    const look = () => idsIn(treeOf(this.rig.project)).forEach((id) => unseen.delete(id));
    look();
    for (const { id } of await this.steps()) {
      await this.scar(`undo ${id} --force`);
      look();
      const round = this.rounds.find(({ ids }) => ids.at(-1) === id);
      if (round) this.requireInPlace(changedIn(round), `undone later: ${round.title}`);
    }
    this.t.same([...unseen], [], `seed ${this.seed}: no version is lost`);
  }
}

for (const [at, name] of ['with the watcher', 'without it'].entries()) {
  t.test(`each call can be undone, each line is true and no version is lost, ${name}`, async (t) => {
    const rig = new Rig();
    t.teardown(() => rig.dispose());
    let claims = 0;
    for (let run = 0; run < SEEDS; run++) {
      await rig.startAfresh();
      if (at) rig.env.SCAR_NO_WATCHER = '1';
      await rig.restart();
      const story = new Story(t, rig, FIRST_SEED + 2 * run + at);
      while (story.rounds.length < ROUNDS) await story.playRound();
      await story.undoAll();
      // A line that was late comes with a later event.
      for (const chat of story.chats) await story.hear(chat, () => chat.speak());
      for (const round of story.rounds) claims += story.checkLines(round);
    }
    t.ok(claims > (SEEDS * ROUNDS) / 4, `many calls caused a loss: ${claims}`);
  });
}
