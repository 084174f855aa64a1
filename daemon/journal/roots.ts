import { rmSync } from 'node:fs';
import { dirname } from 'node:path/posix';
import { digestOf } from '../common/digest.js';
import { isWithin, upFrom } from '../disk/paths.js';
import { hasNameOfOutput } from './build-output.js';
import { MEGABYTE } from './store-writer.js';
import type { CallPlan } from './plan.js';
import { Root, type RootServices } from './root.js';
import { parsed, replaceFile, textOf } from './store-files.js';
import { hasUnfollowedName } from './unfollowed.js';

/** A row of roots.json. */
interface RootRow {
  path: string;
  /** When a call last used it, in Unix milliseconds. */
  usedAt: number;
  /** What its current versions take up. */
  bytes: number;
  /** The chat that made it outside every project. It is followed until that chat's next prompt. */
  madeBy?: string;
  /** The bounds that the root is past, and that the person has already been told about. */
  told?: string[];
}

const MAX_ROOTS = 200;
/** The most that is held in memory, beside what a call is using. */
const LOADED = { names: 120_000, ms: 3600_000 };
/** Bytes and times are written down when they are off by more than this. */
const SLACK = { bytes: MEGABYTE, ms: 60_000 };

const mayBeUnfollowed = (folder: string): boolean => hasUnfollowedName(folder) || hasNameOfOutput(folder);

/** The paths that are followed, the least used first. No file belongs to two: a root leaves out those inside it. */
export class Roots {
  private loaded?: Map<string, { root: Root; row: RootRow }>;
  private isSaved = true;
  private readonly file: string;
  private readonly around: RootServices;

  constructor(
    given: Omit<RootServices, 'roomFor' | 'edgesOf'>,
    /** The journal's own folder and scar's other files, which are never followed. */
    private readonly excluded: string[],
    private readonly isInUse: (path: string) => boolean,
  ) {
    this.file = `${given.writer.store}/roots.json`;
    this.around = {
      ...given,
      roomFor: (root, wanted) => this.roomFor(root, wanted),
      edgesOf: (root) => this.edgesOf(root),
    };
  }

  all(): Root[] {
    return [...this.entries.values()].map(({ root }) => root);
  }

  rowOf({ path }: Root): RootRow | undefined {
    return this.entries.get(path)?.row;
  }

  /** The innermost root that holds a path. */
  holding(path: string): Root | undefined {
    const top = upFrom(path).find((folder) => this.entries.has(folder));
    return top === undefined ? undefined : this.entries.get(top)?.root;
  }

  /** Whether a look would see a change at a path. */
  follows(path: string): boolean {
    return !this.isExcluded(path) && (this.holding(path)?.follows(path) ?? false);
  }

  isExcluded(path: string): boolean {
    return this.excluded.some((folder) => isWithin(path, folder));
  }

  /** The roots at these paths and all those inside them, which are followed from now on. */
  use(paths: string[]): Root[] {
    const wanted = paths.filter((path) => path !== '/' && !this.isExcluded(path));
    const isFollowedIn = (point: string, path: string): boolean =>
      isWithin(point, path) && !upFrom(point).some((each) => each.length > path.length && hasUnfollowedName(each));
    // A disk that may not answer gets a root of its own, so that the rest does not wait for it.
    const remote = this.remotePoints().filter((point) => wanted.some((path) => isFollowedIn(point, path)));
    for (const path of [...wanted, ...remote]) if (!this.entries.has(path)) this.add(path);

    const used = [...this.entries].filter(([path]) => wanted.some((each) => isWithin(path, each)));
    for (const [path, entry] of used) {
      if (wanted.includes(path) && entry.row.madeBy) this.change(entry.root, { madeBy: undefined });
      if (Math.abs(Date.now() - entry.row.usedAt) > SLACK.ms) this.change(entry.root, { usedAt: Date.now() });
    }
    const last = [...this.entries.keys()].slice(-used.length);
    if (used.some(([path]) => !last.includes(path))) this.isSaved = false;
    for (const [path, entry] of used) {
      this.entries.delete(path);
      this.entries.set(path, entry);
    }
    return used.map(({ 1: { root } }) => root);
  }

  /** The roots at or under some paths. */
  within(paths: string[]): Root[] {
    return this.all().filter((root) => paths.some((path) => isWithin(root.path, path)));
  }

