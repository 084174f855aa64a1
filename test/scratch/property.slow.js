// Random file operations by an agent and a person, in a scratch folder, put to the guards and the journal without a daemon.
// Each text that the person writes is unique, so the disk shows whether a spared deletion would lose it.
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { TASKS } from '../../dist/daemon/guards/tasks.js';
import { Journal } from '../../dist/daemon/journal/journal.js';
import { JournalDisks } from '../../dist/daemon/server/journal-disks.js';
import { Chat } from '../../dist/daemon/state/chats.js';
import { scarIn } from '../../dist/daemon/state/scars/stored.js';
import { settings } from '../../dist/proto/settings.js';
import { FILE_TIME_TICK } from '../support/rig.js';

const SEEDS = Number(process.env.SCAR_SEEDS ?? 40);
const STEPS = 30;
const NAMES = ['a', 'b', 'c', 'd', 'e'];
const ROW = { id: 1, tool: 'terminal', arg_keys: ['command'], danger_tokens: ['rm'], preview: '', recorded_at: '' };
const SCAR = scarIn(ROW, { spare: true });

const disks = new JournalDisks();
t.teardown(() => disks.close());

const isFile = (path) => fs.lstatSync(path, { throwIfNoEntry: false })?.isFile();
const isFolder = (path) => fs.lstatSync(path, { throwIfNoEntry: false })?.isDirectory();
const landing = (from, to) => (isFolder(to) ? join(to, basename(from)) : to);

/** As `sed -i` and editors do. */
function replace(path, text) {
  fs.writeFileSync(`${path}.new`, fs.readFileSync(path, 'utf8') + text);
  fs.renameSync(`${path}.new`, path);
}

function pack(path) {
  fs.writeFileSync(`${path}.gz`, fs.readFileSync(path), { flag: 'wx' });
  fs.rmSync(path);
}

function move(from, to) {
  const target = landing(from, to);
  if (!fs.existsSync(target)) fs.renameSync(from, target);
}

function copy(from, to) {
  fs.cpSync(from, landing(from, to), { recursive: true, force: false });
}

/** Each is given an existing path, any path and a line of text. It returns a command, and what that does. */
const OPERATIONS = [
  (_, to) => [`mkdir -p ${to}`, () => fs.mkdirSync(to, { recursive: true })],
  (_, to, text) => [`echo more >> ${to}`, () => fs.appendFileSync(to, text)],
  (_, to, text) => [`echo more >> ${to}`, () => fs.appendFileSync(to, text)],
  (from, _, text) => [`echo more >> ${from}`, () => fs.appendFileSync(from, text)],
  (from, _, text) => [`sed -i s/x/y/ ${from}`, () => replace(from, text)],
  (from, to) => [`mv -n ${from} ${to}`, () => move(from, to)],
  (from, to) => [`cp -rn ${from} ${to}`, () => copy(from, to)],
  (from, to) => [`ln ${from} ${to}`, () => fs.linkSync(from, landing(from, to))],
  (from) => [`gzip ${from}`, () => pack(from)],
  (from) => [`rm -r ${from}`, () => fs.rmSync(from, { recursive: true })],
];
/** The person's own copying and removing would change which copy is the last. */
const PERSONS = OPERATIONS.slice(0, 6);

/** An operation may fail, as its command would. */
function attempt(work) {
  try {
    work();
  } catch (error) {
    if (!error.code) throw error;
  }
}

class World {
  log = [];
  faults = [];
  spared = 0;
  turn = 0;

  constructor(folder, seed) {
    this.state = seed * 2_654_435_761;
    this.home = folder;
    this.project = join(folder, 'project');
    this.outside = join(folder, 'outside');
    for (const each of [this.project, this.outside]) fs.mkdirSync(each);
    this.settings = settings.parse({ undo: ['all', 'spared', 'off'][seed % 3] });
    this.restart();
  }

  restart() {
    this.journal?.close();
    const warn = (error) => this.faults.push(error);
    this.journal = new Journal({ folder: join(this.home, 'journal'), excluded: [], disks, warn });
    this.chat = new Chat(join(this.home, 'chat.jsonl'));
    this.chat.load();
  }

  random(below) {
    this.state = (this.state % 2_147_483_647) * 48_271;
    return (this.state % 2_147_483_647) % below;
  }

  pick(items) {
    return items[this.random(items.length)];
  }

  paths(roots = [this.project, this.outside]) {
    return roots.flatMap((root) => fs.readdirSync(root, { recursive: true }).map((name) => join(root, name)));
  }

  operation(operations, author, root = this.project) {
    const paths = this.paths([root]);
    const to = join(this.pick([root, root, ...paths.filter(isFolder)]), this.pick(NAMES));
    return this.pick(operations)(this.pick(paths) ?? to, to, `${author} ${this.log.length}\n`);
  }

  personActs(root) {
    const [command, work] = this.operation(PERSONS, 'person', root);
    this.log.push(`person: ${command}`);
    attempt(work);
  }

  known(scars) {
    const [chat, made] = [this.chat.notes, this.journal.madeBy('chat')];
    return { settings: this.settings, active: { scars, exceptAll: [] }, homes: [], chat, made };
  }

