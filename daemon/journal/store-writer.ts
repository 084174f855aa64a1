import type { Version } from '../../proto/journal.js';
import { settings as defaults, type Settings } from '../../proto/settings.js';
import { Contents } from './contents.js';
import type { Runner } from './jobs.js';
import type { ReadResult, ReadOrder } from './read.js';
import { without } from './version.js';

export const MEGABYTE = 1_000_000;

const ATTEMPTS = 3;

export type UndoSettings = Pick<Settings, 'undo' | 'undo_limits'>;

/** The main thread's side of putting files into the store. */
export class StoreWriter {
  readonly contents: Contents;
  /** The settings of the latest request. */
  settings: UndoSettings = defaults.parse({});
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
  ): Promise<ReadResult['versions'][]> {
    const freeBytes = this.settings.undo_limits.free_mb * MEGABYTE;
    for (let attempt = 1; ; attempt++) {
      const results = await runner.some('read', { ...order, store: this.store, freeBytes });
      for (const { added } of results) this.bytes += added;
      // A running sweep may have deleted these bytes before it knew that they were in use. If so, they are read again.
      const areStored = results.map(({ versions }) =>
        versions.map(([, version]) => this.confirm(version)).every(Boolean),
      );
      const all = results.map(({ versions }) => versions);
      const firstLost = areStored.indexOf(false);
      if (firstLost !== 0) return firstLost < 0 ? all : all.slice(0, firstLost);
      if (attempt < ATTEMPTS) continue;
      return all
        .slice(0, 1)
        .map((versions) =>
          versions.map(([path, version]) => [
            path,
            version?.kind === 'file' ? without(version, 'still-changing') : version,
          ]),
        );
    }
  }

  private confirm(version: Version | undefined): boolean {
    if (!version?.hash) return true;
    this.fresh?.add(version.hash);
    return this.contents.has(version.hash, version.size);
  }
}
