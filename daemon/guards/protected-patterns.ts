import { basename, join } from 'node:path/posix';
import { isKnown } from '../common/unknown.js';
import { hasWildcard } from '../common/wildcard.js';
import type { Allowance, Disk } from '../disk/disk.js';
import { child, isWithin } from '../disk/paths.js';
import { alters, isUnplaced, isWrite, type FileEffect } from '../engine/effects.js';
import type { PatternMatch } from '../engine/shapes/match.js';
import { foldersOfPatterns, matcherOf } from './file-matches.js';
import { isEnvironment } from './places/damage.js';
import { filesAt, placesAllowance, TooManyFiles } from './places/losses.js';

/** The files that some protected patterns match in one working tree, whether they are there yet or not. */
export class ProtectedPatterns {
  private readonly matches: ReturnType<typeof matcherOf>;
  private readonly allowance: Allowance = placesAllowance();

  constructor(
    private readonly match: PatternMatch,
    private readonly top: string,
    private readonly disk: Disk,
    /** Whether the patterns are not to count at a path. */
    private readonly isFree: (path: string) => boolean,
  ) {
    this.matches = matcherOf(match, top);
  }

  /** The first such file that an effect would make or alter. If there are too many to look at, it is their folder. */
  fileHitBy(effect: FileEffect): string | undefined {
    try {
      return this.named(effect) ?? this.inFolder(effect) ?? this.copiedIn(effect);
    } catch (error) {
      if (error instanceof TooManyFiles) return effect.real;
      throw error;
    }
  }

  private isProtected(path: string, isFolder = false): boolean {
    return this.matches(path, isFolder) && !this.isFree(path);
  }

  private named(effect: FileEffect): string | undefined {
    const { disk } = this;
    const { kind, real, rest, path, leaves, invocation, from } = effect;
    // `git checkout main` is read as writing a file of that name, if there is one.
    const mayMake = (isWrite(effect) || kind === 'attributes') && (invocation.program !== 'git' || from !== undefined);
    if (rest.length) {
      const newName = join(real, ...rest);
      return mayMake && !rest.some(hasWildcard) && this.isProtected(newName) ? newName : undefined;
    }
    if (disk.isFolder(real)) return kind === 'remove' && !leaves && this.isProtected(real, true) ? real : undefined;
    if (disk.exists(real) ? leaves?.(real) : !mayMake) return undefined;
    // The name that matches may be a link.
    const names = isKnown(path) && !hasWildcard(path) ? [real, disk.real(path, false)] : [real];
    return names.find((name) => this.isProtected(name));
  }

  private inFolder(effect: FileEffect): string | undefined {
    const { real, rest, tree, source } = effect;
    if ((!tree && !rest.length) || source !== undefined || isUnplaced(effect)) return undefined;
    for (const folder of foldersOfPatterns(this.match).map((each) => join(this.top, each))) {
      const start = isWithin(real, folder) ? real : folder;
      if (!isWithin(start, real)) continue;
      for (const { path } of filesAt(start, this.disk, this.allowance, (each) => this.skips(each)))
        if (this.isProtected(path) && alters(effect, path, this.disk)) return path;
    }
    return undefined;
  }

  /** A folder that is copied or moved brings its names along. */
  private copiedIn({ real, rest, source, leaves }: FileEffect): string | undefined {
    const isNear = isWithin(real, this.top) || isWithin(this.top, real);
    if (source === undefined || rest.length || !isNear || !this.disk.isFolder(source)) return undefined;
    for (const { path } of filesAt(source, this.disk, this.allowance, (each) => this.isInstalled(each))) {
      const landing = real + path.slice(source.length);
      if (this.isProtected(landing) && !leaves?.(landing)) return landing;
    }
    return undefined;
  }

  private skips(path: string): boolean {
    return path !== this.top && this.disk.isFolder(path) && (this.isFree(path) || this.isInstalled(path));
  }

  private isInstalled(path: string): boolean {
    return this.disk.isFolder(path) && isInstalled(path, this.match, this.disk) && !this.matches(path, true);
  }
}

/** `*.lock` does not mean the lock files of every installed package, unless a pattern names their folder. */
export function isInstalled(folder: string, { patterns }: PatternMatch, disk: Disk): boolean {
  const name = basename(folder);
  if (patterns.some((pattern) => pattern.split('/').includes(name))) return false;
  return name === '.git' || isEnvironment(folder, disk) || disk.exists(child(folder, 'CACHEDIR.TAG'));
}
