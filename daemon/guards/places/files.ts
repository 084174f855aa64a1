import type { Disk, Spot } from '../../engine/paths/disk.js';
import { UNKNOWN } from '../../engine/unknown.js';
import { matchesPath } from '../../engine/wildcard.js';

/** How many names one call may have looked at, to tell what it would take from the guarded places. */
const MAX_NAMES = 50_000;

export class TooManyFiles extends Error {}

/** Lists files, within a count of work for the whole call. */
export class Lister {
  private left = MAX_NAMES;

  constructor(private readonly disk: Disk) {}

  /** The files at or under a path, less what `skips` leaves out. A symlink is a file. */
  *filesAt(path: string, skips: (path: string) => boolean): Generator<string> {
    if (--this.left < 0) throw new TooManyFiles();
    const stats = this.disk.stat(path);
    if (!stats || skips(path)) return;
    if (!stats.isDirectory()) yield path;
    else for (const inner of this.disk.children(path)) yield* this.filesAt(inner, skips);
  }
}

/** A name that is wholly unknown may be a path of any depth. */
function patternsOf(rest: string[]): string[] {
  const named = rest.filter((name) => name !== '' && name !== '.');
  return named.flatMap((name) => (name === UNKNOWN ? ['**', '*'] : withStars(name)));
}

function withStars(name: string): string {
  return name.includes(UNKNOWN) ? name.replace(/[*\uFFFF]+/g, '*') : name;
}

/** Whether a spot's unresolved part could pick a path that lies at or under its real part. */
export function picks({ real, rest }: Spot, tree: boolean, path: string): boolean {
  return matchesPath(patternsOf(rest), path.slice(real.length).split('/').filter(Boolean), tree);
}
