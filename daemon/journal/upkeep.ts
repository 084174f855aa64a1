import type { NotKept, Step } from '../../proto/journal.js';
import { MAX_STEPS, Sweep, type Store } from './bounds.js';
import { MEGABYTE, type UndoSettings } from './store-writer.js';
import { freeBytesIn } from './read.js';
import type { Root } from './root.js';

/** What the person is to be told once. */
export type News =
  { kind: 'past-bounds'; root: string; reason: 'too-many' | 'no-room' | 'disk-full' } | { kind: 'evicted'; step: Step };

/** How long work that may meet a dead mount can put off a sweep. */
export const HOLD_MS = 60_000;

/** Decides when the store is swept, and gathers what the person must hear about its bounds. */
export class Upkeep {
  private readonly news: News[] = [];
  private sweeping?: Promise<void>;
  /** No sweep starts while there is a hold. Each lasts until a time, by `performance.now()`. */
  private readonly holds = new Set<{ until: number }>();

  constructor(
    private readonly store: Store,
    private readonly isClosed: () => boolean,
    private readonly warn: (error: unknown) => void,
  ) {}

  takeNews(): News[] {
    return this.news.splice(0);
  }

  /** Sweeps the store if it may be past a bound. */
  async trim(settings: UndoSettings): Promise<void> {
    const { writer, roots, steps } = this.store;
    if (this.isClosed()) return;
    roots.trim(settings.undo_limits.days);
    if (writer.bytes > settings.undo_limits.total_mb * MEGABYTE || steps.count > MAX_STEPS) await this.sweep(settings);
  }

  /** Drops what has run out, evicts what is past the bounds, and deletes the bytes that nothing needs. */
  async sweep(settings: UndoSettings): Promise<void> {
    const { writer, roots, calls } = this.store;
    if (this.isClosed()) return;
    writer.settings = settings;
    const isHeld = [...this.holds].some(({ until }) => until > performance.now());
    // An undo may be reading what would be evicted.
    if (isHeld || calls.all().some((call) => call.isUndoing && !call.isDormant)) return;
    roots.trim(settings.undo_limits.days);
    await (this.sweeping ??= this.sweepNow().finally(() => (this.sweeping = undefined)));
  }

  /**
   * No sweep starts during the work, so it may add bytes before a step needs them. Work that may meet a dead mount
   * gives `ms`, after which it no longer counts. Any other waits for a sweep that is under way.
   */
  async withoutSweeps<T>(work: () => T | Promise<T>, ms = Infinity): Promise<T> {
    const hold = { until: performance.now() + ms };
    this.holds.add(hold);
    try {
      if (ms === Infinity) await this.sweeping;
      return await work();
    } finally {
      this.holds.delete(hold);
    }
  }

  noteLeftOut(root: Root, why: NotKept): void {
    const { writer, roots } = this.store;
    if (why.reason !== 'too-many' && why.reason !== 'no-room') return;
    const { free_mb, file_mb } = writer.settings.undo_limits;
    const isDiskFull = why.reason === 'no-room' && freeBytesIn(writer.store) < (free_mb + file_mb) * MEGABYTE;
    const reason = isDiskFull ? 'disk-full' : why.reason;
    const told = roots.rowOf(root)?.told ?? [];
    if (told.includes(reason)) return;
    roots.change(root, { told: [...told, reason] });
    this.news.push({ kind: 'past-bounds', root: root.path, reason });
  }

  private async sweepNow(): Promise<void> {
    try {
      for (const step of await new Sweep(this.store, this.isClosed).run()) this.news.push({ kind: 'evicted', step });
    } catch (error) {
      if (!this.isClosed()) this.warn(error);
    }
  }
}
