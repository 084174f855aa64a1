// Nothing can stop a thread that waits in a system call, as on a dead mount. So each worker posts the path that it is
// looking at, and other threads avoid a path at which one is stuck.

import { getEnvironmentData, isMainThread, setEnvironmentData, threadId } from 'node:worker_threads';

const SLOTS = 64;
const SLOT_BYTES = 1024;
const LENGTH_BYTES = 2;
const KEY = 'scar path board';

if (isMainThread) setEnvironmentData(KEY, new SharedArrayBuffer(SLOTS * SLOT_BYTES));

/** Memory that every thread shares, with a slot for each. */
const board = Buffer.from(getEnvironmentData(KEY) as SharedArrayBuffer);

export function postPath(path: string): void {
  const slot = slotOf(threadId);
  board.writeUInt16LE(board.write(path, slot + LENGTH_BYTES, SLOT_BYTES - LENGTH_BYTES), slot);
}

/** Empty if that thread is not looking at a path. */
export function pathPostedBy(thread: number): string {
  const slot = slotOf(thread);
  const start = slot + LENGTH_BYTES;
  return board.toString('utf8', start, start + board.readUInt16LE(slot));
}

function slotOf(thread: number): number {
  return (thread % SLOTS) * SLOT_BYTES;
}
