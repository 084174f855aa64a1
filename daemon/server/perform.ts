import type { HostRules } from '../guards/input.js';
import { TASKS, type Task } from '../guards/tasks.js';
import { HOST_RULES } from '../hosts/hosts.js';

/** Does a task on this thread. */
export function perform(task: Task, input: unknown, policy: unknown): unknown {
  const run = TASKS[task] as (input: unknown, policy: unknown, hosts: HostRules[]) => unknown;
  return run(input, policy, HOST_RULES);
}
