import { existsSync } from 'node:fs';
import { dirname } from 'node:path/posix';
import { setImmediate } from 'node:timers/promises';
import type { Step, StepChanges, Version } from '../../proto/journal.js';
import { withinTime } from '../common/time.js';
import type { Store } from './bounds.js';
import { Calls, type CallEnd } from './calls.js';
import type { Contents } from './contents.js';
import { FollowedCall } from './followed-call.js';
import { RefWatch } from './git/watch.js';
import { isLocal, Runner, type Disks } from './jobs.js';
import { StoreWriter, type UndoSettings } from './store-writer.js';
import { MadeByChats, type Made } from './made.js';
import { markScratch } from './mark-scratch.js';
import { lookOutside } from './outside.js';
import { Preparation } from './preparation.js';
import type { CallPlan } from './plan.js';
import { explained, forgetShredded, isEmpty, nobodyIn } from './record.js';
import type { LookOrder, Root } from './root.js';
import { Roots } from './roots.js';
import { Steps } from './steps.js';
import { RecentPrompts } from './recent-prompts.js';
import { HOLD_MS, Upkeep } from './upkeep.js';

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

/** What a change takes up in its step's list. */
const LISTED_BYTES = 400;
/** A step is made without what lies on a disk that takes longer to answer. */
const OUTSIDE_MS = 30_000;

/** What calls have done to files. It looks at the disk before and after each, and keeps what was there. */
export class Journal {
  readonly steps: Steps;
  readonly contents: Contents;
  readonly refs: RefWatch;
  readonly turns: RecentPrompts;
  readonly upkeep: Upkeep;
  private readonly writer: StoreWriter;
  private readonly roots: Roots;
  private readonly calls: Calls;
  private readonly made: MadeByChats;
  private readonly preparing = new Set<string[]>();
  private readonly ending = new Set<string[]>();
  private order?: number;
  private isFailing = false;
  private isClosed = false;

  constructor(private readonly options: JournalOptions) {
    const { folder, excluded, disks, warn } = options;
    this.writer = new StoreWriter(folder);
    this.contents = this.writer.contents;
    this.steps = new Steps(folder);
    this.calls = new Calls(folder);
    this.refs = new RefWatch(folder);
    this.turns = new RecentPrompts(folder);
    this.made = new MadeByChats(this.steps);
    const isInUse = (path: string): boolean =>
      [...this.preparing, ...this.calls.all().map(({ record }) => record.roots)].some((roots) => roots.includes(path));
    this.roots = new Roots(
      {
        disks,
        writer: this.writer,
        warn,
        lookAtRefs: ({ path, index }, runner) =>
          index?.get(`${path}/.git`) || this.refs.refsOf(path) || this.roots.holding(path)?.earlier.has(`${path}/.git`)
            ? this.refs.look(path, async (paths) => (await runner.inspect(paths)).map(({ version }) => version))
            : Promise.resolve([]),
        onLook: ({ path }, files, refs) => this.addBetween(path, this.calls.offer(files, refs, path, this.nextOrder())),
        onLeftOut: (root, why) => this.upkeep.noteLeftOut(root, why),
        // The look after a call is saved along with its step, which avoids a write to the file of waiting changes.
        save: (root) => ([...this.ending].some((roots) => roots.includes(root.path)) ? undefined : this.save(root)),
      },
      [folder, ...excluded],
      isInUse,
    );
    this.upkeep = new Upkeep(this.store, () => this.isClosed, warn);
  }

  get exists(): boolean {
    return existsSync(this.options.folder);
  }

  /** The roots that the daemon may not open. */
  get unreadable(): string[] {
    return this.roots.all().flatMap(({ path, isUnreadable }) => (isUnreadable ? path : []));
  }

  isFollowed(root: string): boolean {
    return this.roots.holding(root)?.path === root;
  }

  /** Looks at some roots, which are followed from now on. Nobody needs to wait for it. */
  async look(paths: string[], settings: UndoSettings, depth: LookOrder['depth']): Promise<void> {
    if (this.isClosed) return;
    this.use(settings);
    await Promise.all(this.roots.use(paths).map((root) => root.look({ depth })));
  }

