import type { Call } from '../../engine/call.js';
import { chatOf } from '../../state/chats.js';
import type { Home } from '../../state/home.js';
import type { OpenCall } from '../../state/open-calls.js';

// A call that another overlaps claims only what it names or prints, since the rest may be the other's work.

/** A chat that was closed has no next prompt. */
const COUNTS_FOR_MS = 3600_000;

/** Notes a call that may write. `open` is absent if its end will not be reported. */
export function noteWriting({ openCalls, liveChats }: Home, call: Call, open?: OpenCall): void {
  const chat = chatOf(call.caller);
  const since = Date.now() - COUNTS_FOR_MS;
  // Code waits for the calls that it makes.
  const isItsCode = (other: OpenCall): boolean =>
    call.nested && !other.call.nested && chatOf(other.call.caller) === chat;
  const others = openCalls
    .writing()
    .filter((other) => other !== open && other.letThroughAt > since && !isItsCode(other));
  for (const other of others) other.isCrowded = true;
  if (!open) {
    liveChats.endlessCalls.set(chat, Date.now());
    return;
  }
  open.isWriting = true;
  open.isCrowded = others.length > 0 || liveChats.endlessCalls.values().some((at) => at > since);
}

/** The person speaks, so the chat's calls that have reported no end stop counting. */
export function stopCounting({ openCalls, liveChats }: Home, chat: string): void {
  liveChats.endlessCalls.take(chat);
  for (const open of openCalls.inChat(chat)) open.isWriting = false;
}
