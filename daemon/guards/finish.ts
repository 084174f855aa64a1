import type { ChatChanges } from '../../proto/notes.js';
import { Disk } from '../disk/disk.js';
import type { FileWrite } from '../engine/invocation.js';
import { Scripts, type OpenWrite } from '../engine/scripts.js';
import { claimsAfter, type Run } from '../scratch/after.js';
import type { DiskSnapshot } from '../scratch/before.js';
import type { GuardInput, Policy } from './input.js';

/** What has to be known about a call when it ends, as plain data. A part is absent if it has nothing to note then. */
export interface BeforeCall {
  writes?: OpenWrite[];
  snapshot?: DiskSnapshot;
}

/** How a call that was let through has ended. */
export interface Ending extends Run {
  /** Null if it has none, or is still running in the background. */
  exitCode: number | null;
}

/** Undefined if the call's end is of no interest, which saves the host a message. */
export function beforeCallIn(
  { call, scripts }: GuardInput,
  writes: FileWrite[],
  snapshot?: DiskSnapshot,
): BeforeCall | undefined {
  if (call.callId === '') return undefined;
  const parts: BeforeCall = { writes: writes.length ? scripts.openWrites(writes) : undefined, snapshot };
  return Object.values(parts).some((part) => part !== undefined) ? parts : undefined;
}

/** What the chat must remember, now that the disk shows what the call did. */
export function finish({ before, ending }: { before: BeforeCall; ending: Ending }, policy: Policy): ChatChanges {
  const { writes = [], snapshot } = before;
  return {
    ...new Scripts(policy.chat, new Disk()).notesAfter(writes, ending.ran, ending.exitCode === null),
    ...(snapshot && claimsAfter(snapshot, ending, policy.chat)),
  };
}
