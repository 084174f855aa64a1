import type { ChatChanges, ChatNotes } from '../../proto/notes.js';
import { digestOf } from '../common/digest.js';
import type { AgentFile, FileWrite } from './invocation.js';
import { isTooLong, MAX_CHARACTERS } from './limits.js';
import { MAX_PATH, type Disk } from './paths/disk.js';
import { isKnown } from './unknown.js';

const MAX_WRITES_A_CALL = 200;
const LINE_DIGEST = 6;

const lineDigest = (line: string): string => digestOf(line.trimEnd(), LINE_DIGEST);

/** The files that a chat has written. The notes say which they are, and the disk says what they hold. */
export class Scripts {
  constructor(
    private readonly notes: ChatNotes,
    private readonly disk: Disk,
  ) {}

  get(path: string): AgentFile | undefined {
    const note = this.noteOn(path);
    const text = note && this.currentText(path);
    if (!note || text === undefined) return undefined;
    const earlier = new Set(note.earlier);
    const oldLines = earlier.size ? text.split('\n').filter((line) => earlier.has(lineDigest(line))) : [];
    return { text, before: oldLines.join('\n') };
  }

  /** Undefined unless the chat has written the file. */
  currentText(path: string): string | undefined {
    const note = this.noteOn(path);
    if (!note) return undefined;
    const onDisk = this.disk.text(path);
    const promised = this.notes.promised[this.disk.real(path)];
    return promised !== undefined && digestOf(onDisk ?? '') === note.digest ? promised : onDisk;
  }

  /** Call this before the writes happen, while the disk still shows what was there. */
  notesOn(writes: FileWrite[], finishIsReported: boolean): ChatChanges {
    const changes = { scripts: {}, promised: {} } as Required<Pick<ChatChanges, 'scripts' | 'promised'>>;
    for (const { path, text, append } of writes.slice(-MAX_WRITES_A_CALL)) {
      if (path.length >= MAX_PATH) continue;
      const real = this.disk.real(path);
      const onDisk = this.disk.text(path) ?? '';
      const earlier = this.noteOn(path)?.earlier ?? earlierLines(onDisk, text);
      changes.scripts[real] = { digest: digestOf(onDisk), earlier };
      if (finishIsReported) continue;
      const old = append ? (changes.promised[real] ?? this.currentText(path) ?? onDisk) : '';
      changes.promised[real] = (old + text).slice(0, 2 * MAX_CHARACTERS + 1);
    }
    return changes;
  }

  private noteOn(path: string): ChatNotes['scripts'][string] | undefined {
    return isKnown(path) && path.length < MAX_PATH ? this.notes.scripts[this.disk.real(path)] : undefined;
  }
}

/** Writing a whole file again, unchanged, makes all of it the agent's. */
function earlierLines(old: string, written: string): string[] {
  if (!old || old === written || isTooLong(old)) return [];
  return [...new Set(old.split('\n').map(lineDigest))];
}
