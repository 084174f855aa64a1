import { basename, dirname } from 'node:path/posix';
import { setImmediate } from 'node:timers/promises';
import type { NotKept, RefChange, Version } from '../../proto/journal.js';
import { Recent } from '../common/recent.js';
import { withinTime } from '../common/time.js';
import { isWithin, upFrom } from '../disk/paths.js';
import { Backlog } from './backlog.js';
import { changesAmong, type Found } from './changes.js';
import { roomFor } from './contents.js';
import { bytesOf, FileIndex } from './file-index.js';
import { isLocal, Runner, type Disks } from './jobs.js';
import { MEGABYTE, type Keeper, type Keeping } from './keeper.js';
import { hasSameStamp, without } from './version.js';
import { Walk } from './walk.js';
import { Watcher } from './watcher.js';

/** What the roots share. */
export interface Surroundings {
  disks: Disks;
  keeper: Keeper;
  /** How many more bytes a root may keep, once others have made way for as many as it wants. */
  roomFor(root: Root, wanted: number): number;
  /** The paths under a root that are not its own. */
  edgesOf(root: Root): Set<string>;
  lookAtRefs(root: Root, runner: Runner): Promise<RefChange[]>;
  /** Is told each look's changes, before the index forgets what was there. */
  onLook(root: Root, files: Found[], refs: RefChange[]): void;
  onLeftOut(root: Root, why: NotKept): void;
  save(root: Root): void;
  warn(error: unknown): void;
}

export interface LookOrder {
  /** `whole` trusts no watcher. Without a watcher, `quick` takes part of a root that is slow to walk. */
  depth: 'quick' | 'usual' | 'whole';
  /** What a call names is asked about in any case. */
  named?: string[];
}

const SLOW_WALK_MS = 50;
const LATELY = { folders: 30, ms: 3600_000 };
const FILES_AT_ONCE = 300;
/** A disk that has not answered for so long is not waited for. */
const STUCK_MS = 5000;
const GIVE_WAY_MS = 200;
const STUCK_CHECK_MS = 250;
/** Files that have not changed leave this much of the room to those that will. */
const RESERVE = 0.05;
const WORTH_RETRYING = ['not-yet', 'setting', 'no-room', 'unreadable', 'too-large'];

/** A path that is followed. Its looks, and its reading of files, take turns. */
export class Root {
  index?: FileIndex;
  /** While a look is under way: what each path that it has changed in the index held before. */
  earlier = new Map<string, Version | undefined>();
  /** Its names have been seen once, so whatever differs from now on is a change. */
  isSeen = false;
  /** The daemon was refused when it last tried to list it. */
  isUnreadable = false;
  private watcher?: Watcher;
  private readonly backlog = new Backlog();
  private readonly lately = new Recent<string, string>(LATELY.folders);
  private lastTurn: Promise<unknown> = Promise.resolve();
  private turns = 0;
  private runner?: Runner;
  private walkMs?: number;
  private settings?: Keeping;
  private catchingUp?: Promise<void>;
  private isClosed = false;

