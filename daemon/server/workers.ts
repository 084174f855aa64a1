import { EventEmitter } from 'node:events';
import { Tinypool, type Options } from 'tinypool';
import type { Known } from '../guards/hearing.js';
import type { Job, Output, Task, Workers } from '../guards/tasks.js';
import type { Answer, Order, Part } from './worker.js';

/** From here on, reading a text takes long enough to be felt by a call that waits behind it. */
const LONG_TEXT = 16_000;
const IDLE_MS = 10_000;

/**
 * Jobs take turns on one thread, since each thread costs memory. A job that outstays the lane's patience keeps its
 * thread, and the next job starts another.
 */
class Lane {
  private readonly pool: Tinypool;
  private lastTurn = Promise.resolve();
  private readonly sent = new WeakSet<object>();

  constructor(
    private readonly patienceMs: number,
    threads: Pick<Options, 'minThreads' | 'maxThreads'>,
    onError: (error: Error) => void,
  ) {
    const filename = new URL('worker.js', import.meta.url).href;
    this.pool = new Tinypool({ filename, idleTimeout: IDLE_MS, ...threads }).on('error', onError);
  }

  async run({ task, input, known, deadline }: Job<Task>): Promise<unknown> {
    const endTurn = await this.takeTurn();
    const patience = setTimeout(endTurn, this.patienceMs);
    try {
      let answer = await this.send({ task, input, parts: this.partsOf(known, false) }, deadline);
      if (answer === 'send the values')
        answer = await this.send({ task, input, parts: this.partsOf(known, true) }, deadline);
      return typeof answer === 'object' ? answer.output : undefined;
    } finally {
      clearTimeout(patience);
      endTurn();
    }
  }

  close(): Promise<void> {
    return this.pool.destroy();
  }

  /** Waits for the earlier jobs, and returns the function that lets the next one go. */
  private async takeTurn(): Promise<() => void> {
    const earlier = this.lastTurn;
    let endTurn = (): void => undefined;
    this.lastTurn = new Promise((resolve) => (endTurn = resolve));
    await earlier;
    return endTurn;
  }

  /** At the deadline the pool gives up the thread. One that waits in a system call ends only when that call does. */
  private async send(order: Order, deadline: number): Promise<Answer | undefined> {
    if (deadline <= Date.now()) return undefined;
    const signal = new EventEmitter();
    const backstop = setTimeout(() => signal.emit('abort'), deadline - Date.now());
    try {
      return (await this.pool.run(order, { signal })) as Answer;
    } catch (error) {
      if ((error as Error).name === 'AbortError') return undefined;
      throw error;
    } finally {
      clearTimeout(backstop);
    }
  }

  private partsOf(known: Known | undefined, withValues: boolean): Part[] {
    return (Object.entries(known ?? {}) as [keyof Known, object][]).map(([name, value]) => {
      const isNew = withValues || !this.sent.has(value);
      this.sent.add(value);
      return { name, serial: serialOf(value), value: isNew ? value : undefined };
    });
  }
}

const serials = new WeakMap<object, number>();
let lastSerial = 0;

function serialOf(value: object): number {
  const serial = serials.get(value) ?? ++lastSerial;
  serials.set(value, serial);
  return serial;
}

/** Long texts have a lane of their own, so that no number of them delays a short call. */
export class WorkerPool implements Workers {
  private readonly short: Lane;
  private readonly long: Lane;

  constructor(onError: (error: Error) => void) {
    this.short = new Lane(100, { minThreads: 1, maxThreads: 8 }, onError);
    this.long = new Lane(2000, { minThreads: 0, maxThreads: 4 }, onError);
  }

  async run<T extends Task>(job: Job<T>): Promise<Output<T> | undefined> {
    const lane = job.characters < LONG_TEXT ? this.short : this.long;
    // The deadline holds for a job that is still waiting its turn, too.
    let backstop: NodeJS.Timeout | undefined;
    const late = new Promise((resolve) => (backstop = setTimeout(resolve, job.deadline - Date.now())));
    try {
      return (await Promise.race([lane.run(job), late])) as Output<T> | undefined;
    } finally {
      clearTimeout(backstop);
    }
  }

  async close(): Promise<void> {
    await Promise.all([this.short.close(), this.long.close()]);
  }
}