  /** A call's own roots, those of the protected paths and of what its chat has made, and any that it names a path in. */
  usedBy({ origin, roots, guarded = [], named, targets }: CallPlan): Root[] {
    const isFollowedWith = (path: string): boolean =>
      roots.some(
        (root) =>
          isWithin(path, root) && !upFrom(path).some((each) => each.length > root.length && mayBeUnfollowed(each)),
      );
    const own = this.use([...roots, ...guarded.filter((path) => !isFollowedWith(path))]);
    const holders = [...named, ...targets].flatMap(({ path }) => this.holding(path) ?? []);
    return [...new Set([...own, ...this.madeBy(origin.chat), ...holders])];
  }

  /** Follows what a chat has made outside every root. All that is in it counts as new. */
  addMade(path: string, chat: string): Root {
    const root = this.add(path);
    root.isSeen = true;
    this.change(root, { madeBy: chat });
    return root;
  }

  madeBy(chat: string): Root[] {
    return this.all().filter((root) => this.rowOf(root)?.madeBy === chat);
  }

  change(root: Root, fields: Partial<RootRow>): void {
    Object.assign(this.rowOf(root) ?? {}, fields);
    this.isSaved = false;
  }

  drop(root: Root): void {
    root.close();
    this.entries.delete(root.path);
    this.isSaved = false;
    rmSync(root.file, { force: true });
    // Otherwise the enclosing root would report all the files there as new.
    this.holding(root.path)?.takeBack(root.path);
  }

  /** Drops the roots that have had no call for some days, and frees the memory of the least used. */
  trim(days: number): void {
    const idle = this.all().filter((root) => !root.isBusy && !this.isInUse(root.path));
    let names = this.all().reduce((sum, { index }) => sum + (index?.names ?? 0), 0);
    for (const root of idle) {
      const age = Date.now() - (this.rowOf(root)?.usedAt ?? 0);
      const isCrowded = names > LOADED.names && root !== idle.at(-1);
      if (age > days * 86_400_000 || this.entries.size > MAX_ROOTS) this.drop(root);
      else if (root.index?.isSaved && (age > LOADED.ms || isCrowded)) {
        names -= root.index.names;
        this.change(root, { bytes: root.index.bytes });
        root.unload();
      }
    }
  }

  /** Throws if the store cannot be written. */
  save(root?: Root): void {
    const bytes = root?.index?.bytes;
    if (root && bytes !== undefined && Math.abs(bytes - (this.rowOf(root)?.bytes ?? 0)) > SLACK.bytes) {
      this.change(root, { bytes });
    }
    if (!this.isSaved) replaceFile(this.file, JSON.stringify([...this.entries.values()].map(({ row }) => row)));
    this.isSaved = true;
    root?.index?.save();
  }

  close(): void {
    for (const { root } of this.loaded?.values() ?? []) root.close();
  }

  /** Drops the least used roots until the current versions are within their half of the store, less `wanted`. */
  roomFor(asker: Root | undefined, wanted: number): number {
    const bytesOf = (root: Root): number => root.index?.bytes ?? this.rowOf(root)?.bytes ?? 0;
    const half = (this.around.writer.settings.undo_limits.total_mb * MEGABYTE) / 2;
    let room = this.all().reduce((left, root) => left - bytesOf(root), half);
    for (const root of this.all()) {
      if (room >= wanted || root === asker) break;
      if (!bytesOf(root) || this.isInUse(root.path)) continue;
      room += bytesOf(root);
      this.drop(root);
    }
    return room;
  }

  private add(path: string): Root {
    const outer = this.holding(dirname(path));
    const root = this.rootAt(path);
    rmSync(root.file, { force: true });
    this.entries.set(path, { root, row: { path, usedAt: Date.now(), bytes: 0 } });
    this.isSaved = false;
    void outer?.giveUp(path);
    return root;
  }

  private rootAt(path: string): Root {
    return new Root(path, `${this.around.writer.store}/indexes/${digestOf(path)}.jsonl`, this.around);
  }

  private remotePoints(): string[] {
    return [...this.around.disks.mounts()].flatMap(([point, isLocal]) => (isLocal ? [] : point));
  }

  private edgesOf({ path }: Root): Set<string> {
    const all = [...this.entries.keys(), ...this.excluded, ...this.remotePoints()];
    return new Set(all.filter((each) => each !== path && isWithin(each, path)));
  }

  private get entries(): Map<string, { root: Root; row: RootRow }> {
    this.loaded ??= new Map(
      (parsed<RootRow[]>(textOf(this.file)) ?? []).map((row) => [row.path, { root: this.rootAt(row.path), row }]),
    );
    return this.loaded;
  }
}
