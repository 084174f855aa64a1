import { Refusal } from '../../../proto/outcome.js';
import { locations } from '../../common/locations.js';
import type { Task, TaskInput, TaskOutput } from '../../guards/tasks.js';
import type { UndoPlan } from '../../journal/undo/plan.js';
import type { Wanted } from '../../journal/undo/wanted.js';
import { NOTHING_MADE } from '../../journal/made.js';
import { storedScars } from '../../state/in-force.js';
import type { Services } from '../services.js';

export const READING_MS = 120_000;

/** A small job is done on the spot. Undefined if a folder does not answer. */
export function tryJob<T extends Task>(
  { sidecar, workers, settings, home }: Services,
  task: T,
  input: TaskInput<T>,
  waitMs = READING_MS,
): Promise<TaskOutput<T> | undefined> {
  const chat = sidecar.chatNotes(home, '');
  const policy = { settings, active: storedScars(home), homes: [], chat, made: NOTHING_MADE };
  return workers.run({ task, input, policy, characters: 0, deadline: Date.now() + waitMs });
}

export function answerOf<T>(output: T | undefined): T {
  if (output === undefined)
    throw new Refusal('internal', 'A folder does not answer.', 'The journal keeps all that it had. Try it again.');
  return output;
}

/** `ts` is when the last of the calls ended, in Unix seconds. */
export async function planFor(services: Services, wanted: Wanted[], ts: number, force = false): Promise<UndoPlan> {
  return answerOf(await tryJob(services, 'planUndo', { store: locations.journal, wanted, force, endedAt: ts * 1000 }));
}
