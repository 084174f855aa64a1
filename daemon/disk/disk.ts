import { dirname } from 'node:path/posix';
import { isKnown, UNKNOWN } from '../common/unknown.js';
import { hasWildcard, isExtendedGlob, matchesExtendedGlob, matchesWildcard } from '../common/wildcard.js';
import {
  canWriteIn,
  contentOf,
  listing,
  partOf,
  statBehind,
  statOf,
  targetIfLink,
  type Dirent,
  type Stats,
} from './look.js';
import { child, fold, hasTwoForms, MAX_PATH, oneForm } from './paths.js';

/** Where a path leads: a real place, and the segments past it that could not be resolved (`**`, UNKNOWN). */
export interface Spot {
  real: string;
  rest: string[];
}

/** One name on disk. A symlink is not followed. */
export interface Entry {
  path: string;
  /** `unchecked` is a name that could not be looked at, or stands for the rest of a walk that ran out of allowance. */
  kind: 'file' | 'folder' | 'link' | 'other' | 'missing' | 'unchecked';
  /** In Unix milliseconds. The last change of any kind, a rename too. No program can set it. */
  changed: number;
  /** The last change of its content, as programs may set it. */
  modified: number;
  device: number;
  size: number;
  /** How many names the file has. */
  links: number;
}

/** How many more names some work may look at. */
export interface Allowance {
  left: number;
}

/**
 * A folder's size in bytes grows by less than this for each name, so a huge folder is recognised without listing it.
 */
const MAX_BYTES_A_NAME = 64;
const FOLDER_BLOCK = 4096;
const MAX_LINKS = 40;
/** Enough for the longest script that is read. */
const MAX_TEXT_BYTES = 800_000;
const MAX_LOOKUPS = 20_000;

function blank(path: string, kind: Entry['kind']): Entry {
  return { path, kind, changed: 0, modified: 0, device: 0, size: 0, links: 0 };
}

function kindOf(stats: Stats): Entry['kind'] {
  if (stats.isFile()) return 'file';
  if (stats.isDirectory()) return 'folder';
  return stats.isSymbolicLink() ? 'link' : 'other';
}

/** Which names a glob matches. With `none`, a wildcard is a plain character. */
type Globs = 'none' | 'visible' | 'all';

/** Resolves paths as the kernel and the shell would, for the length of one call. It only reads. */
export class Disk {
  /** Symlinks on disk, and those that the call itself makes; null for anything else. */
  private readonly links = new Map<string, string | null>();
  private readonly folders = new Map<string, Spot | undefined>();
  private readonly names = new Map<string, string[]>();
  private lookups = 0;

  exists(path: string): boolean {
    return this.stat(path) !== undefined;
  }

  /** The stats of the name itself, and not of what a symlink points to. */
  stat(path: string): Stats | undefined {
    return statOf(path) ?? undefined;
  }

  /** Whether a path exists and reads as nothing, as /dev/null does. */
  isBlank(path: string): boolean {
    const stats = this.stat(path);
    return stats !== undefined && stats.size === 0 && !stats.isDirectory() && !stats.isFIFO();
  }

  children(folder: string): string[] {
    return (listing(folder) ?? []).map(({ name }) => child(folder, name));
  }

  isFolder(path: string): boolean {
    return statBehind(path)?.isDirectory() ?? false;
  }

  isWritable(path: string): boolean {
    return canWriteIn(path);
  }

  entry(path: string): Entry {
    const stats = statOf(path);
    if (!stats) return blank(path, stats === null ? 'missing' : 'unchecked');
    const { ctimeMs, mtimeMs, dev, size, nlink } = stats;
    return {
      path,
      kind: kindOf(stats),
      changed: ctimeMs,
      modified: mtimeMs,
      device: dev,
      size,
      links: nlink,
    };
  }

  /** Undefined if the folder cannot be listed, or holds more names than the allowance. */
  list({ path, kind, size }: Entry, allowance: Allowance): Dirent[] | undefined {
    if (kind !== 'folder' || allowance.left <= 0) return undefined;
    if (size > FOLDER_BLOCK + allowance.left * MAX_BYTES_A_NAME) return undefined;
    const names = listing(path);
    allowance.left -= names?.length ?? 0;
    return allowance.left < 0 ? undefined : names;
  }

  /**
   * A real path and all under it but what `skips` leaves out, shallowest first. What exceeds the allowance is one
   * `unchecked` entry.
   */
  *tree(path: string, allowance: Allowance, skips?: (path: string) => boolean): Generator<Entry> {
    const paths = [path];
    for (const next of paths) {
      if (skips?.(next)) continue;
      const entry = this.entry(next);
      // A listed name that is missing has just gone.
      yield entry.kind === 'missing' && next !== path ? blank(next, 'unchecked') : entry;
      if (entry.kind !== 'folder') continue;
      const names = this.list(entry, allowance);
      if (!names) yield blank(next, 'unchecked');
      for (const { name } of names ?? []) paths.push(child(next, name));
    }
  }