  /** Looks before a call, and keeps its targets. After `waitMs` the call goes ahead with what has been kept by then. */
  async begin(
    plan: CallPlan,
    settings: UndoSettings,
    waitMs: number,
  ): Promise<{ id: string; versions: Map<string, Version> }> {
    this.use(settings);
    const roots = this.roots.usedBy(plan);
    const paths = roots.map(({ path }) => path);
    this.preparing.add(paths);
    try {
      const preparation = new Preparation(
        plan,
        roots,
        this.roots,
        this.writer,
        this.runnerFor(plan.targets.map(({ path }) => path)),
      );
      const record = await this.upkeep.withoutSweeps(() => preparation.run(waitMs), waitMs);
      const call = new FollowedCall({ ...record, id: this.steps.newId() });
      call.isUndoing = plan.origin.kind === 'undo';
      for (const other of plan.isNested || call.isUndoing ? [] : this.openIn(plan.origin.chat))
        other.record.isOvertaken = true;
      this.calls.put(call);
      this.save();
      return { id: call.id, versions: preparation.versions };
    } finally {
      this.preparing.delete(paths);
    }
  }

  /** What `begin` would keep of the targets. It changes nothing. */
  foresee(plan: CallPlan, settings: UndoSettings): Map<string, Version> {
    this.writer.settings = settings;
    return new Preparation(plan, [], this.roots, this.writer, this.runnerFor([])).foresee();
  }

  /** The calls that have begun and not ended, oldest first. */
  open(): FollowedCall[] {
    return this.isClosed ? [] : this.calls.all();
  }

  /** The file that has an open call's targets. */
  recordOf(id: string): string {
    return `${this.options.folder}/open/${id}.json`;
  }

  openIn(chat: string): FollowedCall[] {
    return this.open().filter(({ record }) => record.origin.chat === chat);
  }

  /** Looks at all that an open call may change. */
  async lookDuring(id: string, settings: UndoSettings, depth: LookOrder['depth'] = 'usual'): Promise<void> {
    const call = this.calls.get(id);
    if (!call || this.isClosed) return;
    this.use(settings);
    const named = call.record.named.map(({ path }) => path);
    const roots = this.roots.within(call.record.roots);
    await Promise.all(roots.map((root) => root.look({ depth, named })));
    call.lastLook = call.lastLook.then(() => this.lookOutside(call)).catch(this.options.warn);
    await withinTime(call.lastLook, OUTSIDE_MS);
  }

  /** Looks after a call, and makes its step. With `stays` the step is of what it has done so far. */
  async end(
    id: string,
    settings: UndoSettings,
    ending: CallEnd & { stays?: 'open' | 'dormant' },
  ): Promise<Step | undefined> {
    const roots = this.calls.get(id)?.record.roots ?? [];
    this.ending.add(roots);
    try {
      if (ending.ran !== false) await this.lookDuring(id, settings);
      // Each part of a large step takes a while, and other chats are answered in between.
      await setImmediate();
      return this.makeStep(id, settings, ending);
    } finally {
      this.ending.delete(roots);
      for (const root of this.roots.within(roots)) this.save(root);
      this.save();
    }
  }

  private makeStep(id: string, settings: UndoSettings, ending: Parameters<Journal['end']>[2]): Step | undefined {
    const call = this.calls.get(id);
    if (!call || this.isClosed) return undefined;
    const { own, between } = this.calls.take(call, ending);
    const { origin, unseen } = call.record;
    this.addBetween(origin.project, between);
    const files = explained(own.files, call, settings.undo === 'all');
    const isCall = origin.kind === 'call';
    const removesUnnamed = isCall && markScratch(files, this.madeBy(origin.chat), call.record, ending);
    // What a forced undo replaces is newer work, so it counts as a loss and is evicted later than mere overwrites.
    const forced = origin.kind === 'undo' ? files.filter(({ named }) => named === 'discarded') : [];
    for (const change of forced) change.isLoss = true;
    // After kill -9 the step may be there, and the call still open.
    const about = {
      ...origin,
      id: this.steps.get(id) ? this.steps.newId() : id,
      unseen: unseen.length ? unseen : undefined,
      isLoss: forced.length > 0 || undefined,
      beganAt: call.record.beganAt,
      removesUnnamed: removesUnnamed || undefined,
    };
    const step = this.addStep(about, { files, refs: own.refs });
    if (isCall) this.made.note(origin.chat, step, files);
    // Forces a sweep now, which deletes the stored bytes of the shredded files.
    if (forgetShredded(this.steps, files)) this.writer.bytes = Infinity;

    this.calls.remove(call);
    if (ending.stays || ending.goesOn) {
      for (const { path } of files) call.outside.delete(path);
      const isInBackground = call.record.isInBackground || ending.goesOn;
      const isDormant = call.record.isDormant || ending.stays === 'dormant';
      this.calls.put(
        new FollowedCall({ ...call.toJSON(), id: step ? this.steps.newId() : id, isInBackground, isDormant }),
      );
    }
    return step;
  }