  callOf(text) {
    const place = { cwd: this.project, workspace: this.project, userHome: this.home, variables: {}, remote: false };
    const call = { tool: 'terminal', actions: [{ kind: 'shell', text }], turn: `${this.turn}`, callId: 'call' };
    return { ...place, ...call, nested: false, caller: {}, fields: {} };
  }

  judge(text, scars) {
    return TASKS.report({ call: this.callOf(text), explain: false }, this.known(scars), []);
  }

  /** Returns the call's id in the journal. */
  async letThrough(text) {
    const { journal: need, notesIfRun } = this.judge(text, []);
    const { project, label, roots, named, making, missing, ownFiles } = need;
    const origin = {
      kind: 'call',
      home: '',
      host: '',
      command: '',
      chat: 'chat',
      turn: `${this.turn}`,
      project,
      label,
    };
    const watched = [...missing, ...ownFiles].map((path) => ({ path, fate: 'written' }));
    const targets = [...watched, ...TASKS.targets(this.callOf(text), this.known([]), [])];
    const { id } = await this.journal.begin(
      { origin, key: '', roots, named, making, targets },
      this.settings,
      Infinity,
    );
    this.chat.change(notesIfRun);
    return id;
  }

  async agentActs() {
    const isUnread = this.random(3) === 0;
    const root = !isUnread && this.random(5) === 0 ? this.outside : this.project;
    const parts = Array.from({ length: 1 + this.random(2) }, () => this.operation(OPERATIONS, 'agent', root));
    const command = parts.map(([text]) => text).join('; ');
    const id = await this.letThrough(isUnread ? './tool' : command);

    // docs/reference/sparing.md: an unread program can hide what the person wrote on its card, by replacing or removing it.
    const waited = this.random(5) === 0 && !(isUnread && /\b(sed|gzip|rm) /.test(command));
    if (waited) {
      this.log.push('a card opens');
      this.personActs();
      await sleep(FILE_TIME_TICK);
      // The daemon looks each second while a card is open.
      await this.journal.lookDuring(id, this.settings, 'quick');
    }
    const card = waited ? { closedAt: Date.now() } : undefined;
    this.log.push(`agent${isUnread ? ', unread' : ''}: ${command}`);
    for (const [, work] of parts) attempt(work);
    if (this.random(3) === 0) this.personActsMeanwhile(isUnread, command);
    await this.journal.end(id, this.settings, { ran: true, card });
  }

  /** docs/reference/sparing.md lists what cannot be told from the call's own work. The person does anything else. */
  personActsMeanwhile(isUnread, command) {
    if (isUnread) return this.personActs(this.outside);
    // scar does not work out which file gzip writes, so it counts as a program that may write anywhere.
    if (/\bgzip /.test(command)) return undefined;
    const [own, work] = this.operation(PERSONS, 'person');
    const pathsIn = (text) => text.split(/[ ;]/).filter((word) => word.startsWith('/'));
    const isNamed = (path) => pathsIn(command).some((named) => `${path}/`.startsWith(`${named}/`));
    if (pathsIn(own).some(isNamed)) return undefined;
    this.log.push(`person, meanwhile: ${own}`);
    return attempt(work);
  }

  textsIn(paths) {
    const lines = paths.filter(isFile).flatMap((path) => fs.readFileSync(path, 'utf8').split('\n'));
    return new Set(lines.filter((line) => line.startsWith('person')));
  }

  /** Everything that scar would spare is taken away together, so two copies cannot vouch for each other. */
  checkEveryDeletion() {
    const paths = this.paths();
    const spared = paths.filter((path) => !this.judge(`rm -rf ${path}`, [SCAR]).findings.length);
    const isGone = (path) => spared.includes(path) || (paths.includes(path) && isGone(dirname(path)));
    const left = this.textsIn(paths.filter((path) => !isGone(path)));
    const lost = [...this.textsIn(paths)].filter((text) => !left.has(text));
    this.spared += spared.length;
    if (lost.length) this.faults.push({ lost, spared, log: this.log });
  }

  async play() {
    for (let step = 0; step < STEPS && !this.faults.length; step++) {
      await sleep(FILE_TIME_TICK);
      const roll = this.random(20);
      if (roll === 0) this.turn++;
      else if (roll === 1) this.restart();
      else if (roll < 8 || step < 3) this.personActs();
      else await this.agentActs();
      this.checkEveryDeletion();
    }
    this.journal.close();
  }
}

t.test('no spared deletion loses what the person wrote', async (t) => {
  const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'scar-')));
  t.teardown(() => fs.rmSync(scratch, { recursive: true }));
  const worlds = Array.from({ length: SEEDS }, (_, seed) => new World(fs.mkdtempSync(`${scratch}/`), seed + 1));
  await Promise.all(worlds.map((world) => world.play()));
  for (const [seed, { faults }] of worlds.entries()) t.same(faults, [], `seed ${seed + 1}`);
  const spared = worlds.reduce((sum, world) => sum + world.spared, 0);
  t.ok(spared > 5 * SEEDS, `${spared} deletions were spared, so blocking everything would not pass`);
});
