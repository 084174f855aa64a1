import { resolve } from 'node:path/posix';
import { isKnown } from '../../common/unknown.js';
import { child, upFrom, type Disk } from '../../disk/disk.js';
import { IgnoreRules } from './ignore-rules.js';
import { readIndex, type IndexEntry } from './index-file.js';

// Repositories are read from the disk. git itself is never run, since it runs what a repository configures.

const MAX_REFS_BYTES = 32_000_000;

export class Repository {
  /** Holds this working tree's index and HEAD. */
  readonly gitFolder: string;
  /** Holds the refs, which the linked worktrees share. */
  readonly commonFolder: string;
  private index?: Map<string, IndexEntry>;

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

  hasBranch(name: string): boolean {
    const { disk, commonFolder } = this;
    if (disk.stat(`${commonFolder}/refs/heads/${name}`)?.isFile()) return true;
    return disk.text(`${commonFolder}/packed-refs`, MAX_REFS_BYTES)?.includes(` refs/heads/${name}\n`) ?? false;
  }

  /** The tracked files, by their path from the top. None if the index cannot be read. */
  get tracked(): Map<string, IndexEntry> {
    return (this.index ??= readIndex(this.gitFolder, this.hashBytes, this.disk));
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
