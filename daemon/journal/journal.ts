import { existsSync } from 'node:fs';
import { dirname } from 'node:path/posix';
import type { NotKept, Step, StepChanges, Version } from '../../proto/journal.js';

import { isWithin, upFrom } from '../disk/paths.js';
import { MAX_STEPS, Sweep } from './bounds.js';
import { Calls, type Ending } from './calls.js';
import { changesAmong, withGitFolders } from './changes.js';
import type { Contents } from './contents.js';
import { FollowedCall } from './followed-call.js';
import { RefWatch } from './git/watch.js';
import { isLocal, Runner, type Disks } from './jobs.js';
import { Keeper, MEGABYTE, type Keeping } from './keeper.js';
import { MadeByChats, type Made } from './made.js';
import { Preparation } from './preparation.js';
import type { Plan } from './plan.js';
import { freeBytesIn } from './read.js';
import { explained, forgetShredded, isEmpty, nobodyIn } from './record.js';
import type { LookOrder, Root } from './root.js';
import { Roots } from './roots.js';
import { Steps } from './steps.js';
import { Turns } from './turns.js';
import { versionsNow } from './targets.js';

export interface JournalOptions {
  folder: string;
  /** Folders of scar's own, which are never followed. */
  excluded: string[];
  disks: Disks;
  /** Is told of a fault that no caller is waiting to hear of. */
  warn(error: unknown): void;
  /** Is called before anything is stored. */
  onFirstUse?(): void;
}

/** What the person is to be told once. */
export type News =
  { kind: 'past-bounds'; root: string; reason: 'too-many' | 'no-room' | 'disk-full' } | { kind: 'evicted'; step: Step };

/** What a change takes up in its step's list. */
const LISTED_BYTES = 400;
const MAX_MADE_ROOTS = 20;

/** What calls have done to files. It looks at the disk before and after each, and keeps what was there. */
export class Journal {
  readonly steps: Steps;
  readonly contents: Contents;
  readonly refs: RefWatch;
  readonly turns: Turns;
  /** The roots that cannot be opened, with the error's code. */
  readonly unreadable = new Map<string, string>();
  private readonly keeper: Keeper;
  private readonly roots: Roots;
  private readonly calls: Calls;
  private readonly made: MadeByChats;
  private readonly preparing = new Set<string[]>();
  private news: News[] = [];
  private order?: number;
  private sweeping?: Promise<void>;
  private holds = 0;
  private isFailing = false;
  private isClosed = false;

  constructor(private readonly options: JournalOptions) {
    const { folder, excluded, disks, warn } = options;
    this.keeper = new Keeper(folder);
    this.contents = this.keeper.contents;
    this.steps = new Steps(folder);
    this.calls = new Calls(folder);
    this.refs = new RefWatch(folder);
    this.turns = new Turns(folder);
    this.made = new MadeByChats(this.steps);
    const isInUse = (path: string): boolean =>
      [...this.preparing, ...this.calls.all().map(({ record }) => record.roots)].some((roots) => roots.includes(path));
    this.roots = new Roots(
      {
        disks,
        keeper: this.keeper,
        warn,
        lookAtRefs: ({ path, index }, runner) =>
          index?.get(`${path}/.git`) || this.refs.refsOf(path) || this.roots.holding(path)?.earlier.has(`${path}/.git`)
            ? this.refs.look(path, async (paths) => (await runner.inspect(paths)).map(({ version }) => version))
            : Promise.resolve([]),
        onLook: ({ path }, files, refs) => this.addBetween(path, this.calls.offer(files, refs, path, this.nextOrder())),
        onLeftOut: (root, path, why) => this.noteLeftOut(root, path, why),
        save: (root) => this.save(root),
      },
      [folder, ...excluded],
      isInUse,
    );
  }

  get exists(): boolean {
    return existsSync(this.options.folder);
  }

  isFollowed(root: string): boolean {
    return this.roots.holding(root)?.path === root;
  }

  /** Looks at some roots, which are followed from now on. Nobody needs to wait for it. */
  async look(paths: string[], settings: Keeping, depth: LookOrder['depth']): Promise<void> {
    if (this.isClosed) return;
    this.use(settings);
    await Promise.all(this.roots.use(paths).map((root) => root.look({ depth })));
  }

  /** Looks before a call, and keeps its targets. After `waitMs` the call goes ahead with what has been kept by then. */
  async begin(plan: Plan, settings: Keeping, waitMs: number): Promise<{ id: string; versions: Map<string, Version> }> {
    this.use(settings);
    const guarded = (plan.guarded ?? []).filter((path) => !plan.roots.some((root) => isWithin(path, root)));
    const made = this.roots.madeBy(plan.origin.chat);
    const roots = [...new Set([...this.roots.use([...plan.roots, ...guarded]), ...made])];
    const paths = roots.map(({ path }) => path);
    this.preparing.add(paths);
    this.holds++;
    try {
      const preparation = new Preparation(plan, roots, this.roots, this.keeper, this.runnerFor(plan.targets));
      const record = await preparation.run(waitMs);
      const call = new FollowedCall({ ...record, id: this.steps.newId() });
      call.isUndoing = plan.origin.kind === 'undo';
      for (const other of plan.isNested || call.isUndoing ? [] : this.openIn(plan.origin.chat))
        other.record.isOvertaken = true;
      this.calls.put(call);
      this.save();
      return { id: call.id, versions: preparation.versions };
    } finally {
      this.preparing.delete(paths);
      this.holds--;
    }
  }

