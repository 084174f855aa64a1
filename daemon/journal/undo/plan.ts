import { basename, dirname } from 'node:path/posix';
import type { NotKept, Version } from '../../../proto/journal.js';
import { linkTarget, listing, statOf } from '../../disk/look.js';
import { child, isWithin, upFrom } from '../../disk/paths.js';
import { supervisor } from '../../disk/supervisor.js';
import { chunksOf, Contents, hashOf } from '../contents.js';
import { filesOfDatabase } from '../database.js';
import { withFile } from '../read.js';
import { hasSameContent, hasSameStamp, versionOf } from '../version.js';
import { isUndoTemporary, type Wanted } from './wanted.js';

// What an undo would do at each path, as the disk is now. Nothing is written here.

/** Reading a database or a repository rewrites these, so they show no newer work. */
const WRITTEN_BY_READERS = /-shm$|\/\.git\/(index|FETCH_HEAD)$/;
/** Setting a time rounds it. */
const SAME_TIME_MS = 0.01;
/** A larger folder that has taken a file's place is for the person to move. */
const MAX_NAMES_IN_THE_WAY = 5000;

/** In the units of a `Budget`. */
export const WORK_A_BYTE = 0.1;
export const WORK_A_FILE = 5000;

export type Obstacle =
  | { reason: 'changed' | 'not-a-file' | 'unit-incomplete' | 'not-saved' }
  | { reason: 'not-a-folder'; folder: string }
  | { reason: 'unreadable' }
  | { reason: 'unwritable'; cause: string };

export interface Write {
  path: string;
  /** Absent if what is there is only to be taken away. */
  version?: Version;
  /** What is there now, which must be in the store first. */
  replaces?: Version;
  /** What is replaced is newer work, and not what the call left. */
  isForced?: boolean;
  /** The bytes are in place, and only the mode is not. */
  isModeOnly?: boolean;
  unit?: string;
}

export interface UndoPlan {
  /** A folder comes before what it holds. */
  writes: Write[];
  left: { path: string; obstacle: Obstacle }[];
  neverHad: { path: string; version: Version; why: NotKept }[];
  /** What the calls made, which stays. */
  made: string[];
  /** Folders that the writes need, and of which these steps know nothing. */
  missingFolders: string[];
}

export interface PlanOrder {
  store: string;
  wanted: Wanted[];
  force: boolean;
  /** When the last of the calls ended, in Unix milliseconds. */
  endedAt: number;
}

/**
 * What blocks the way to a path. The journal's paths are real, so any link on the way has appeared since.
 * `becomeFolders` are about to be replaced by folders.
 */
export function obstacleAbove(path: string, becomeFolders = new Set<string>()): Obstacle | undefined {
  for (const folder of upFrom(dirname(path)).reverse()) {
    const stats = becomeFolders.has(folder) ? null : statOf(folder);
    if (stats === null) return undefined;
    if (!stats) return { reason: 'unreadable' };
    if (!stats.isDirectory()) return { reason: 'not-a-folder', folder };
  }
  return undefined;
}

function hashOnDisk(path: string, size: number): string | undefined {
  supervisor?.beforeLook(path, true);
  supervisor?.beforeWork?.(size * WORK_A_BYTE);
  try {
    return withFile(path, (file) => hashOf(chunksOf(file, size)));
  } catch {
    return undefined;
  } finally {
    supervisor?.afterLook?.();
  }
}

/** A file is read only if it could be one of the known versions. */
export function withContent(path: string, now: Version, known: (Version | undefined)[]): Version {
  if (now.kind === 'link') return { ...now, target: linkTarget(path) };
  const unchanged = known.find((each) => hasSameStamp(each, now) && !each?.isYoung);
  if (now.kind === 'folder' || unchanged) return { ...now, hash: unchanged?.hash };
  const couldMatch = known.some((each) => each?.hash && each.size === now.size);
  return couldMatch ? { ...now, hash: hashOnDisk(path, now.size) } : now;
}

/** A copy of version 0.3.0 knows only the size and time of what its call left. */
function isAsLeft(left: Version | undefined, now: Version): boolean {
  if (left?.inode === 0) return left.size === now.size && Math.abs(left.mtime - now.mtime) < SAME_TIME_MS;
  return hasSameContent(left, now);
}

