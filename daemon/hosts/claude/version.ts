import { Disk } from '../../disk/disk.js';
import { isOlder } from '../hooked/program.js';

/** An older Claude Code ignores `updatedToolOutput`, and says nothing of it. */
const FIRST_TO_MASK = '2.1.121';
const TAIL_BYTES = 64_000;

/**
 * Whether Claude Code is too old to mask output. Such versions do not tell a hook their number, but each message in the
 * transcript ends with it.
 */
export function isTooOldToMask(transcript: string): boolean {
  const disk = new Disk();
  const tail = disk.part(transcript, Math.max(disk.entry(transcript).size - TAIL_BYTES, 0), TAIL_BYTES).toString();
  const [, version] = [...tail.matchAll(/"sessionId":"[\w-]{1,80}","version":"([\d.]{5,20})"/g)].at(-1) ?? [];
  return version !== undefined && isOlder(version, FIRST_TO_MASK);
}