  /** Undefined unless it is a regular file within the size. */
  bytes(path: string, maxBytes: number): Buffer | undefined {
    const found = statBehind(path);
    return found?.isFile() && found.size <= maxBytes ? contentOf(path) : undefined;
  }

  /** Up to `length` bytes of a regular file, from `position` on. */
  part(path: string, position: number, length: number): Buffer {
    return (statBehind(path)?.isFile() ? partOf(path, position, length) : undefined) ?? Buffer.alloc(0);
  }

  text(path: string, maxBytes = MAX_TEXT_BYTES): string | undefined {
    return this.bytes(path, maxBytes)?.toString();
  }

  /** Whether a path is a file that is too large for `text` to load. */
  isLargeFile(path: string): boolean {
    const found = statBehind(path);
    return found !== undefined && found.isFile() && found.size > MAX_TEXT_BYTES;
  }

  addLink(path: string, target: string): void {
    this.links.set(path, target);
    this.folders.clear();
    this.names.clear();
  }

  /** The real path of a name that holds no glob. It need not exist. */
  real(path: string, followLast = true): string {
    if (path.length > MAX_PATH) return path;
    const cut = path.lastIndexOf('/') + 1;
    const folder = this.folderAt(path.slice(0, cut));
    const [spot] = folder?.rest.length === 0 ? this.walk(folder.real, [path.slice(cut)], followLast, 'none') : [folder];
    return spot?.real ?? path;
  }

  /** The real paths of a name and of what it links to, since a symlink can be removed or written through. */
  namesOf(path: string): string[] {
    const names = this.names.get(path) ?? [...new Set([this.real(path, false), this.real(path), path])];
    this.names.set(path, names);
    return names;
  }

  /** Every place that a path with globs names. A trailing slash follows a final symlink. */
  locate(path: string, followLast: boolean, matchesHidden = false): Spot[] {
    return path.startsWith('/') && path.length <= MAX_PATH
      ? this.walk('/', path.split('/'), followLast, matchesHidden ? 'all' : 'visible')
      : [{ real: '/', rest: [UNKNOWN] }];
  }

  private folderAt(path: string): Spot | undefined {
    if (!this.folders.has(path)) this.folders.set(path, this.walk('/', path.split('/'), true, 'none')[0]);
    return this.folders.get(path);
  }

  private walk(start: string, segments: string[], followLast: boolean, globs: Globs, links = { followed: 0 }): Spot[] {
    let real = start;
    for (let at = 0; at < segments.length; at++) {
      const name = segments[at];
      if (!name || name === '.') continue;
      if (globs !== 'none' && (name === '**' || !isKnown(name))) return [{ real, rest: segments.slice(at) }];
      if (globs !== 'none' && (hasWildcard(name) || (isExtendedGlob(name) && !this.exists(child(real, name))))) {
        if (this.lookups > MAX_LOOKUPS) return [{ real, rest: ['**', ...segments.slice(at)] }];
        const spots = this.throughMatches(real, name, segments.slice(at + 1), followLast, globs);
        if (spots.length) return spots;
      }
      const next = name === '..' ? dirname(real) : child(real, this.storedForm(real, name));
      const target = (followLast || at + 1 < segments.length) && links.followed < MAX_LINKS ? this.linkAt(next) : null;
      if (target !== null) links.followed++;
      const from = target?.startsWith('/') ? '/' : real;
      real = (target && this.walk(from, target.split('/'), true, 'none', links)[0]?.real) || next;
      if (real.length > MAX_PATH) return [{ real: '/', rest: [UNKNOWN] }];
    }
    return [{ real, rest: [] }];
  }

  private throughMatches(folder: string, pattern: string, rest: string[], followLast: boolean, globs: Globs): Spot[] {
    const follow = followLast || rest.length > 0;
    const found = this.matches(folder, pattern, globs).flatMap((match) => this.walk(folder, [match], follow, 'none'));
    return found.flatMap((spot) => this.walk(spot.real, rest, followLast, globs));
  }

  private matches(folder: string, pattern: string, globs: Globs): string[] {
    const names = (listing(folder) ?? []).map(({ name }) => name);
    this.lookups += names.length + 1;
    const fits = isExtendedGlob(pattern) ? matchesExtendedGlob : matchesWildcard;
    const takesHidden = globs === 'all' || pattern.startsWith('.');
    // Quotes are gone by now, so `[id]` may also be meant as it is written.
    return names.filter(
      (name) => name === pattern || ((takesHidden || !name.startsWith('.')) && fits(oneForm(pattern), oneForm(name))),
    );
  }

  /** The spelling that a folder lists for a name, where the disk accepts two Unicode forms of it. */
  private storedForm(folder: string, name: string): string {
    const names = hasTwoForms(name) ? (listing(folder) ?? []) : [];
    this.lookups += names.length;
    return names.find((each) => fold(each.name) === fold(name))?.name ?? name;
  }

  private linkAt(path: string): string | null {
    let target = this.links.get(path);
    if (target === undefined) {
      this.lookups++;
      target = targetIfLink(path);
      this.links.set(path, target);
    }
    return target;
  }
}
