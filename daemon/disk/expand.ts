import { dirname, resolve } from 'node:path/posix';
import { EMPTY, isFixed, UNKNOWN } from '../common/unknown.js';
import { hasWildcard, matchesWildcard } from '../common/wildcard.js';
import type { Allowance, Disk } from './disk.js';
import { child, MAX_PATH } from './paths.js';

/** Character classes, extended globs and escapes, which `matchesWildcard` would take for something narrower. */
const UNREAD_PATTERN = /\[[:=.]|[(\\]/;
const EXTENDED_GLOB = /[!@+]\(|^\^/;

/** What a path with globs can name. It errs towards more, since a shell's options are not known. */
export interface Expansion {
  /** The real path of the part before any glob. It need not exist. */
  base: string;
  isGlob: boolean;
  /** The real paths that exist. A final symlink is followed only before a trailing slash. */
  found: string[];
}

/** Undefined if the path is not known, or would take more than the allowance to search. */
export function expand(path: string, disk: Disk, allowance: Allowance): Expansion | undefined {
  // What `find` picks by age or size is not known, but it lies in the folder that is searched.
  const isPicked = [UNKNOWN, EMPTY].some((leaf) => path.endsWith(`/**/${leaf}`));
  const pattern = isPicked ? `${dirname(path)}/*` : path;
  if (!pattern.startsWith('/') || pattern.length > MAX_PATH || !isFixed(pattern)) return undefined;
  const names = pattern.split('/');
  if (names.some((name) => EXTENDED_GLOB.test(name) || (hasWildcard(name) && UNREAD_PATTERN.test(name)))) {
    return undefined;
  }
  const globAt = names.findIndex(hasWildcard);
  if (globAt < 0) {
    const base = disk.real(pattern, false);
    return { base, isGlob: false, found: disk.entry(base).kind === 'missing' ? [] : [base] };
  }
  const rest = names.slice(globAt);
  if (rest.includes('..')) return undefined;
  const base = disk.real(names.slice(0, globAt).join('/') || '/');
  const found = new Search(disk, allowance).from(base, rest);
  return found && { base, isGlob: true, found };
}

/** The other paths that the found names become when they are split at blanks: `app copy/a` is `app` and `copy/a`. */
export function piecesOf({ base, found }: Expansion, cwd: string): string[] {
  return found.flatMap((path) => {
    const [first = '', ...others] = path.slice(base.length).split(/\s/);
    return others.length ? [base + first, ...others.filter(Boolean).map((piece) => resolve(cwd, piece))] : [];
  });
}

class Search {
  private isWhole = true;

  constructor(
    private readonly disk: Disk,
    private readonly allowance: Allowance,
  ) {}

  from(base: string, names: string[]): string[] | undefined {
    let paths = [base];
    for (const [at, name] of names.entries()) {
      const folders = paths.map((path) => this.disk.real(path)).filter((path) => this.disk.isFolder(path));
      if (name === '**') {
        // The last name is matched during the walk, which then lists each folder once.
        const leaf = names.length === at + 2 ? names[at + 1] : undefined;
        if (leaf) return this.whole(folders.flatMap((folder) => this.below(folder, leaf)));
        paths = folders.flatMap((folder) => [folder, ...this.below(folder, '*')]);
      } else {
        paths = name === '' || name === '.' ? folders : folders.flatMap((folder) => this.inside(folder, name));
      }
    }
    return this.whole(paths);
  }

  private whole(paths: string[]): string[] | undefined {
    return this.isWhole ? [...new Set(paths)] : undefined;
  }

  private inside(folder: string, pattern: string): string[] {
    const matching = this.listed(folder).filter(({ name }) => couldMatch(pattern, name));
    return matching.map(({ name }) => child(folder, name));
  }

  private below(start: string, pattern: string): string[] {
    const found: string[] = [];
    const folders = [start];
    for (const folder of folders) {
      for (const each of this.listed(folder)) {
        const path = child(folder, each.name);
        if (couldMatch(pattern, each.name)) found.push(path);
        if (each.isDirectory()) folders.push(path);
        // Without globstar a shell takes `**` for `*`, which passes through a link.
        const isLinkedFolder = each.isSymbolicLink() && dirname(path) === start && this.disk.isFolder(path);
        if (isLinkedFolder && pattern !== '*') found.push(...this.inside(this.disk.real(path), pattern));
      }
    }
    return found;
  }

  private listed(folder: string): NonNullable<ReturnType<Disk['list']>> {
    const names = this.isWhole ? this.disk.list(this.disk.entry(folder), this.allowance) : undefined;
    if (!names) this.isWhole = false;
    return names ?? [];
  }
}

/** A quoted name is literal, and `dotglob` or `nocaseglob` may be on. */
export function couldMatch(pattern: string, name: string): boolean {
  if (name === pattern || matchesWildcard(pattern, name)) return true;
  return hasWildcard(pattern) && matchesWildcard(pattern.toLowerCase(), name.toLowerCase());
}