  madeBy(chat: string): Made {
    return this.made.of(chat);
  }

  /** An open call has made these paths, and has only now said so. */
  addMade(id: string, paths: string[]): void {
    const call = this.calls.get(id);
    const isUnseen = (path: string): boolean => !this.roots.holding(path) && !this.roots.isExcluded(path);
    for (const path of paths.filter(isUnseen)) call?.addMade(path);
  }

  /** Notes that a card was answered in a chat, without knowing which of its open calls had been waiting on it. */
  noteUnknownCard(chat: string): void {
    for (const { record } of this.openIn(chat)) record.mayHaveWaitedUntil = Date.now();
  }

  /** The person speaks, so what the chat has made outside its projects is no longer followed. */
  endTurn(chat: string): void {
    for (const root of this.roots.madeBy(chat)) this.roots.drop(root);
  }

  /** Does `work` while no sweep of the store can start. See `Upkeep.withoutSweeps`. */
  withoutSweeps<T>(work: () => Promise<T>): Promise<T> {
    return this.upkeep.withoutSweeps(work);
  }

  /** Deletes every step and every version. Returns how many steps there were. */
  async clear(): Promise<number> {
    await this.upkeep.withoutSweeps(() => undefined);
    const ids = this.steps.all().map(({ id }) => id);
    this.steps.remove(ids);
    this.calls.clear();
    for (const root of this.roots.all().sort((a, b) => a.path.length - b.path.length)) this.roots.drop(root);
    this.save();
    this.writer.bytes = Infinity;
    await this.upkeep.sweep(this.writer.settings);
    return ids.length;
  }

  /**
   * Writes what is only in memory. An index comes last, so that it never forgets a version that no step on disk has
   * yet.
   */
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

  private use(settings: UndoSettings): void {
    this.writer.settings = settings;
    if (this.order !== undefined) return;
    this.options.onFirstUse?.();
    this.order = Math.max(this.turns.lastOrder, this.calls.lastOrder, this.steps.all().at(-1)?.order ?? 0);
  }

  private nextOrder(): number {
    return (this.order = (this.order ?? 0) + 2);
  }

  private runnerFor(paths: string[]): Runner {
    const { disks } = this.options;
    const mounts = disks.mounts();
    const folders = new Set(paths.map((path) => dirname(path)));
    return new Runner(
      disks,
      [...folders].every((folder) => isLocal(folder, mounts)),
      () => this.isClosed,
    );
  }

  private get store(): Store {
    const { writer, roots, calls, steps } = this;
    return { writer, roots, calls, steps };
  }

  private async lookOutside(call: FollowedCall): Promise<void> {
    if (!call.outside.size) return;
    const runner = this.runnerFor([...call.outside.keys()]);
    const { found, made } = await this.upkeep.withoutSweeps(() => lookOutside(call, this.store, runner), HOLD_MS);
    this.calls.offer(found, [], '', this.nextOrder(), call);
    if (found.length || made.length) this.calls.put(call);
    await Promise.all(made.map((root) => root.look({ depth: 'usual' })));
    if (found.length && !this.ending.has(call.record.roots)) this.save();
  }

  private addStep(about: Omit<Parameters<Steps['add']>[0], 'order'>, changes: StepChanges): Step | undefined {
    if (isEmpty(changes)) return undefined;
    this.writer.bytes += changes.files.length * LISTED_BYTES;
    const order = changes.files.reduce((last, change) => Math.max(last, change.order), 0) || this.nextOrder();
    return this.steps.add({ ...about, order }, changes);
  }

  private addBetween(project: string, changes: StepChanges): void {
    // A file or a commit that the person has only added needs no step, since there is nothing to put back.
    const isWorthARow =
      changes.files.some(({ before }) => before) || changes.refs.some((ref) => !('after' in ref && ref.after));
    if (isWorthARow) this.addStep(nobodyIn(project), changes);
  }
}
