import type { ChatChanges } from '../../proto/notes.js';
import { Disk } from '../disk/disk.js';
import type { FileWrite } from '../engine/invocation.js';
import { Scripts, type OpenWrite } from '../engine/scripts.js';
import type { GuardInput, Policy } from './input.js';

/** What has to be known about a call when it ends, as plain data. */
export interface BeforeCall {
  writes?: OpenWrite[];
  /** The rows that the call has added to the chat's `doomed` table. */
  doomed?: string[];
}

/** How a call that was let through has ended. */
export interface Ending {
  /** False if it was refused after all. */
  ran: boolean;
  /** Null if the call has no exit code, or is still running in the background. */
  exitCode: number | null;
}

/** Undefined if there is nothing to note at the call's end. */
export function beforeCallIn(
  { call, scripts }: GuardInput,
  writes: FileWrite[],
  rows: ChatChanges['doomed'] = {},
): BeforeCall | undefined {
  const doomed = Object.keys(rows).filter((path) => rows[path]);
  if (call.callId === '' || (!writes.length && !doomed.length)) return undefined;
  return { writes: scripts.openWrites(writes), doomed };
}

/** What the chat must remember, now that the disk shows what the call did. */
export function finish({ before, ending }: { before: BeforeCall; ending: Ending }, policy: Policy): ChatChanges {
  const { writes = [], doomed = [] } = before;
  const { ran, exitCode } = ending;
  return {
    ...new Scripts(policy.chat, new Disk()).notesAfter(writes, ran, exitCode === null),
    doomed: Object.fromEntries((ran ? [] : doomed).map((path) => [path, null])),
  };
}
