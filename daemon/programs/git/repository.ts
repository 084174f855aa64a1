import { basename, dirname, relative, resolve } from 'node:path/posix';
import { lazily } from '../../common/memo.js';
import { isKnown } from '../../common/unknown.js';
import type { Disk, Entry } from '../../disk/disk.js';
import { child, upFrom } from '../../disk/paths.js';
import { IgnoreRules } from './ignore-rules.js';
import { readIndex, type IndexEntry } from './index-file.js';

// Repositories are read from the disk. git itself is never run, since it runs what a repository configures.

const MAX_REFS_BYTES = 32_000_000;

export class Repository {
  /** Holds this working tree's index and HEAD. */
  readonly gitFolder: string;
  /** Holds the refs, which the linked worktrees share. */
  readonly commonFolder: string;
  private readonly index = lazily(() => readIndex(this.gitFolder, this.hashBytes, this.disk));
  private readonly indexWrittenAt = lazily(() => this.disk.entry(`${this.gitFolder}/index`).modified);
  private readonly headMovedAt = lazily(() => this.disk.entry(`${this.gitFolder}/logs/HEAD`).modified);

  private constructor(
    /** The real path of the working tree. */
    readonly top: string,
    private readonly disk: Disk,
  ) {
    // In a linked worktree or a submodule, `.git` is a file that names the folder.
    const named = disk.text(`${top}/.git`)?.replace('gitdir:', '').trim() ?? '.git';
    this.gitFolder = disk.real(resolve(top, named));
    this.commonFolder = disk.real(resolve(this.gitFolder, disk.text(`${this.gitFolder}/commondir`)?.trim() ?? '.'));
  }

  /** The one that a path lies in. */
  static around(path: string, disk: Disk): Repository | undefined {
    if (!isKnown(path) || !path.startsWith('/')) return undefined;
    const top = upFrom(disk.real(path)).find((folder) => disk.exists(child(folder, '.git')));
    return top === undefined ? undefined : new Repository(top, disk);
  }

  /** The main working tree's folder, which the linked ones share. */
  get project(): string {
    return basename(this.commonFolder) === '.git' ? dirname(this.commonFolder) : this.commonFolder;
  }

  get currentBranch(): string | undefined {
    return /^ref: refs\/heads\/(.+)/.exec(this.disk.text(`${this.gitFolder}/HEAD`) ?? '')?.[1];
  }

  hasBranch(name: string): boolean {
    const { disk, commonFolder } = this;
    if (disk.stat(`${commonFolder}/refs/heads/${name}`)?.isFile()) return true;
    return disk.text(`${commonFolder}/packed-refs`, MAX_REFS_BYTES)?.includes(` refs/heads/${name}\n`) ?? false;
  }

  /** The tracked files, by their path from the top. None if the index cannot be read. */
  get tracked(): Map<string, IndexEntry> {
    return this.index().files;
  }

  /** Whether a file is tracked, and may hold what its index entry does not. */
  isModified({ path, size, modified }: Entry): boolean {
    const entry = this.tracked.get(relative(this.top, path));
    // A file that was written as the index was may have changed again within the same tick.
    const isRacy = modified >= this.indexWrittenAt();
    return entry !== undefined && (entry.size !== size % 2 ** 32 || Math.abs(entry.modified - modified) >= 1 || isRacy);
  }

  /** Whether the last commit surely holds a file as it is. Commits are not read, so a file beside a staged one is in doubt. */
  isCommitted(entry: Entry): boolean {
    const name = relative(this.top, entry.path);
    const isSettled = this.index().settledFolders.has(dirname(name)) && entry.modified <= this.headMovedAt();
    return isSettled && this.tracked.has(name) && !this.isModified(entry);
  }

  /** `usesFiles` is false when only the command's own patterns count. */
  ignoreRules(patterns: string[] = [], usesFiles = true): IgnoreRules {
    const textOf = (path: string): string | undefined => (usesFiles ? this.disk.text(path) : undefined);
    return new IgnoreRules(this.top, `${this.commonFolder}/info/exclude`, patterns, textOf);
  }

  private get hashBytes(): number {
    return /objectformat *= *sha256/i.test(this.disk.text(`${this.commonFolder}/config`) ?? '') ? 32 : 20;
  }
}
