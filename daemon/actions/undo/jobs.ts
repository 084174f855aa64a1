import { Refusal } from '../../../proto/outcome.js';
import { locations } from '../../common/locations.js';
import type { Task, TaskInput, TaskOutput } from '../../guards/tasks.js';
import type { UndoPlan } from '../../journal/undo/plan.js';
import type { Wanted } from '../../journal/undo/wanted.js';
import type { Services } from '../services.js';

const READING_MS = 120_000;

/** The job has no policy, so it is never started on the main thread. */
export async function onWorker<T extends Task>(
  { workers }: Services,
  task: T,
  input: TaskInput<T>,
  waitMs = READING_MS,
): Promise<TaskOutput<T>> {
  const output = await workers.run({ task, input, characters: 0, deadline: Date.now() + waitMs });
  if (output === undefined)
    throw new Refusal('internal', 'A folder does not answer.', 'The journal keeps all that it had. Try it again.');
  return output;
}

/** `ts` is when the last of the calls ended, in Unix seconds. */
export function planFor(services: Services, wanted: Wanted[], ts: number, force = false): Promise<UndoPlan> {
  return onWorker(services, 'planUndo', { store: locations.journal, wanted, force, endedAt: ts * 1000 });
}
