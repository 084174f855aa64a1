import { basename, dirname } from 'node:path/posix';
import type { NotKept, Version } from '../../proto/journal.js';
import { child } from '../disk/paths.js';
import { needsReadingAgain, type FileIndex } from './file-index.js';
import type { Runner } from './jobs.js';
import { MAX_NAMES, type Listing, type Visit } from './survey.js';
import { hasUnfollowedName } from './unfollowed.js';
import { hasSameStamp, without } from './version.js';
import type { Watcher } from './watcher.js';

/** What a walk needs of its root. */
export interface WalkedRoot {
  path: string;
  index: FileIndex;
  watcher?: Watcher;
  /** The paths under it that are left to another root, or to none. */
  edges: Set<string>;
  /** What each path that has changed held before. */
  earlier: Map<string, Version | undefined>;
  /** Why a file has no bytes in the store until it is read. */
  unread: 'not-yet' | 'setting';
}

interface PendingFolder {
  folder: string;
  /** The names to look at. If absent, all that are in the folder. Folders among these names are walked in full. */
  names?: string[];
  /** The folders in it are walked too. */
  isDeep?: boolean;
  /**
   * All that the folder holds has come since the last look. Otherwise the files of a newly listed folder count as old.
   */
  isNew?: boolean;
  /** The folder may have been replaced since a watch was put on its name. */
  mayBeReplaced?: boolean;
  isWatched?: boolean;
  avoided?: string[];
  /** When a name last came or went in it. */
  changedAt?: number;
}

const FOLDERS_AT_ONCE = 200;

/** Brings the names in an index up to date. It reads no file. */
export class Walk {
  private readonly queue: PendingFolder[] = [];
  /** The files that have changed, or may have. */
  readonly changed = new Set<string>();
  /** The files that this walk sees for the first time, but that were there before. */
  readonly discovered: string[] = [];
  /** The latest time at which each missing path can have gone, in Unix milliseconds. */
  readonly removedAt = new Map<string, number>();
  /** The folders that it could not list, or would not. */
  readonly leftOut = new Map<string, NotKept>();

  constructor(
    private readonly root: WalkedRoot,
    private readonly runner: Runner,
  ) {}

  /** `isNew` says that the root was not there before. */
  addRoot(pending: Pick<PendingFolder, 'isDeep' | 'isNew' | 'mayBeReplaced'>): void {
    this.queue.push({ folder: dirname(this.root.path), names: [basename(this.root.path)], ...pending });
  }

  addFolder(folder: string, names?: string[]): void {
    if (this.root.index.isListed(folder)) this.queue.push({ folder, names, isDeep: !!names, mayBeReplaced: !!names });
  }

  async run(): Promise<void> {
    // A folder may have become a link, so what holds it comes first.
    this.queue.sort((a, b) => a.folder.length - b.folder.length);
    while (this.queue.length) {
      const batch = this.queue.slice(0, FOLDERS_AT_ONCE);
      const listings = await this.runner.some('survey', { items: batch.map((pending) => this.visitFor(pending)) });
      for (const [at, pending] of this.queue.splice(0, listings.length).entries())
        this.take(pending, listings[at] as Listing);
    }
  }

  private visitFor(pending: PendingFolder): Visit {
    const { path, index, watcher, edges } = this.root;
    const { folder, names } = pending;
    if (!names && !pending.isWatched) watcher?.add(folder, pending.mayBeReplaced === true);
    pending.isWatched = true;
    const avoided = [...edges].filter((edge) => dirname(edge) === folder).map((edge) => basename(edge));
    pending.avoided = avoided;
    const isUndecided = !names && folder !== path && !index.isListed(folder);
    return { folder, names, avoided, isUndecided, digest: index.digests.get(folder) };
  }

