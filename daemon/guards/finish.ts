import type { ChatChanges } from '../../proto/notes.js';
import type { Hearing, Known } from './hearing.js';

/** What has to be known about a call when it ends, as plain data. A part is absent if it has nothing to note then. */
export interface Underway {
  /** The folder that the call started in. */
  cwd?: string;
}

/** How a call that was let through has ended. */
export interface Ending {
  /** False if it was refused after all. */
  ran: boolean;
  /** Null if it has none, or is still running in the background. */
  exitCode: number | null;
  output: string;
  /** In Unix milliseconds, without the time on a card. Absent if nobody said when the card closed. */
  startedAt?: number;
  endedAt: number;
}

/** Undefined if the call's end is of no interest, which saves the host a message. */
export function underwayIn({ request }: Hearing): Underway | undefined {
  if (request.callId === '') return undefined;
  const parts: Underway = {};
  return Object.values(parts).some((part) => part !== undefined) ? parts : undefined;
}

/** What the chat must remember, now that the disk shows what the call did. */
export function finish({ ending }: { underway: Underway; ending: Ending }, known: Known): ChatChanges {
  if (!ending.ran || known.settings.reach === 'classic') return {};
  return {};
}
