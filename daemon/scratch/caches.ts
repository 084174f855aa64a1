import { basename, dirname } from 'node:path/posix';
import type { Allowance, Disk, Entry } from '../disk/disk.js';
import { child, isWithin, upFrom } from '../disk/paths.js';
import { isBuildOutput, outputsBeside } from '../journal/build-output.js';
import type { Made } from '../journal/made.js';
import { isSince } from '../journal/mark-scratch.js';
import { hasCacheTag, TAG } from '../journal/unfollowed.js';

export const MANIFEST = 'package.json';
export const PACKAGES = 'node_modules';
export const BYTECODE = '__pycache__';

/** A proven cache may be any size, so only its top is searched for files that do not belong there. */
const SEARCHED_NAMES = 3000;

/** The package managers write one of these as the last step of an install. */
const INSTALL_MARKERS = ['.package-lock.json', '.modules.yaml', '.yarn-integrity', '.yarn-state.yml'];

/** The folders that a new file could make look like caches. */
export function foldersProvenBy(file: string): string[] {
  if (basename(file) === TAG) return [dirname(file)];
  return [...(basename(file) === MANIFEST ? [child(dirname(file), PACKAGES)] : []), ...outputsBeside(file)];
}

/** Finds the folders that prove to be caches or build output, for the length of one call. */
export class Caches {
  private readonly proofs = new Map<string, boolean>();

  constructor(
    /** Real paths. A cache counts only below one of them. */
    private readonly workingFolders: string[],
    private readonly removals: Made['removals'],
    private readonly disk: Disk,
    private readonly allowance: Allowance,
  ) {}

  /** The cache that a real path is, or lies in. */
  around(path: string): string | undefined {
    const isBelow = (folder: string): boolean =>
      this.workingFolders.some((working) => isWithin(dirname(folder), working));
    // A project that lies inside a cache, as some tools' checkouts do, is still a project.
    const holdsWork = (folder: string): boolean => this.workingFolders.some((working) => isWithin(working, folder));
    return upFrom(path).find((folder) => isBelow(folder) && !holdsWork(folder) && this.isProven(folder));
  }

  private isTagged(folder: string): boolean {
    return this.disk.entry(child(folder, TAG)).kind === 'file' && hasCacheTag(folder, this.disk);
  }

  /** When packages were last installed in a cache, in Unix milliseconds. Undefined if it holds none. */
  installedAt(cache: string): number | undefined {
    return this.lastInstall(cache)?.modified;
  }

  isProven(folder: string): boolean {
    const proven = this.proofs.get(folder) ?? this.prove(this.disk.entry(folder));
    this.proofs.set(folder, proven);
    return proven;
  }

  private prove(folder: Entry): boolean {
    const { path, kind, device } = folder;
    if (kind !== 'folder') return false;
    const isPackages = basename(path) === PACKAGES && this.disk.entry(child(dirname(path), MANIFEST)).kind === 'file';
    const isBytecode = basename(path) === BYTECODE && this.holdsOnlyBytecode(folder);
    if (!isPackages && !isBytecode && !this.isTagged(path) && !isBuildOutput(path, this.disk)) return false;
    if (device !== this.disk.entry(dirname(path)).device) return false;
    return !this.holdsStray(folder, isBytecode) && !this.holdsMovedIn(folder);
  }

  private holdsOnlyBytecode(folder: Entry): boolean {
    const names = this.disk.list(folder, this.allowance);
    return names?.every((each) => each.isFile() && /\.py[co]$/.test(each.name)) ?? false;
  }

  /**
   * Whether a cache holds something that may be the person's: a repository, another disk, or a file that arrived while
   * an unread program of the chat's removed one of theirs.
   */
  private holdsStray(folder: Entry, isBytecode: boolean): boolean {
    const { from = Infinity, to = 0 } = (isBytecode ? undefined : this.removals) ?? {};
    for (const entry of this.disk.tree(folder.path, { left: SEARCHED_NAMES })) {
      if (--this.allowance.left < 0) return true;
      if (entry.kind === 'unchecked') continue;
      if (basename(entry.path) === '.git' && (entry.kind === 'folder' || entry.size > 0)) return true;
      if (entry.kind === 'folder' && entry.device !== folder.device) return true;
      if (isSince(entry.changed, from) && entry.changed <= to) return true;
    }
    return false;
  }

  /** Whether something older than a cache's install or tag has since been moved to its top. A move renews only `changed`. */
  private holdsMovedIn(folder: Entry): boolean {
    const made = this.lastInstall(folder.path) ?? this.disk.entry(child(folder.path, TAG));
    const isMovedIn = ({ modified, changed }: Entry): boolean =>
      modified < made.modified && made.changed < changed && isSince(folder.modified, changed);
    const names = made.kind === 'file' ? this.disk.list(folder, { left: SEARCHED_NAMES }) : undefined;
    return names?.some(({ name }) => isMovedIn(this.disk.entry(child(folder.path, name)))) ?? false;
  }

  private lastInstall(cache: string): Entry | undefined {
    const records = ['lib/python*/site-packages/*.dist-info/RECORD', ...INSTALL_MARKERS]
      .flatMap((pattern) => this.disk.locate(child(cache, pattern), false))
      .map(({ real }) => this.disk.entry(real));
    return records.filter(({ modified }) => modified).sort((a, b) => b.modified - a.modified)[0];
  }
}