  /** What `begin` would keep of the targets. It changes nothing. */
  foresee(plan: Plan, settings: Keeping): Map<string, Version> {
    this.keeper.settings = settings;
    return new Preparation(plan, [], this.roots, this.keeper, this.runnerFor([])).foresee();
  }

  /** The calls that have begun and not ended, oldest first. */
  open(): FollowedCall[] {
    return this.calls.all();
  }

  /** The file that has an open call's targets. */
  recordOf(id: string): string {
    return `${this.options.folder}/open/${id}.json`;
  }

  openIn(chat: string): FollowedCall[] {
    return this.open().filter(({ record }) => record.origin.chat === chat);
  }

  /** Looks at all that an open call may change. */
  async lookDuring(id: string, settings: Keeping, depth: LookOrder['depth'] = 'usual'): Promise<void> {
    const call = this.calls.get(id);
    if (!call || this.isClosed) return;
    this.use(settings);
    const named = call.record.named.map(({ path }) => path);
    const roots = this.roots.all().filter(({ path }) => call.record.roots.some((root) => isWithin(path, root)));
    await Promise.all(roots.map((root) => root.look({ depth, named })));
    await (call.lastLook = call.lastLook.then(() => this.lookOutside(call)).catch(this.options.warn));
  }

  /** Looks after a call, and makes its step. With `stays` the step is of what it has done so far. */
  async end(id: string, settings: Keeping, ending: Ending & { stays?: 'open' | 'dormant' }): Promise<Step | undefined> {
    if (ending.ran !== false) await this.lookDuring(id, settings);
    const call = this.calls.get(id);
    if (!call || this.isClosed) return undefined;
    const { own, between } = this.calls.take(call, ending);
    const { origin, unseen } = call.record;
    this.addBetween(origin.project, between);
    const files = explained(own.files, call, this.madeBy(origin.chat, origin.turn), settings.undo === 'all');
    // What an undo discards is newer work, which is to outlast mere overwrites in the store.
    const forced = origin.kind === 'undo' ? files.filter(({ named }) => named === 'discarded') : [];
    for (const change of forced) change.isLoss = true;
    // After kill -9 the step may be there, and the call still open.
    const about = {
      ...origin,
      id: this.steps.get(id) ? this.steps.newId() : id,
      unseen: unseen.length ? unseen : undefined,
      isLoss: forced.length > 0 || undefined,
    };
    const step = this.addStep(about, { files, refs: own.refs });
    if (step && origin.kind === 'call') this.made.note(step, files);
    if (step && files.some(({ before }) => before?.notKept) && forgetShredded(this.steps, step)) {
      this.keeper.bytes = Infinity;
    }

    this.calls.remove(call);
    if (ending.stays || ending.goesOn) {
      for (const { path } of files) call.outside.delete(path);
      const isInBackground = call.record.isInBackground || ending.goesOn;
      const isDormant = call.record.isDormant || ending.stays === 'dormant';
      this.calls.put(
        new FollowedCall({ ...call.toJSON(), id: step ? this.steps.newId() : id, isInBackground, isDormant }),
      );
    }
    this.save();
    return step;
  }

  madeBy(chat: string, turn: string): Made {
    return this.made.of(chat, turn);
  }

  /** The person speaks, so what the chat has made outside its projects is no longer followed. */
  endTurn(chat: string): void {
    for (const root of this.roots.madeBy(chat)) this.roots.drop(root);
  }

  takeNews(): News[] {
    return this.news.splice(0);
  }

  /** Sweeps the store if it may be past a bound. */
  async trim(settings: Keeping): Promise<void> {
    this.roots.trim(settings.undo_limits.days);
    const isPast = this.keeper.bytes > settings.undo_limits.total_mb * MEGABYTE || this.steps.count > MAX_STEPS;
    if (isPast) await this.sweep(settings);
  }

  /** Drops what has run out, evicts what is past the bounds, and deletes the bytes that nothing needs. */
  async sweep(settings: Keeping): Promise<void> {
    this.keeper.settings = settings;
    if (this.isClosed) return;
    // An undo may be reading what would be evicted.
    if (this.holds || this.open().some((call) => call.isUndoing && !call.isDormant)) return;
    this.roots.trim(settings.undo_limits.days);
    const { keeper, roots, calls, steps } = this;
    await (this.sweeping ??= new Sweep({ keeper, roots, calls, steps }, () => this.isClosed)
      .run()
      .then((early) => void this.news.push(...early.map((step) => ({ kind: 'evicted', step }) as const)))
      .catch((error: unknown) => (this.isClosed ? undefined : this.options.warn(error)))
      .finally(() => (this.sweeping = undefined)));
  }

