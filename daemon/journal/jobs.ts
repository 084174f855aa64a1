import { upFrom } from '../disk/paths.js';
import { read } from './read.js';
import { inspect, survey, tracked, type Batch } from './survey.js';

/** All the journal's work on the person's disks. */
const JOBS = { survey, inspect, tracked, read };

export type JobName = keyof typeof JOBS;
type Order<J extends JobName> = Omit<Parameters<(typeof JOBS)[J]>[0], 'ms' | 'isHurried'>;
type Results<J extends JobName> = ReturnType<(typeof JOBS)[J]>;

export function doJob({ job, batch }: { job: JobName; batch: Batch<unknown> }): unknown[] {
  return (JOBS[job] as (batch: Batch<unknown>) => unknown[])(batch);
}

/** Where each mount begins, and whether it is a disk in this computer. Empty if there is no telling, as on a Mac. */
export type Mounts = Map<string, boolean>;

export function isLocal(path: string, mounts: Mounts): boolean {
  const point = upFrom(path).find((folder) => mounts.has(folder));
  return point !== undefined && mounts.get(point) === true;
}

/** What the server gives the journal. */
export interface Disks {
  mounts(): Mounts;
  /** Whether the system reports changes to a local disk's folders. */
  canWatch: boolean;
  /** Runs a job on a thread of its own, so no other job waits for it. On a dead mount it never ends. */
  onThread(work: Parameters<typeof doJob>[0]): Promise<unknown[]>;
}

const MAIN_THREAD_MS = 10;
const THREAD_MS = 30;
/** The most items in one job. More could not be done in a job's time, so sending them is a waste. */
const MAX_ITEMS = 1000;

/**
 * Runs the jobs of one piece of work. A thread costs more than a small job does, so on a local disk the first few
 * milliseconds are spent on the main thread.
 */
export class Runner {
  private msLeft: number;
  /** When the job that is on a thread now began, by `performance.now()`. */
  waitingSince?: number;

  constructor(
    private readonly disks: Disks,
    readonly isOnLocalDisk: boolean,
    private readonly isCalledOff = (): boolean => false,
  ) {
    this.msLeft = isOnLocalDisk ? MAIN_THREAD_MS : 0;
  }

  /** Does as many of the first items as fit in one job, and at least one. Gives a result for each. */
  async some<J extends JobName>(job: J, order: Order<J>): Promise<Results<J>> {
    if (this.isCalledOff()) throw new Error('the work was called off');
    const items = order.items.slice(0, MAX_ITEMS);
    if (this.msLeft > 0) {
      const start = performance.now();
      const results = doJob({ job, batch: { ...order, items, ms: this.msLeft, isHurried: true } });
      this.msLeft -= performance.now() - start;
      if (results.length) return results as Results<J>;
    }
    this.waitingSince = performance.now();
    try {
      return (await this.disks.onThread({
        job,
        batch: { ...order, items, ms: THREAD_MS, isHurried: false },
      })) as Results<J>;
    } finally {
      this.waitingSince = undefined;
    }
  }

  async inspect(paths: string[]): Promise<Results<'inspect'>> {
    const results: Results<'inspect'> = [];
    while (results.length < paths.length) {
      results.push(...(await this.some('inspect', { items: paths.slice(results.length) })));
    }
    return results;
  }
}
