import type { ChatChanges } from '../../proto/notes.js';
import type { FileWrite } from '../engine/invocation.js';
import { Disk } from '../engine/paths/disk.js';
import { Scripts, type OpenWrite } from '../engine/scripts.js';
import type { Hearing, Known } from './hearing.js';

/** What has to be known about a call when it ends, as plain data. A part is absent if it has nothing to note then. */
export interface Underway {
  /** The folder that the call started in. */
  cwd?: string;
  writes?: OpenWrite[];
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
export function underwayIn({ request, equipment }: Hearing, writes: FileWrite[]): Underway | undefined {
  if (request.callId === '') return undefined;
  const parts: Underway = { writes: writes.length ? equipment.scripts.openWrites(writes) : undefined };
  return Object.values(parts).some((part) => part !== undefined) ? parts : undefined;
}

/** What the chat must remember, now that the disk shows what the call did. */
export function finish({ underway, ending }: { underway: Underway; ending: Ending }, known: Known): ChatChanges {
  if (known.settings.reach === 'classic') return {};
  return new Scripts(known.chat, new Disk()).notesAfter(underway.writes ?? [], ending.ran, ending.exitCode === null);
}
