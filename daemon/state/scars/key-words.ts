import { readBytes, writeDurably } from '../../common/files.js';

const MAX_BYTES = 4_000_000;
const WORDS = 'words';
const SHIELD = 'shield';
const CLASSIC = 'classic';

/** The one owner of key-words.txt, which tells a shim what to stop while it gets no answer. It is text, for `sh`. */
export class KeyWordsFile {
  constructor(readonly path: string) {}

  /** A call is suspect if it has every word of one list. */
  lists(): string[][] {
    const lines = this.text().split('\n');
    const split = lines.map((line) => line.trim().split(/\s+/));
    return split.filter((line) => line[0] === WORDS && line.length > 1).map((line) => line.slice(1));
  }

  store(lists: string[][], shieldIsOn: boolean, isClassic: boolean): void {
    const lines = new Set(lists.map((words) => [WORDS, ...words].join(' ')));
    // Every shim stops rm in any case, by a rule that lets `docker run --rm` be.
    lines.delete(`${WORDS} rm`);
    if (shieldIsOn) lines.add(SHIELD);
    if (isClassic) lines.add(CLASSIC);
    const text = [...lines].map((line) => `${line}\n`).join('');
    if (text !== this.text()) writeDurably(this.path, text);
  }

  private text(): string {
    return readBytes(this.path, MAX_BYTES)?.toString() ?? '';
  }
}
