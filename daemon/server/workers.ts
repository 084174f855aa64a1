import { setTimeout as sleep } from 'node:timers/promises';
import type { Job, TaskOutput, Task, Workers } from '../guards/tasks.js';
import type { Log } from '../state/sidecar.js';
import { Lane } from './lane.js';
import { MountTable } from './mounts.js';
import { atOnce } from './shortcut.js';

/** A text of this length takes long enough to read that a call waiting behind it would notice. */
const LONG_TEXT = 16_000;
const CLOSE_MS = 2000;

/** A small job is done on the spot. Long texts have a lane of their own, so that no number of them delays a short call. */
export class WorkerPool implements Workers {
  /** The paths at which threads that were given up are still waiting. */
  private readonly stuck = new Set<string>();
  private readonly mounts = new MountTable();
  private readonly short: Lane;
  private readonly long: Lane;

  constructor(log: Log) {
    this.short = new Lane(100, { minThreads: this.mounts.isKnown ? 0 : 1, maxThreads: 8 }, this.stuck, log);
    this.long = new Lane(2000, { minThreads: 0, maxThreads: 4 }, this.stuck, log);
  }

  async run<T extends Task>(job: Job<T>): Promise<TaskOutput<T> | undefined> {
    if (job.characters >= LONG_TEXT) return this.queue(job, this.long);
    return atOnce(job, this.mounts) ?? this.queue(job, this.short);
  }

  private async queue<T extends Task>(job: Job<T>, lane: Lane): Promise<TaskOutput<T> | undefined> {
    // The deadline holds for a job that is still waiting its turn, too.
    let backstop: NodeJS.Timeout | undefined;
    const late = new Promise((resolve) => (backstop = setTimeout(resolve, job.deadline - Date.now())));
    try {
      return (await Promise.race([lane.run(job), late])) as TaskOutput<T> | undefined;
    } finally {
      clearTimeout(backstop);
    }
  }

  /** Returns whether every thread has ended. */
  async close(): Promise<boolean> {
    const closed = Promise.all([this.short.close(), this.long.close()]).then(() => this.stuck.size === 0);
    return Promise.race([closed, sleep(CLOSE_MS, false, { ref: false })]);
  }
}