/**
 * The files of a `.git` that an undo may replace. Objects are left out, since each has a unique name and is never in
 * the way.
 */
function filesInGitFolder(folder: string): string[] {
  return (listing(folder) ?? []).flatMap((entry) => {
    if (entry.isDirectory()) return entry.name === 'objects' ? [] : filesInGitFolder(child(folder, entry.name));
    return isUndoTemporary(entry.name) ? [] : child(folder, entry.name);
  });
}

/** All that is under a folder, with each folder before what it holds. Undefined if it could not all be stored. */
function versionsUnder(top: string): Map<string, Version> | undefined {
  const found = new Map<string, Version>();
  const folders = [top];
  for (const folder of folders) {
    const entries = listing(folder);
    if (!entries || found.size + entries.length > MAX_NAMES_IN_THE_WAY) return undefined;
    for (const path of entries.map(({ name }) => child(folder, name))) {
      const stats = statOf(path);
      const version = stats && versionOf(stats);
      if (!version) return undefined;
      found.set(path, version);
      if (version.kind === 'folder') folders.push(path);
    }
  }
  return found;
}

/**
 * Whether a write only restores a file that readers rewrite anyway. Skipping it avoids disturbing a program that has
 * the file open.
 */
function isOnlyForReaders({ path, version, replaces, unit }: Write): boolean {
  if (path.endsWith('-shm') || (WRITTEN_BY_READERS.test(path) && replaces)) return true;
  return path === `${unit}-wal` && !version?.size && !replaces?.size;
}

class Planner {
  readonly plan: UndoPlan = { writes: [], left: [], neverHad: [], made: [], missingFolders: [] };
  private readonly becomeFolders = new Set<string>();
  /** The folders that make way for a file, with all that they hold. */
  private readonly becomeFiles = new Set<string>();
  private readonly contents: Contents;

  constructor(private readonly order: PlanOrder) {
    this.contents = new Contents(order.store);
  }

  add(wanted: Wanted): void {
    const { path, before } = wanted;
    if (upFrom(dirname(path)).some((each) => this.becomeFiles.has(each))) return;
    const obstacle = obstacleAbove(path, this.becomeFolders);
    const isFree = obstacle !== undefined || upFrom(dirname(path)).some((each) => this.becomeFolders.has(each));
    const stats = isFree ? null : statOf(path);
    const found = stats ? versionOf(stats) : undefined;
    if (!before) {
      if (found) this.addMade(wanted, found);
    } else if (obstacle) this.plan.left.push({ path, obstacle });
    else if (stats === undefined) this.plan.left.push({ path, obstacle: { reason: 'unreadable' } });
    else if (stats && !found) this.plan.left.push({ path, obstacle: { reason: 'not-a-file' } });
    else this.addEarlier(wanted, before, found && withContent(path, found, [before, ...wanted.left]));
  }

  /** The files of a unit go back together, and the others that are part of it now make way. */
  addUnit(unit: string, members: Wanted[]): void {
    const { writes, left, neverHad } = this.plan;
    const counts = { writes: writes.length, left: left.length, neverHad: neverHad.length };
    const known = new Set(members.map(({ path }) => path));
    const present = basename(unit) === '.git' ? filesInGitFolder(unit) : filesOfDatabase(unit);
    const others = present.filter((path) => !known.has(path)).map((path) => ({ path, left: [], unit }));
    // A database that the call has made is left whole.
    const isMade = !members.some(({ before }) => before);
    for (const wanted of isMade ? members.map((each) => ({ ...each, unit: undefined })) : [...members, ...others])
      this.add(wanted);

    const own = writes.slice(counts.writes);
    const isIncomplete = neverHad.length > counts.neverHad && own.some(({ replaces }) => replaces);
    const obstacle = left[counts.left]?.obstacle ?? (isIncomplete ? { reason: 'unit-incomplete' as const } : undefined);
    if (obstacle || own.every(isOnlyForReaders)) writes.length = counts.writes;
    if (obstacle) left.splice(counts.left, Infinity, { path: unit, obstacle });
  }

