import { EventEmitter } from 'node:events';
import { Tinypool, type Options } from 'tinypool';
import type { Policy } from '../guards/input.js';
import type { Job, Task } from '../guards/tasks.js';
import type { Log } from '../state/sidecar.js';
import { pathPostedBy } from './path-board.js';
import type { WorkerReply, Order, Part } from './worker.js';

const IDLE_MS = 10_000;
/** V8's default size for young objects costs 40 MB in each thread that has read a long text. */
const SMALL_NURSERY = { maxYoungGenerationSizeMb: 4 };

/**
 * Jobs take turns on one thread, since each thread costs memory. A job that runs too long keeps its thread, and the
 * next job starts another.
 */
export class Lane {
  private readonly pool: Tinypool;
  private lastTurn = Promise.resolve();
  private readonly sent = new WeakSet<object>();

  constructor(
    private readonly patienceMs: number,
    threads: Pick<Options, 'minThreads' | 'maxThreads'>,
    private readonly stuck: Set<string>,
    private readonly log: Log,
  ) {
    const filename = new URL('worker.js', import.meta.url).href;
    this.pool = new Tinypool({ filename, idleTimeout: IDLE_MS, resourceLimits: SMALL_NURSERY, ...threads });
    this.pool.on('error', ({ name }: Error) => log.warn({ error: name }, 'a worker ended'));
  }

  async run({ task, input, policy, deadline }: Job<Task>): Promise<unknown> {
    const endTurn = await this.takeTurn();
    const patience = setTimeout(endTurn, this.patienceMs);
    try {
      const send = (withValues: boolean): Promise<WorkerReply | undefined> =>
        this.send({ task, input, parts: this.partsOf(policy, withValues), stuck: [...this.stuck] }, deadline);
      let answer = await send(false);
      if (answer === 'send the values') answer = await send(true);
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

  private async send(order: Order, deadline: number): Promise<WorkerReply | undefined> {
    if (deadline <= Date.now()) return undefined;
    const signal = new EventEmitter();
    const backstop = setTimeout(() => this.abandon(signal), deadline - Date.now());
    try {
      return (await this.pool.run(order, { signal })) as WorkerReply;
    } catch (error) {
      if ((error as Error).name === 'AbortError') return undefined;
      throw error;
    } finally {
      clearTimeout(backstop);
    }
  }

  /** The pool gives up the job's thread and starts another. One that waits in a system call ends when that call does. */
  private abandon(signal: EventEmitter): void {
    const { threads } = this.pool;
    signal.emit('abort');
    const lost = threads.find((thread) => !this.pool.threads.includes(thread));
    const path = lost && pathPostedBy(lost.threadId);
    if (!path) return;
    this.log.warn({}, 'a path does not answer');
    this.stuck.add(path);
    lost.once('exit', () => this.stuck.delete(path));
  }

  private partsOf(policy: Policy | undefined, withValues: boolean): Part[] {
    return (Object.entries(policy ?? {}) as [keyof Policy, object][]).map(([name, value]) => {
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
