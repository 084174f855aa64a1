import type { ChatChanges, ChatNotes } from '../../proto/notes.js';
import { digestOf } from '../common/digest.js';
import { DOWNLOAD, isKnown, UNKNOWN } from '../common/unknown.js';
import type { Disk } from '../disk/disk.js';
import { MAX_PATH } from '../disk/paths.js';
import { digestOfLine, digestsOf, FileBaseline, isRunByLine } from './baseline.js';
import type { Effects } from './effects.js';
import type { AgentFile, FileWrite, Reading } from './invocation.js';
import { MAX_CHARACTERS } from './limits.js';

type Note = ChatNotes['scripts'][string];

/** A write that has been let through, until its call ends. */
export interface OpenWrite {
  path: string;
  /** What to go back to if the write does not happen. */
  previous: Note | null;
  /** Digests of the lines that somebody else had added by then. */
  foreign: string[];
  /** The write gives a project's file the text that it already has, so all of the file now counts as the agent's. */
  adopts: boolean;
  downloads: boolean;
}

const MAX_WRITES_A_CALL = 200;
const MAX_TRACKED_LINES = 1000;
/** Stands for a file that is too large to load, so that running it is refused. */
const OVERSIZE = '#'.repeat(MAX_CHARACTERS + 1);
/** The files that a chat has written. The notes say which they are, and the disk says what they hold. */
export class Scripts {
  private readonly texts = new Map<string, string | undefined>();
  private readonly versions = new Map<string, AgentFile[]>();

  constructor(
    private readonly notes: ChatNotes,
    private readonly disk: Disk,
  ) {}

  /** What a file may hold; nothing unless the chat has written it. */
  versionsOf(path: string): AgentFile[] {
    if (!isKnown(path) || path.length >= MAX_PATH) return [];
    const real = this.disk.real(path);
    const note = this.notes.scripts[real];
    const versions = this.versions.get(real) ?? (note ? this.load(real, note) : []);
    this.versions.set(real, versions);
    return versions;
  }

  /** The text that an edit would start from. */
  textOf(path: string): string {
    return this.onDisk(this.disk.real(path)) ?? '';
  }

  /**
   * Call this before the writes happen, while the disk still shows what was there. The notes only make scar read more,
   * so they are stored at once, in case the call's end is never reported.
   */
  notesOn(writes: FileWrite[]): ChatChanges {
    const scripts: Record<string, Note> = {};
    for (const [path, text] of this.expectedTexts(writes)) {
      const note = this.noteBefore(path);
      scripts[path] = { ...note, downloaded: text.startsWith(DOWNLOAD) || note.downloaded };
    }
    return { scripts };
  }

  openWrites(writes: FileWrite[]): OpenWrite[] {
    return [...this.expectedTexts(writes)].map(([path, text]) => this.opened(path, text));
  }

  /** `mayGoOn` is for a call that is still running in the background. */
  notesAfter(writes: OpenWrite[], ran: boolean, mayGoOn: boolean): ChatChanges {
    const scripts: Record<string, Note | null> = {};
    for (const write of writes) {
      const note = this.notes.scripts[write.path];
      if (!note) continue;
      const text = this.onDisk(write.path);
      const happened = digestOf(text ?? '') !== note.digest || (ran && write.adopts);
      // A download that has been written over is the agent's own text.
      const downloaded = write.downloads || undefined;
      if (happened) scripts[write.path] = this.noteAfter(write, { ...note, downloaded }, text ?? '');
      else if (!ran || !(mayGoOn || downloaded)) scripts[write.path] = write.previous;
    }
    return { scripts };
  }

  private onDisk(real: string): string | undefined {
    if (!this.texts.has(real)) {
      const text = this.disk.text(real);
      this.texts.set(real, text === undefined && this.disk.isLargeFile(real) ? OVERSIZE : text);
    }
    return this.texts.get(real);
  }

  private load(real: string, note: Note): AgentFile[] {
    if (note.downloaded) return [{ text: `${DOWNLOAD}\n` }];
    const text = this.onDisk(real);
    if (text === undefined) return [];
    const foreign = this.foreignLines(note, text);
    if (!note.earlier.length && !foreign.length) return [{ text }];
    return [{ text, baseline: new FileBaseline(real, note.earlier, new Set(foreign)) }];
  }

  /** In a file of the project, lines that arrived some other way are not the agent's. */
  private foreignLines({ lines, earlier }: Note, text: string): string[] {
    if (!lines) return [];
    const known = new Set([...lines, ...earlier]);
    return text.split('\n').filter((line) => !known.has(digestOfLine(line)));
  }

  /** What each file will hold if every write happens, by its real path. */
  private expectedTexts(writes: FileWrite[]): Map<string, string> {
    const texts = new Map<string, string>();
    const paths = new Set([...new Set(writes.map(({ path }) => path))].slice(-MAX_WRITES_A_CALL));
    for (const { path, text, append } of writes) {
      if (!paths.has(path) || path.length >= MAX_PATH) continue;
      const real = this.disk.real(path);
      texts.set(real, append ? (texts.get(real) ?? this.textOf(real)) + text : text);
    }
    return texts;
  }

  /** While a write is under way, every line that the file did not have at first counts as the agent's. */
  private noteBefore(path: string): Note {
    const text = this.onDisk(path) ?? '';
    const note = this.notes.scripts[path];
    const earlier = note?.earlier ?? digestsOf(path, text);
    return {
      digest: digestOf(text),
      earlier,
      downloaded: note?.downloaded,
      inherited: note ? note.inherited : text !== '',
    };
  }

  private opened(path: string, expected: string): OpenWrite {
    const previous = this.notes.scripts[path] ?? null;
    const text = this.onDisk(path) ?? '';
    const foreign = previous ? this.foreignLines(previous, text).slice(0, MAX_TRACKED_LINES).map(digestOfLine) : [];
    return {
      path,
      previous,
      foreign,
      adopts: !previous && expected === text,
      downloads: expected.startsWith(DOWNLOAD),
    };
  }

  private noteAfter({ path, adopts, foreign }: OpenWrite, note: Note, text: string): Note {
    if (adopts) return { ...note, earlier: [], inherited: false };
    const lines = note.inherited && isRunByLine(path, text) ? [...new Set(text.split('\n'))] : [];
    if (!lines.length || lines.length > MAX_TRACKED_LINES) return note;
    const theirs = new Set(foreign);
    return { ...note, lines: lines.map(digestOfLine).filter((line) => !theirs.has(line)) };
  }
}

/** The files that a call writes, with those that it edits in place, whose new text only the disk will show. */
export function textsWrittenBy({ writes }: Reading, { changes, disk }: Effects): FileWrite[] {
  const edited = changes.filter(
    ({ kind, rest, invocation }) => (kind === 'edit' || invocation.program === 'sponge') && !rest.length,
  );
  const written = new Set(writes.map(({ path }) => disk.real(path)));
  const others = edited.filter(({ real }) => !written.has(real));
  return [...others.map(({ real }) => ({ path: real, text: UNKNOWN, append: false })), ...writes];
}
