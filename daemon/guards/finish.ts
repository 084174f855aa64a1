import type { ChatChanges } from '../../proto/notes.js';
import type { FileWrite } from '../engine/invocation.js';
import { Disk } from '../engine/paths/disk.js';
import { Scripts, type OpenWrite } from '../engine/scripts.js';
import type { GuardInput, Policy } from './input.js';
import { claimsAfter, type Run } from './sparing/claims.js';
import type { Watch } from './sparing/watch.js';

/** What has to be known about a call when it ends, as plain data. A part is absent if it has nothing to note then. */
export interface Underway {
  writes?: OpenWrite[];
  watch?: Watch;
}

/** How a call that was let through has ended. */
export interface Ending extends Run {
  /** Null if it has none, or is still running in the background. */
  exitCode: number | null;
}

/** Undefined if the call's end is of no interest, which saves the host a message. */
export function underwayIn({ call, scripts }: GuardInput, writes: FileWrite[], watch?: Watch): Underway | undefined {
  if (call.callId === '') return undefined;
  const parts: Underway = { writes: writes.length ? scripts.openWrites(writes) : undefined, watch };
  return Object.values(parts).some((part) => part !== undefined) ? parts : undefined;
}

/** What the chat must remember, now that the disk shows what the call did. */
export function finish({ underway, ending }: { underway: Underway; ending: Ending }, policy: Policy): ChatChanges {
  if (policy.settings.reach === 'classic') return {};
  const { writes = [], watch } = underway;
  return {
    ...new Scripts(policy.chat, new Disk()).notesAfter(writes, ending.ran, ending.exitCode === null),
    ...(watch && claimsAfter(watch, ending, policy.chat)),
  };
}