  private take(pending: PendingFolder, listing: Listing): void {
    const { path, index } = this.root;
    const { folder, names } = pending;
    const row = index.get(folder);
    const holdsRoot = folder === dirname(path);
    if (!holdsRoot && row?.kind !== 'folder') return;

    if ('isGone' in listing) return this.remove(folder, pending);
    if ('notKept' in listing) return this.leaveOut(folder, listing.notKept);
    if ('isUnchanged' in listing) {
      for (const [name, version] of index.namesIn(folder)) {
        if (version.kind === 'folder') this.update(child(folder, name), version, pending, false);
      }
      return;
    }

    pending.changedAt = listing.changedAt;
    const isFirst = holdsRoot ? pending.isNew !== true : row?.notKept !== undefined && !pending.isNew;
    if (row?.notKept && index.names + listing.entries.length > MAX_NAMES) {
      return this.leaveOut(folder, { reason: 'too-many' });
    }
    if (row?.notKept) index.set(folder, { ...row, notKept: undefined });
    const listed = new Set(listing.entries.map(([name]) => name));
    const isMissing = (name: string): boolean => !listed.has(name) && !pending.avoided?.includes(name);
    const missing = names ? [] : [...index.namesIn(folder).keys()].filter(isMissing);
    for (const name of missing) this.remove(child(folder, name), pending);
    for (const [name, version] of listing.entries) this.update(child(folder, name), version, pending, isFirst);
    if (listing.digest) index.digests.set(folder, listing.digest);
  }

  /** A folder that was listed before keeps its names, since they may well still be there. */
  private leaveOut(folder: string, notKept: NotKept): void {
    const { index, watcher } = this.root;
    const row = index.get(folder);
    this.leftOut.set(folder, notKept);
    if (!row?.notKept) return;
    if (row.notKept.reason !== notKept.reason) index.set(folder, { ...row, notKept });
    watcher?.remove(folder);
  }

  private update(path: string, now: Version | undefined, pending: PendingFolder, isFirst: boolean): void {
    const { index, unread } = this.root;
    if (!now || (index.get(path)?.kind ?? now.kind) !== now.kind) this.remove(path, pending);
    if (!now) return;
    const old = index.get(path);
    const isDiscovery = isFirst && !old && !this.root.earlier.has(path);
    if (now.kind === 'folder') return this.updateFolder(path, now, pending, isDiscovery);
    if (hasSameStamp(old, now) && !needsReadingAgain(old)) return;

    if (!isDiscovery) this.remember(path);
    index.set(path, now.kind === 'file' && !now.notKept ? without(now, unread) : now);
    if (now.kind !== 'file') return;
    if (isDiscovery) this.discovered.push(path);
    else this.changed.add(path);
  }

  private updateFolder(path: string, now: Version, pending: PendingFolder, isDiscovery: boolean): void {
    const { index } = this.root;
    const old = index.get(path);
    if (!isDiscovery && (old?.mode !== now.mode || old.inode !== now.inode)) this.remember(path);
    const isUnfollowed = path !== this.root.path && hasUnfollowedName(path);
    const isSame = hasSameStamp(old, now);
    const notKept: NotKept | undefined = old ? old.notKept : { reason: isUnfollowed ? 'not-followed' : 'not-yet' };
    if (!isSame) index.set(path, { ...now, notKept });
    if (isUnfollowed || (notKept?.reason === 'not-followed' && (isSame || pending.names))) return;
    if (notKept?.reason === 'too-many' && isSame) return;

    const mayBeReplaced = pending.mayBeReplaced === true || old?.inode !== now.inode;
    if (pending.isDeep || mayBeReplaced || notKept?.reason === 'not-yet' || (notKept && !isSame)) {
      this.queue.push({ folder: path, isDeep: true, isNew: !old && !isDiscovery, mayBeReplaced });
    }
  }

  private remove(top: string, { folder, changedAt = Date.now() }: PendingFolder): void {
    const { index, watcher } = this.root;
    for (const [path, { kind }] of [...index.tree(top)]) {
      this.remember(path);
      index.set(path, undefined);
      this.changed.delete(path);
      this.removedAt.set(path, changedAt);
      if (kind === 'folder') watcher?.remove(path);
    }
    // The folder went while it was being listed, and something else may have come in its place.
    if (top === folder) this.addFolder(dirname(top), [basename(top)]);
  }

  private remember(path: string): void {
    const { index, earlier } = this.root;
    if (!earlier.has(path)) earlier.set(path, index.get(path));
  }
}
