import type { Version } from '../../proto/journal.js';
import { roomFor } from './contents.js';
import type { Runner } from './jobs.js';

/** Below this many files, reading them all is faster than asking git which matter most. */
const WORTH_SORTING = 200;

/** The files of a root that have not changed, and whose bytes are still to be kept. */
export class Backlog {
  private files: [path: string, Version][] = [];
  private isSorted = true;

  get isEmpty(): boolean {
    return !this.files.length;
  }

  add(path: string, version: Version): void {
    this.files.push([path, version]);
    this.isSorted = false;
  }

  clear(): void {
    this.files = [];
  }

  /** Puts the files that git cannot give back first, and small files before large ones. */
  async sort(root: string, runner: Runner, room: number): Promise<void> {
    if (this.isSorted) return;
    const bytes = this.files.reduce((sum, [, { size }]) => sum + roomFor(size), 0);
    const isWorthIt = this.files.length > WORTH_SORTING || bytes > room;
    const [tracked = []] = isWorthIt ? await runner.some('tracked', { items: [root] }) : [];
    const staged = new Map(tracked.map(([path, size, mtime]) => [path, { size, mtime }]));
    const isInGit = ([path, { size, mtime }]: [string, Version]): boolean =>
      staged.get(path)?.size === size && Math.abs((staged.get(path)?.mtime ?? 0) - mtime) < 1;
    const bySize = this.files.sort(([, a], [, b]) => b.size - a.size);
    this.files = [...bySize.filter(isInGit), ...bySize.filter((file) => !isInGit(file))];
    this.isSorted = true;
  }

  /** The next files to read. They stay in the backlog until they are dropped. */
  next(most: number): [path: string, Version][] {
    return this.files.slice(-most).reverse();
  }

  drop(count: number): void {
    this.files.length = Math.max(0, this.files.length - count);
  }
}
