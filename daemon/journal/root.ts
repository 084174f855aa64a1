import { basename, dirname } from 'node:path/posix';
import { setImmediate } from 'node:timers/promises';
import type { NotKept, RefChange, Version } from '../../proto/journal.js';
import { Recent } from '../common/recent.js';
import { withinTime } from '../common/time.js';
import { isWithin, upFrom } from '../disk/paths.js';
import { changesAmong, type FoundChange } from './changes.js';
import { FileIndex } from './file-index.js';
import { Intake } from './intake.js';
import { isLocal, Runner, type Disks } from './jobs.js';
import type { StoreWriter } from './store-writer.js';
import { without } from './version.js';
import { Walk } from './walk.js';
import { Watcher } from './watcher.js';

/** What a root needs from the journal. All roots share it. */
export interface RootServices {
  disks: Disks;
  writer: StoreWriter;
  /** How many more bytes a root may keep, after other roots have been dropped to make room for `wanted`. */
  roomFor(root: Root, wanted: number): number;
  /** The paths under a root that it leaves to another root, or to none. */
  edgesOf(root: Root): Set<string>;
  lookAtRefs(root: Root, runner: Runner): Promise<RefChange[]>;
  /** Is told each look's changes, before the index forgets what was there. */
  onLook(root: Root, files: FoundChange[], refs: RefChange[]): void;
  onLeftOut(root: Root, why: NotKept): void;
  save(root: Root): void;
  warn(error: unknown): void;
}

export interface LookOrder {
  /** `whole` trusts no watcher. Without a watcher, `quick` takes part of a root that is slow to walk. */
  depth: 'quick' | 'usual' | 'whole';
  /** The paths that a call names. They are checked even if the watcher reported nothing. */
  named?: string[];
}

const SLOW_WALK_MS = 50;
/**
 * A root with fewer names is always walked whole. If that was slow the computer was busy, which is no reason to miss an
 * edit.
 */
const FEW_NAMES = 300;
const LATEST_FOLDERS = 30;
/** With more changes than this, a look pauses to let other chats be answered. */
const MANY_CHANGES = 300;
/** A disk that has not answered for so long is not waited for. */
const STUCK_MS = 5000;
const STUCK_CHECK_MS = 250;
/** The longest that each turn of the backlog waits for the copy of a call's targets. */
const GIVE_WAY_MS = 200;

/** The folders with the newest files, the newest last. */
function latestFolders(index: FileIndex): string[] {
  const times = new Map<string, number>();
  for (const [path, { kind, mtime }] of index.tree()) {
    if (kind === 'file') times.set(dirname(path), Math.max(mtime, times.get(dirname(path)) ?? 0));
  }
  return [...times]
    .sort(([, a], [, b]) => a - b)
    .slice(-LATEST_FOLDERS)
    .map(([folder]) => folder);
}

/**
 * A folder or file that the journal follows, such as a project. Its looks and its reading of files run one at a time.
 */
export class Root {
  index?: FileIndex;
  /** While a look is under way: what each path that it has changed in the index held before. */
  earlier = new Map<string, Version | undefined>();
  /** The root has been scanned once, so whatever differs from now on is a change. */
  isSeen = false;
  /** The daemon had no permission to list the root when it last tried. */
  isUnreadable = false;
  private watcher?: Watcher;
  private intake?: Intake;
  /** The folders in which a file has changed last. */
  private readonly lately = new Recent<string, string>(LATEST_FOLDERS);
  private lastTurn: Promise<unknown> = Promise.resolve();
  private turns = 0;
  private runner?: Runner;
  private walkMs?: number;
  private catchingUp?: Promise<void>;
  private isClosed = false;

  constructor(
    readonly path: string,
    readonly file: string,
    private readonly around: RootServices,
  ) {}

  get isBusy(): boolean {
    return this.turns > 0;
  }

