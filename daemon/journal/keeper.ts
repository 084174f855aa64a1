import type { Version } from '../../proto/journal.js';
import { settings as defaults, type Settings } from '../../proto/settings.js';
import { Contents } from './contents.js';
import type { Runner } from './jobs.js';
import type { ReadOrder } from './read.js';
import { without } from './version.js';

export const MEGABYTE = 1_000_000;

export type Keeping = Pick<Settings, 'undo' | 'undo_limits'>;

/** The main thread's side of putting files into the store. */
export class Keeper {
  readonly contents: Contents;
  /** Those of the latest request. */
  settings: Keeping = defaults.parse({});
  /** What the contents take up, or a little more. Unknown until the store has been swept. */
  bytes = Infinity;
  /** While the store is swept: the hashes that have come into use since it began. */
  fresh?: Set<string>;

  /** The copies of targets that calls are waiting for. A first look lets them go first. */
  readonly urgent = new Set<Promise<unknown>>();

  constructor(readonly store: string) {
    this.contents = new Contents(store);
  }

  /** Reads the first of some files, and one at least. Returns the versions that each has led to. */
  async readSome(
    runner: Runner,
    order: Pick<ReadOrder, 'items' | 'maxBytes' | 'room'>,
  ): Promise<[path: string, Version | undefined][][]> {
    const freeBytes = this.settings.undo_limits.free_mb * MEGABYTE;
    const results = await runner.some('read', { ...order, store: this.store, freeBytes });
    return results.map(({ versions, added }) => {
      this.bytes += added;
      // A sweep may have taken the bytes since the thread saw them, and a file that shrank has left too few.
      const isWhole = versions.every(([, version]) => !version?.hash || this.confirm(version.hash, version.size));
      return versions.map(([path, version]) => [
        path,
        isWhole || version?.kind !== 'file' ? version : without(version, 'still-changing'),
      ]);
    });
  }

  private confirm(hash: string, size: number): boolean {
    this.fresh?.add(hash);
    return this.contents.has(hash, size);
  }
}
