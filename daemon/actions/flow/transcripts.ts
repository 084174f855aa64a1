import { constants, open, realpath, stat } from 'node:fs/promises';
import { objectIn } from '../../common/text.js';
import type { Answer, Transcript, TranscriptReader } from './events.js';

/** The most that one look reads of one file. A longer line is passed over. */
const MAX_BYTES = 4 * 1024 * 1024;
const NEWLINE = 0x0a;

interface Bookmark {
  offset: number;
  reader: TranscriptReader;
}

/** The transcripts of one chat while it has a card open. Each is read from where the last look ended. */
export class Transcripts {
  /** The files that the cards' events named. */
  private readonly named = new Set<string>();
  private readonly bookmarks = new Map<string, Bookmark>();

  constructor(private readonly source: Omit<Transcript, 'file'>) {}

  /** A card's answer comes after the card, so what the files hold already is never read. */
  async follow(transcript: string): Promise<void> {
    this.named.add(transcript);
    for (const file of await this.files()) {
      if (this.bookmarks.has(file)) continue;
      const offset = (await stat(file).catch(() => undefined))?.size ?? 0;
      this.bookmarks.set(file, { offset, reader: this.source.format.newReader() });
    }
  }

  async newAnswers(hasStopped: boolean): Promise<Answer[]> {
    const answers: Answer[] = [];
    for (const file of await this.files()) {
      const bookmark = this.bookmarks.get(file) ?? { offset: 0, reader: this.source.format.newReader() };
      this.bookmarks.set(file, bookmark);
      // A transcript may not exist yet, or ever.
      const lines = await this.newLines(file, bookmark).catch(() => []);
      const telling = lines.filter((line) => this.source.format.telltale.test(line));
      answers.push(...telling.flatMap((line) => answersOn(line, bookmark)));
      if (hasStopped) answers.push(...(bookmark.reader.answersAtStop?.() ?? []));
    }
    return answers;
  }

  private async files(): Promise<string[]> {
    const lists = [...this.named].map((file) => this.source.format.filesFor?.(file, this.source.session) ?? [file]);
    return (await Promise.all(lists)).flat();
  }

  private async newLines(file: string, bookmark: Bookmark): Promise<string[]> {
    const stats = await stat(file);
    if (!stats.isFile() || stats.size === bookmark.offset) return [];
    const [path, folder] = await Promise.all([realpath(file), realpath(this.source.folder)]);
    if (!path.startsWith(`${folder}/`)) return [];
    // A file that has shrunk was written anew, and what it holds may be old.
    bookmark.offset = Math.min(bookmark.offset, stats.size);

    const bytes = await readPart(path, bookmark.offset, Math.min(MAX_BYTES, stats.size - bookmark.offset));
    const end = bytes.lastIndexOf(NEWLINE) + 1;
    bookmark.offset += end === 0 && bytes.length === MAX_BYTES ? MAX_BYTES : end;
    return bytes.toString('utf8', 0, end).split('\n');
  }
}

async function readPart(path: string, offset: number, length: number): Promise<Buffer> {
  const handle = await open(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
  try {
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(length), 0, length, offset);
    return buffer.subarray(0, bytesRead);
  } finally {
    await handle.close();
  }
}

function answersOn(line: string, { reader }: Bookmark): Answer[] {
  try {
    return reader.answersIn(objectIn(JSON.parse(line)));
  } catch {
    // The rest of a line that was passed over, or a row that is damaged.
    return [];
  }
}