  get isStuck(): boolean {
    const { isOnLocalDisk, waitingSince = Infinity } = this.runner ?? {};
    return !isOnLocalDisk && performance.now() - waitingSince > STUCK_MS;
  }

  /** Whether a look would see a change at a path under it. */
  follows(path: string): boolean {
    const known = upFrom(dirname(path)).find((folder) => isWithin(folder, this.path) && this.index?.get(folder));
    return this.isSeen && (known === undefined || !this.index?.get(known)?.notKept);
  }

  /** Resolves to whether the look has taken in all of the root. */
  async look(order: LookOrder): Promise<boolean> {
    if (this.isStuck) return false;
    const looking = this.inTurn((runner) => this.lookNow(order, runner)).then((isWhole) => {
      if (this.hasBacklog) this.catchingUp ??= this.catchUp().finally(() => (this.catchingUp = undefined));
      return isWhole === true;
    });
    let isWhole: boolean | undefined;
    while (isWhole === undefined && !this.isStuck) isWhole = await withinTime(looking, STUCK_CHECK_MS);
    return isWhole === true;
  }

  /** Resolves once the store has the bytes of every file that is to be kept. */
  async caughtUp(): Promise<void> {
    await this.catchingUp;
  }

  /** Another root takes over what lies at a path. */
  async giveUp(path: string): Promise<void> {
    await this.inTurn(async (runner) => {
      const index = await this.loaded();
      if (index.get(path)) await this.lookNow({ depth: 'usual' }, runner, path);
      for (const [each] of [...index.tree(path)]) {
        index.set(each, undefined);
        this.watcher?.remove(each);
      }
      this.around.save(this);
    });
  }

  /** Takes over a path whose own root has been dropped. The files there are not reported as changes. */
  takeBack(path: string): void {
    void this.inTurn(async (runner) => {
      const index = await this.loaded();
      const [{ version } = {}] = index.isListed(dirname(path)) ? await runner.inspect([path]) : [];
      if (!version) return;
      index.set(path, version.kind === 'link' ? version : without(version, 'not-yet'));
      this.watcher?.note(dirname(path), basename(path));
      this.around.save(this);
    });
  }

  /** Frees its memory and its watches. The next look reads its index again. */
  unload(): void {
    this.watcher?.stop();
    Object.assign(this, { index: undefined, watcher: undefined, intake: undefined, walkMs: undefined });
  }

  /** Stops the root. Work that is under way ends without storing anything. */
  close(): void {
    this.isClosed = true;
    this.unload();
  }

  private get hasBacklog(): boolean {
    return this.intake?.backlog.isEmpty === false;
  }

  private intakeFor(index: FileIndex): Intake {
    const { path, around } = this;
    const roomFor = (wanted: number): number => around.roomFor(this, wanted);
    return (this.intake ??= new Intake(
      { path, roomFor, onLeftOut: (why) => around.onLeftOut(this, why) },
      index,
      around.writer,
    ));
  }

  private async loaded(): Promise<FileIndex> {
    this.index ??= await new FileIndex(this.path, this.file).load();
    this.isSeen ||= this.index.wasStored;
    return this.index;
  }

  /** Runs `work` after the root's earlier work. Undefined if it fails. */
  private inTurn<T>(work: (runner: Runner) => Promise<T>, given?: Runner): Promise<T | undefined> {
    this.turns++;
    const turn = this.lastTurn.then(async () => {
      try {
        this.runner = given ?? this.newRunner();
        return this.isClosed ? undefined : await work(this.runner);
      } catch (error) {
        this.watcher?.stop();
        if (!this.isClosed) this.around.warn(error);
        return undefined;
      } finally {
        this.turns--;
        if (this.isClosed) this.unload();
      }
    });
    this.lastTurn = turn;
    return turn;
  }

  private newRunner(): Runner {
    const { disks } = this.around;
    return new Runner(disks, isLocal(this.path, disks.mounts()), () => this.isClosed);
  }