  private addMade(wanted: Wanted, found: Version): void {
    const { path, left, unit } = wanted;
    if (found.kind === 'folder') return;
    if (!unit) {
      this.plan.made.push(path);
      return;
    }
    const now = withContent(path, found, left);
    const isCalls = left.length ? left.some((each) => isAsLeft(each, now)) : now.ctime <= this.order.endedAt;
    this.replace(wanted, now, isCalls || now.size === 0);
  }

  private addEarlier(wanted: Wanted, before: Version, now: Version | undefined): void {
    const { path, left, unit } = wanted;
    const why = before.notKept ?? (this.isMissing(before) ? { reason: 'evicted' as const } : undefined);
    if (now && hasSameContent(before, now)) {
      const hasCallSetMode = left.some((each) => each?.kind === before.kind && each.mode !== before.mode);
      const wantsMode = hasCallSetMode || (this.order.force && now.kind === 'file');
      if (now.mode === before.mode || now.kind === 'link' || !wantsMode) return;
      if (this.order.force || left.some((each) => each?.mode === now.mode))
        this.plan.writes.push({ path, version: before, isModeOnly: true, unit });
      else this.plan.left.push({ path, obstacle: { reason: 'changed' } });
    } else if (why) this.plan.neverHad.push({ path, version: before, why });
    else if (now?.kind === 'folder') this.replaceFolder(wanted, now);
    else if (now)
      this.replace(
        wanted,
        now,
        left.some((each) => isAsLeft(each, now)),
      );
    else this.write({ path, version: before, unit });
  }

  private replace({ path, before, unit }: Wanted, now: Version, isCalls: boolean): void {
    const isForced = !isCalls && !(unit && WRITTEN_BY_READERS.test(path));
    if (isForced && !this.order.force) this.plan.left.push({ path, obstacle: { reason: 'changed' } });
    else this.write({ path, version: before, replaces: now, isForced, unit });
  }

  /** A folder has taken the place of a file or link. It moves into the store as one unit. */
  private replaceFolder({ path, before, left, unit = path }: Wanted, folder: Version): void {
    const inside = versionsUnder(path);
    if (!inside) return void this.plan.left.push({ path, obstacle: { reason: 'not-a-file' } });
    const under = this.order.wanted.filter((each) => isWithin(each.path, path));
    const leftAt = new Map(under.map((each) => [each.path, each.left]));
    const removals = [...inside].map(([each, found]): Write => {
      const states = leftAt.get(each) ?? [];
      const now = withContent(each, found, states);
      return { path: each, replaces: now, isForced: !states.some((state) => isAsLeft(state, now)), unit };
    });
    const isCalls = left.some((state) => state?.kind === 'folder') && !removals.some(({ isForced }) => isForced);
    if (!isCalls && !this.order.force) return void this.plan.left.push({ path, obstacle: { reason: 'changed' } });
    this.plan.writes.push({ path, version: before, replaces: folder, unit }, ...removals);
    this.becomeFiles.add(path);
  }

  private write(write: Write): void {
    this.plan.writes.push(write);
    if (write.version?.kind === 'folder') this.becomeFolders.add(write.path);
  }

  private isMissing({ kind, hash, size }: Version): boolean {
    return kind === 'file' && !(hash && this.contents.has(hash, size));
  }
}

export function planUndo(order: PlanOrder): UndoPlan {
  supervisor?.beforeWork?.(order.wanted.length * WORK_A_FILE);
  const planner = new Planner(order);
  const wanted = order.wanted.toSorted((a, b) => a.path.length - b.path.length);
  const units = new Map<string, Wanted[]>();
  for (const each of wanted) {
    if (!each.unit) planner.add(each);
    else if (!units.get(each.unit)?.push(each)) units.set(each.unit, [each]);
  }
  for (const [unit, members] of units) planner.addUnit(unit, members);

  const { plan } = planner;
  const written = new Set(plan.writes.map(({ path }) => path));
  const folders = new Set([...new Set(plan.writes.map(({ path }) => dirname(path)))].flatMap(upFrom));
  return { ...plan, missingFolders: [...folders].filter((folder) => !written.has(folder) && statOf(folder) === null) };
}
