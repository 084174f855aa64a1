import { Recent } from '../common/recent.js';
import { isWithin } from '../disk/paths.js';
import { supervised, type Supervisor } from '../disk/supervisor.js';
import type { Policy } from '../guards/input.js';
import type { Task } from '../guards/tasks.js';
import { postPath } from './path-board.js';
import { perform } from './perform.js';

// What runs on each worker thread.

/** One part of the state that a task needs. Its value is sent only when the worker may not have it yet. */
export interface Part {
  name: keyof Policy;
  serial: number;
  value?: object;
}

export interface Order {
  task: Task;
  input: unknown;
  parts: Part[];
  /** Paths at which other threads are still waiting. */
  stuck: string[];
}

/** There is no output if the task needed a path that does not answer. */
export type WorkerReply = { output?: unknown } | 'send the values';

const values = new Recent<number, object>(32);

export default function work({ task, input, parts, stuck }: Order): WorkerReply {
  const policy: Record<string, object> = {};
  for (const { name, serial, value = values.get(serial) } of parts) {
    if (!value) return 'send the values';
    policy[name] = values.set(serial, value);
  }
  const guide = new StuckPathAvoider(stuck);
  try {
    const output = supervised(guide, () => perform(task, input, policy));
    return guide.metStuckPath ? {} : { output };
  } catch (error) {
    if (guide.metStuckPath) return {};
    throw error;
  }
}

/** Keeps this thread away from the paths at which others are stuck. */
class StuckPathAvoider implements Supervisor {
  metStuckPath = false;

  constructor(private readonly stuck: string[]) {}

  beforeLook(path: string): void {
    if (this.stuck.some((folder) => isWithin(path, folder))) {
      this.metStuckPath = true;
      throw new Error('this path does not answer');
    }
    postPath(path);
  }

  afterLook(): void {
    postPath('');
  }
}