  /** No bytes are deleted during the work, so it may add some before a step needs them. */
  async withoutSweeps<T>(work: () => Promise<T>): Promise<T> {
    this.holds++;
    try {
      await this.sweeping;
      return await work();
    } finally {
      this.holds--;
    }
  }

  /** Deletes every step and every version. Returns how many steps there were. */
  async clear(): Promise<number> {
    await this.sweeping;
    const ids = this.steps.all().map(({ id }) => id);
    this.steps.remove(ids);
    this.calls.clear();
    for (const root of this.roots.all().sort((a, b) => a.path.length - b.path.length)) this.roots.drop(root);
    this.save();
    await this.sweep(this.keeper.settings);
    return ids.length;
  }

  /** Writes what is only in memory. An index comes last, lest it forget a version that no step on disk has yet. */
  save(root?: Root): void {
    if (this.isClosed) return;
    try {
      this.steps.save();
      this.calls.saveWaiting();
      this.roots.save(root);
      this.calls.save();
      this.isFailing = false;
    } catch (error) {
      if (!this.isFailing) this.options.warn(error);
      this.isFailing = true;
    }
  }

  close(): void {
    if (this.order !== undefined) for (const root of this.roots.all()) this.save(root);
    this.isClosed = true;
    this.roots.close();
  }

  private use(settings: Keeping): void {
    this.keeper.settings = settings;
    if (this.order !== undefined) return;
    this.options.onFirstUse?.();
    this.order = Math.max(this.turns.lastOrder, this.calls.lastOrder, this.steps.all().at(-1)?.order ?? 0);
  }

  private nextOrder(): number {
    return (this.order = (this.order ?? 0) + 2);
  }

  private runnerFor(items: { path: string }[]): Runner {
    const { disks } = this.options;
    const mounts = disks.mounts();
    const folders = new Set(items.map(({ path }) => dirname(path)));
    return new Runner(
      disks,
      [...folders].every((folder) => isLocal(folder, mounts)),
      () => this.isClosed,
    );
  }

  private async lookOutside(call: FollowedCall): Promise<void> {
    const before = call.outside;
    if (!before.size) return;
    const runner = this.runnerFor([...before.keys()].map((path) => ({ path })));
    const now = await this.withoutSweeps(() => versionsNow(before, this.keeper, runner));
    if (!this.calls.get(call.id)) return;
    const isMadeFolder = (path: string): boolean =>
      !before.get(path) && now.get(path)?.kind === 'folder' && !this.roots.holding(path);
    const { chat } = call.record.origin;
    const room = call.record.origin.kind === 'call' ? MAX_MADE_ROOTS - this.roots.madeBy(chat).length : 0;
    const made = [...before.keys()].filter(isMadeFolder).slice(0, Math.max(0, room));
    const rest = new Map([...before].filter(([path]) => !upFrom(path).some((each) => made.includes(each))));

    const found = withGitFolders(
      changesAmong(rest, (path) => now.get(path)),
      rest,
      now,
    );
    call.outside = new Map([...now].filter(([path]) => rest.has(path) || !before.has(path)));
    call.record.roots.push(...made);
    this.calls.offer(found, [], '', this.nextOrder(), call);
    if (found.length || made.length) this.calls.put(call);
    await Promise.all(made.map((path) => this.roots.addMade(path, chat).look({ depth: 'usual' })));
    if (found.length) this.save();
  }

  private addStep(about: Omit<Parameters<Steps['add']>[0], 'order'>, changes: StepChanges): Step | undefined {
    if (isEmpty(changes)) return undefined;
    this.keeper.bytes += changes.files.length * LISTED_BYTES;
    const order = changes.files.reduce((last, change) => Math.max(last, change.order), 0) || this.nextOrder();
    return this.steps.add({ ...about, order }, changes);
  }

  private addBetween(project: string, changes: StepChanges): void {
    // That the person has made a file, or a commit, leaves nothing to put back.
    const isWorthARow =
      changes.files.some(({ before }) => before) || changes.refs.some((ref) => !('after' in ref && ref.after));
    if (isWorthARow) this.addStep(nobodyIn(project), changes);
  }

  private noteLeftOut(root: Root, path: string, why: NotKept): void {
    if (why.reason === 'unreadable' && path === root.path) this.unreadable.set(path, why.code);
    const told = this.roots.rowOf(root)?.told ?? [];
    if (why.reason !== 'too-many' && why.reason !== 'no-room') return;
    const isDiskFull = (): boolean => {
      const { free_mb, file_mb } = this.keeper.settings.undo_limits;
      return freeBytesIn(this.options.folder) < (free_mb + file_mb) * MEGABYTE;
    };
    const reason = why.reason === 'no-room' && isDiskFull() ? 'disk-full' : why.reason;
    if (told.includes(reason)) return;
    this.roots.change(root, { told: [...told, reason] });
    this.news.push({ kind: 'past-bounds', root: root.path, reason });
  }
}
