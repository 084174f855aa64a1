import { setTimeout as sleep } from 'node:timers/promises';
import { Tinypool } from 'tinypool';
import type { Disks, Mounts } from '../journal/jobs.js';
import { MountTable } from './mounts.js';

/** A root runs one job at a time, so this many roots can be slow or dead before another has to wait. */
const MAX_THREADS = 16;
const IDLE_MS = 10_000;
const CLOSE_MS = 2000;

/** The journal's way to the disks. Its threads are its own, so that no verdict waits behind a walk. */
export class JournalDisks implements Disks {
  /** On a Mac, file events come late, and nothing says when all have come, so they cannot be relied on. */
  canWatch = process.platform === 'linux' && !process.env.SCAR_NO_WATCHER;
  private readonly table = new MountTable();
  private pool?: Tinypool;

  mounts(): Mounts {
    return this.table.points();
  }

  onThread(work: Parameters<Disks['onThread']>[0]): Promise<unknown[]> {
    this.pool ??= new Tinypool({
      filename: new URL('journal-worker.js', import.meta.url).href,
      minThreads: this.table.isKnown ? 0 : 1,
      maxThreads: MAX_THREADS,
      idleTimeout: IDLE_MS,
      resourceLimits: { maxYoungGenerationSizeMb: 4 },
    }).on('error', () => undefined); // The job that was on the thread fails too, and is reported.
    return this.pool.run(work) as Promise<unknown[]>;
  }

  /** Returns whether every thread has ended. */
  close(): Promise<boolean> {
    const closed = Promise.resolve(this.pool?.destroy()).then(() => true);
    return Promise.race([closed, sleep(CLOSE_MS, false, { ref: false })]);
  }
}