  constructor(
    readonly path: string,
    readonly file: string,
    private readonly around: Surroundings,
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
      if (!this.backlog.isEmpty) this.catchingUp ??= this.catchUp().finally(() => (this.catchingUp = undefined));
      return isWhole === true;
    });
    let isWhole: boolean | undefined;
    while (isWhole === undefined && !this.isStuck) isWhole = await withinTime(looking, STUCK_CHECK_MS);
    return isWhole === true;
  }

  /** Resolves once it has the bytes of every file that it will keep. */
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

  /** The root at a path has been dropped, so what lies there is this one's again, and is no change. */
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
    this.backlog.clear();
    Object.assign(this, { index: undefined, watcher: undefined, settings: undefined, walkMs: undefined });
  }

  /** What is under way ends without a trace. */
  close(): void {
    this.isClosed = true;
    this.unload();
  }

  private async loaded(): Promise<FileIndex> {
    this.index ??= await new FileIndex(this.path, this.file).load();
    this.isSeen ||= this.index.wasStored;
    return this.index;
  }

  /** Undefined if the work has failed. */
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
    const { keeper, disks } = this.around;
    const index = await this.loaded();
    if (depth === 'whole' || this.settings !== keeper.settings) this.review(index);
    if (disks.canWatch && runner.isOnLocalDisk) this.watcher ??= new Watcher();
    const touched = await this.watcher?.take();
    const edges = this.around.edgesOf(this);
    if (leaving) edges.delete(leaving);
    const unread = keeper.settings.undo === 'all' ? 'not-yet' : 'setting';
    const walk = new Walk(
      { path: this.path, index, watcher: this.watcher, edges, earlier: this.earlier, unread },
      runner,
    );

    const isWatched = this.watcher !== undefined && !this.watcher.hasRunOut;
    const isPartial = !isWatched && depth === 'quick' && (this.walkMs ?? 0) > SLOW_WALK_MS;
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
      this.walkMs = performance.now() - start;
      this.isUnreadable = [this.path, dirname(this.path)].some(
        (each) => walk.leftOut.get(each)?.reason === 'unreadable',
      );
    }
    // No event tells of the other names of a file that has changed.
    if (!isDeep && [...walk.changed].some((path) => index.get(path)?.links)) {
      walk.addRoot({ isDeep: true, isNew: true });
      await walk.run();
    }
    await this.report(walk, index, runner);
    return !isPartial;
  }

  private async report(walk: Walk, index: FileIndex, runner: Runner): Promise<void> {
    const keeps = this.around.keeper.settings.undo === 'all';
    for (const path of walk.discovered) {
      const version = index.get(path);
      if (version && keeps) this.backlog.add(path, version);
      if (version && Date.now() - version.mtime < LATELY.ms) this.lately.set(dirname(path), dirname(path));
    }
    if (keeps) await this.readChanged([...walk.changed], index, runner);
    const refs = await this.around.lookAtRefs(this, runner);
    if (this.earlier.size > FILES_AT_ONCE) await setImmediate();
    if (this.isClosed) return;

    const removedAt = (path: string): number => walk.removedAt.get(path) ?? Date.now();
    const files = changesAmong(this.earlier, (path) => index.get(path), removedAt);
    for (const { path } of files.slice(-LATELY.folders)) this.lately.set(dirname(path), dirname(path));
    for (const why of walk.leftOut.values()) this.around.onLeftOut(this, why);
    this.isSeen = true;
    this.around.onLook(this, files, refs);
    this.earlier = new Map();
    this.around.save(this);
  }

  private async readChanged(paths: string[], index: FileIndex, runner: Runner): Promise<void> {
    const sizeOf = (path: string): number => index.get(path)?.size ?? 0;
    paths.sort((a, b) => sizeOf(a) - sizeOf(b));
    for (let done = 0; done < paths.length;) {
      const results = await this.readSome(paths.slice(done, done + FILES_AT_ONCE), index, runner, 0);
      done += results.length;
      for (const [path, version] of results.flat()) {
        // A folder that has taken a file's place is for the next look.
        if (version?.kind === 'folder' || index.get(path)?.kind === 'folder') continue;
        if (!this.earlier.has(path)) this.earlier.set(path, index.get(path));
        this.put(index, path, version);
      }
    }
  }

  private readSome(items: string[], index: FileIndex, runner: Runner, reserve: number): ReturnType<Keeper['readSome']> {
    const { keeper } = this.around;
    const maxBytes = keeper.settings.undo_limits.file_mb * MEGABYTE;
    const sizes = items.map((path) => index.get(path)?.size ?? 0).filter((size) => size <= maxBytes);
    const wanted = sizes.reduce((sum, size) => sum + roomFor(size), reserve);
    return keeper.readSome(runner, { items, maxBytes, room: this.around.roomFor(this, wanted) - reserve });
  }

  private put(index: FileIndex, path: string, version: Version | undefined): void {
    index.set(path, version);
    if (version?.notKept?.reason === 'no-room') this.around.onLeftOut(this, version.notKept);
  }

  /** Under other settings, or with more room, other files may be kept. */
  private review(index: FileIndex): void {
    const { settings } = this.around.keeper;
    this.settings = settings;
    this.backlog.clear();
    for (const [path, version] of index.tree()) {
      if (version.kind !== 'file') continue;
      const reason = version.notKept?.reason ?? '';
      const isTooLarge = reason === 'too-large' && version.size > settings.undo_limits.file_mb * MEGABYTE;
      if (settings.undo !== 'all' && bytesOf(version)) index.set(path, without(version, 'setting'));
      if (settings.undo === 'all' && WORTH_RETRYING.includes(reason) && !isTooLarge) this.backlog.add(path, version);
    }
  }

  /** Reads the backlog a little at a time, so that a look waits for one such turn at most. */
  private async catchUp(): Promise<void> {
    const runner = this.newRunner();
    while (!this.backlog.isEmpty) {
      await withinTime(Promise.allSettled(this.around.keeper.urgent), GIVE_WAY_MS);
      if (!(await this.inTurn(() => this.readBacklog(runner), runner))) return;
    }
  }

  private async readBacklog(runner: Runner): Promise<true> {
    const { index, backlog, around } = this;
    if (!index || backlog.isEmpty) return true;
    const reserve = RESERVE * around.keeper.settings.undo_limits.total_mb * MEGABYTE;
    await backlog.sort(this.path, runner, around.roomFor(this, 0) - reserve);
    const paths = backlog.next(FILES_AT_ONCE).map(([path]) => path);
    const results = await this.readSome(paths, index, runner, reserve);
    backlog.drop(results.length);
    for (const versions of results) {
      // What has changed since the last look is the next one's to report.
      if (!versions.every(([path, version]) => hasSameStamp(index.get(path), version))) continue;
      for (const [path, version] of versions) {
        const old = index.get(path)?.notKept;
        if (old && version && old.reason !== version.notKept?.reason) this.put(index, path, version);
      }
    }
    around.save(this);
    return true;
  }
}
