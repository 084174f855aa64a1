import type { Settings } from '../../../proto/settings.js';
import { readBytes, writeDurably } from '../../common/files.js';
import type { Suspects } from '../../engine/shapes/key-words.js';

const MAX_BYTES = 4_000_000;
const WORDS = 'words';
const NAME = 'name';

/**
 * The one owner of key-words.txt, which tells a shim what to stop while it gets no answer. It is text, for `sh`. The
 * first word of a line says what the line is, and a shim skips those that it does not know.
 */
export class KeyWordsFile {
  constructor(readonly path: string) {}

  suspects(): Suspects {
    const lines = this.text().split('\n');
    const split = lines.map((line) => line.trim().split(/\s+/));
    const listsOf = (kind: string): string[][] =>
      split.filter((line) => line[0] === kind && line.length > 1).map((line) => line.slice(1));
    return { keyWords: listsOf(WORDS), names: listsOf(NAME) };
  }

  store({ keyWords, names }: Suspects, { reach, ask_first, memory_shield }: Settings): void {
    const lists = [...keyWords.map((words) => [WORDS, ...words]), ...names.map((parts) => [NAME, ...parts])];
    const lines = new Set(reach === 'deep' ? lists.map((list) => list.join(' ')) : []);
    // Every shim stops rm in any case, by a rule that lets `docker run --rm` be.
    lines.delete(`${WORDS} rm`);
    if (memory_shield.enabled) lines.add('shield');
    if (reach === 'classic') lines.add('classic');
    else if (ask_first) lines.add('ask-first');
    const text = [...lines].map((line) => `${line}\n`).join('');
    if (text !== this.text()) writeDurably(this.path, text);
  }

  private text(): string {
    return readBytes(this.path, MAX_BYTES)?.toString() ?? '';
  }
}
