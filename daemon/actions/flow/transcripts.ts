import { constants, open, realpath, stat } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { objectIn, type Arguments } from '../../common/text.js';
import { isWithin } from '../../disk/paths.js';
import type { Answer, Moment, Transcript, TranscriptReader } from './events.js';

/** The most that one look reads of one file. A longer line is passed over. */
const MAX_BYTES = 4 * 1024 * 1024;
const HEAD_BYTES = 4096;
const TAIL_BYTES = 256 * 1024;
const ROW_OF_CALL = { looks: 3, apartMs: 10 };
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
      const offset = await sizeOf(file);
      const head = await readPart(file, this.source, 0, HEAD_BYTES);
      this.bookmarks.set(file, { offset, reader: this.source.format.newReader(head.toString()) });
    }
  }

  async newAnswers(moment: Moment): Promise<Answer[]> {
    const answers: Answer[] = [];
    for (const file of await this.files()) {
      const bookmark = this.bookmarks.get(file) ?? { offset: 0, reader: this.source.format.newReader('') };
      this.bookmarks.set(file, bookmark);
      const lines = await this.newLines(file, bookmark);
      const telling = lines.filter((line) => this.source.format.telltale.test(line));
      answers.push(...telling.flatMap((line) => bookmark.reader.answersIn(rowOn(line))));
      answers.push(...(bookmark.reader.answersAt?.(moment) ?? []));
    }
    return answers;
  }

  private async files(): Promise<string[]> {
    const lists = [...this.named].map((file) => this.source.format.filesFor?.(file, this.source.session) ?? [file]);
    return (await Promise.all(lists)).flat();
  }

  private async newLines(file: string, bookmark: Bookmark): Promise<string[]> {
    const size = await sizeOf(file);
    if (size === bookmark.offset || size === 0) return [];
    // A file that has shrunk was written anew, and what it holds may be old.
    bookmark.offset = Math.min(bookmark.offset, size);

    const bytes = await readPart(file, this.source, bookmark.offset, Math.min(MAX_BYTES, size - bookmark.offset));
    const end = bytes.lastIndexOf(NEWLINE) + 1;
    bookmark.offset += end === 0 && bytes.length === MAX_BYTES ? MAX_BYTES : end;
    return bytes.toString('utf8', 0, end).split('\n');
  }
}

/** The folder that a call names, for a host that tells its transcript and not its hook. */
export async function folderOfCall(transcript: Transcript, id: string): Promise<string | undefined> {
  const { file, format } = transcript;
  for (let look = 0; look < ROW_OF_CALL.looks; look++) {
    if (look) await sleep(ROW_OF_CALL.apartMs);
    const size = await sizeOf(file);
    const length = Math.min(size, TAIL_BYTES);
    const lines = (await readPart(file, transcript, size - length, length)).toString().split('\n');
    const folders = lines
      .filter((line) => line.includes(id))
      .flatMap((line) => format.folderIn?.(rowOn(line), id) ?? []);
    if (folders.length || !size) return folders.at(-1);
  }
  return undefined;
}

/** A transcript may not exist yet, or ever. */
async function sizeOf(file: string): Promise<number> {
  const stats = await stat(file).catch(() => undefined);
  return stats?.isFile() ? stats.size : 0;
}

/** Empty if the file cannot be read, or is not the host's. */
async function readPart(
  file: string,
  { folders }: Pick<Transcript, 'folders'>,
  offset: number,
  length: number,
): Promise<Buffer> {
  const [path = '', ...allowed] = await Promise.all([file, ...folders].map((each) => realpath(each).catch(() => '')));
  const isHosts = allowed.some((folder) => folder && isWithin(path, folder));
  const flags = constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW;
  const handle = isHosts ? await open(path, flags).catch(() => undefined) : undefined;
  const part = await handle?.read(Buffer.alloc(length), 0, length, offset).catch(() => undefined);
  await handle?.close();
  return part?.buffer.subarray(0, part.bytesRead) ?? Buffer.alloc(0);
}

function rowOn(line: string): Arguments {
  try {
    return objectIn(JSON.parse(line));
  } catch {
    // The rest of a line that was passed over, or a row that is damaged.
    return {};
  }
}
