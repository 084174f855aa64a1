import { statSync } from 'node:fs';
import { readBytes } from '../common/files.js';
import { Recent } from '../common/recent.js';
import { detached } from '../common/text.js';
import { Disk, MAX_PATH } from '../engine/paths/disk.js';
import type { AgentFile, FileWrite } from '../engine/invocation.js';
import { isTooLong, MAX_CHARACTERS } from '../engine/limits.js';
import { isKnown } from '../engine/unknown.js';

const MAX_REMEMBERED = 8_000_000;
const ENTRY_COST = 2000;
const MAX_WRITES_A_CALL = 200;

/** Stands for any text past the limit, so that running it is refused without keeping it. */
const OVERSIZE = '#'.repeat(MAX_CHARACTERS + 1);

export function textOnDisk(path: string): string | undefined {
  try {
    return readBytes(path, 4 * MAX_CHARACTERS)?.toString();
  } catch {
    return undefined;
  }
}

/** What the agent has written in each chat. It lives in memory only, because scripts hold secrets. */
export class AgentFiles {
  private readonly files = new Recent<string, AgentFile & { at: number }>(
    MAX_REMEMBERED,
    ({ text, before }) => ENTRY_COST + (text === OVERSIZE ? 0 : text.length) + before.length,
  );

  get(chat: string, path: string, disk = new Disk()): AgentFile | undefined {
    const file = isKnown(path) && path.length < MAX_PATH ? this.files.get(keyOf(chat, path, disk)) : undefined;
    const changedSince = file && isKnown(file.text) && modifiedAt(path) !== file.at;
    const now = changedSince ? textOnDisk(path) : undefined;
    if (!file || now === undefined) return file;
    if (!file.before) return { text: now, before: '' };
    // In a project's own file, lines that arrived some other way are not the agent's.
    const lines = new Set(now.split(/\r?\n/));
    return {
      text: file.text
        .split(/\r?\n/)
        .filter((line) => lines.has(line))
        .join('\n'),
      before: file.before,
    };
  }

  /** Call this before the writes happen, while the disk still shows what was there. */
  remember(chat: string, writes: FileWrite[]): void {
    const disk = new Disk();
    const replacedAt = new Map(writes.flatMap(({ path, append }, index) => (append ? [] : [[path, index] as const])));
    const lasting = writes.filter(({ path }, index) => index >= (replacedAt.get(path) ?? 0));
    for (const { path, text: written, append } of lasting.slice(-MAX_WRITES_A_CALL)) {
      if (path.length >= MAX_PATH) continue;
      const remembered = this.get(chat, path, disk);
      const known = remembered && (append || isKnown(remembered.text)) ? remembered : undefined;
      const old = known?.text ?? (append || isKnown(written) ? textOnDisk(path) : undefined) ?? '';
      const text = append ? old + written : written;
      // Writing a whole file again, unchanged, makes all of it the agent's.
      const before = known?.before ?? (old === text || isTooLong(old) ? '' : old);
      this.files.set(detached(keyOf(chat, path, disk)), {
        text: isTooLong(text) ? OVERSIZE : detached(text),
        before,
        at: modifiedAt(path),
      });
    }
  }
}

function keyOf(chat: string, path: string, disk: Disk): string {
  return `${chat}\0${disk.real(path)}`;
}

function modifiedAt(path: string): number {
  try {
    return statSync(path).mtimeMs;
  } catch {
    return 0;
  }
}