  private async lookNow({ depth, named = [] }: LookOrder, runner: Runner, leaving?: string): Promise<boolean> {
    const { writer, disks } = this.around;
    const index = await this.loaded();
    const intake = this.intakeFor(index);
    if (depth === 'whole' || intake.reviewedWith !== writer.settings) intake.review();
    if (disks.canWatch && runner.isOnLocalDisk) this.watcher ??= new Watcher();
    const touched = await this.watcher?.take();
    const edges = this.around.edgesOf(this);
    if (leaving) edges.delete(leaving);
    const unread = writer.settings.undo === 'all' ? 'not-yet' : 'setting';
    const walk = new Walk(
      { path: this.path, index, watcher: this.watcher, edges, earlier: this.earlier, unread },
      runner,
    );

    const isWatched = this.watcher !== undefined && !this.watcher.hasRunOut;
    const isSlow = (this.walkMs ?? 0) > SLOW_WALK_MS && index.names > FEW_NAMES;
    const isPartial = !isWatched && depth === 'quick' && isSlow;
    // A watcher's event for the folder itself comes under the folder's own name.
    const mayBeReplaced = touched?.get(this.path)?.has(basename(this.path)) === true;
    const isDeep = !isPartial && (!touched || depth === 'whole');
    walk.addRoot({ isDeep, isNew: this.isSeen, mayBeReplaced });
    for (const [folder, names] of touched ?? []) walk.addFolder(folder, [...names]);
    for (const folder of isPartial ? this.lately.values() : []) walk.addFolder(folder);
    for (const path of isDeep ? [] : named) {
      if (isPartial || index.get(path)?.kind === 'file') walk.addFolder(dirname(path), [basename(path)]);
    }
    const start = performance.now();
    await walk.run();
    if (isDeep) {
      if (this.walkMs === undefined && !isWatched) for (const each of latestFolders(index)) this.lately.set(each, each);
      this.walkMs = performance.now() - start;
      this.isUnreadable = [this.path, dirname(this.path)].some(
        (each) => walk.leftOut.get(each)?.reason === 'unreadable',
      );
    }
    // A change to a file with hard links raises no event for its other names.
    if (!isDeep && [...walk.changed].some((path) => index.get(path)?.links)) {
      walk.addRoot({ isDeep: true, isNew: true });
      await walk.run();
    }
    await this.report(walk, index, runner);
    return !isPartial;
  }

  private async report(walk: Walk, index: FileIndex, runner: Runner): Promise<void> {
    const intake = this.intakeFor(index);
    const keeps = this.around.writer.settings.undo === 'all';
    for (const path of walk.discovered) {
      const version = index.get(path);
      if (version && keeps) intake.backlog.add(path, version);
    }
    if (keeps) await intake.readChanged([...walk.changed], this.earlier, runner);
    const refs = await this.around.lookAtRefs(this, runner);
    if (this.earlier.size > MANY_CHANGES) await setImmediate();
    if (this.isClosed) return;

    const removedAt = (path: string): number => walk.removedAt.get(path) ?? Date.now();
    const files = changesAmong(this.earlier, (path) => index.get(path), removedAt);
    for (const { path } of files.slice(-LATEST_FOLDERS)) this.lately.set(dirname(path), dirname(path));
    for (const why of walk.leftOut.values()) this.around.onLeftOut(this, why);
    this.isSeen = true;
    this.around.onLook(this, files, refs);
    this.earlier = new Map();
    this.around.save(this);
  }

  /** Reads the backlog a little at a time, so that a look waits for one such turn at most. */
  private async catchUp(): Promise<void> {
    const runner = this.newRunner();
    const readSome = async (): Promise<true> => {
      await this.intake?.readBacklog(runner);
      this.around.save(this);
      return true;
    };
    while (this.hasBacklog) {
      await withinTime(Promise.allSettled(this.around.writer.urgent), GIVE_WAY_MS);
      if (!(await this.inTurn(readSome, runner))) return;
    }
  }
}
