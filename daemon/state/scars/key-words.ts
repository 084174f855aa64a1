import type { Settings } from '../../../proto/settings.js';
import { readBytes, writeDurably } from '../../common/files.js';
import type { Suspects } from '../../engine/shapes/key-words.js';

const MAX_BYTES = 4_000_000;
const WORDS = 'words';
const NAME = 'name';
const MAX_PROJECT_BYTES = MAX_BYTES / 2;

/** What is stopped in one folder, or with none, everywhere. */
export type SuspectsIn = Suspects & { top?: string };

/** `in FOLDER` limits a line to that folder. Its path is spelled as both shims spell a call's. */
function linesOf(all: SuspectsIn[]): string[] {
  let room = MAX_PROJECT_BYTES;
  return all.flatMap(({ keyWords, names, top }) => {
    const lists = [...keyWords.map((words) => [WORDS, ...words]), ...names.map((parts) => [NAME, ...parts])];
    if (top === undefined) return lists.map((list) => list.join(' '));
    const folder = top
      .replace(/[^\w./-]+/g, '?')
      .replace(/\?$/, '')
      .toLowerCase();
    const lines = lists.map((list) => ['in', folder, ...list].join(' '));
    return lines.filter((line) => (room -= line.length + 1) > 0);
  });
}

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

  store(all: SuspectsIn[], { reach, ask_first, memory_shield }: Settings): void {
    const lines = new Set(reach === 'deep' ? linesOf(all) : []);
    // Every shim already stops rm, by a rule of its own that allows `docker run --rm`.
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
