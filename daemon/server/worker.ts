import { Recent } from '../common/recent.js';
import { isWithin, watchLooks } from '../engine/paths/disk.js';
import type { HostRules, Known } from '../guards/hearing.js';
import { TASKS, type Task } from '../guards/tasks.js';
import { HOST_RULES } from '../hosts/rules.js';
import { postPath } from './path-board.js';

// What runs on each worker thread.

/** A part of what is known. Its value is sent only when the worker may not have it yet. */
export interface Part {
  name: keyof Known;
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
export type Answer = { output?: unknown } | 'send the values';

const values = new Recent<number, object>(32);

export default function work({ task, input, parts, stuck }: Order): Answer {
  const known: Record<string, object> = {};
  for (const { name, serial, value = values.get(serial) } of parts) {
    if (!value) return 'send the values';
    known[name] = values.set(serial, value);
  }
  let metStuckPath = false;
  watchLooks({
    before(path) {
      if (stuck.some((folder) => isWithin(path, folder))) {
        metStuckPath = true;
        throw new Error('this path does not answer');
      }
      postPath(path);
    },
    after: () => postPath(''),
  });
  const run = TASKS[task] as (input: unknown, known: unknown, hosts: HostRules[]) => unknown;
  const output = run(input, known, HOST_RULES);
  return metStuckPath ? {} : { output };
}
