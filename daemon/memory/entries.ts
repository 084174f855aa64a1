export const SEPARATOR = '\n§\n';

export function entriesOf(text: string): string[] {
  return text
    .split(/\r?\n§\r?\n/)
    .map((entry) => entry.trim())
    .filter(Boolean);
}

const PLACEHOLDERS = new Set(
  `blank, cleared, deleted, empty, forgotten, n a, nil, no longer relevant, none, not relevant, null, obsolete, outdated,
  redacted, removed, tbd, todo, void, see above, see below, placeholder, not applicable, entry removed, entry deleted,
  забыто, запись удалена, не актуально, неактуально, нет, очищено, пустая запись, пусто, стерто, стёрто, убрано, удален,
  удалена, удалено, удалён, устарело, apagado, borrado, eliminado, entfernt, gelöscht, supprimé, vide`.split(/,\s+/),
);

function normalized(text: string): string {
  return text
    .normalize()
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim()
    .toLowerCase();
}

/** Text that only says that something used to be here. */
export function isPlaceholder(text: string): boolean {
  return normalized(text) === '' || PLACEHOLDERS.has(normalized(text));
}

export function isStub(entry: string): boolean {
  return isPlaceholder(entry) || [...normalized(entry).replaceAll(' ', '')].length < 3;
}

/** Words that carry a fact: numbers, longer words, and each character of a script that is written without spaces. */
function keyWords(text: string): string[] {
  const words = normalized(text).match(
    /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|\p{N}+|[^\s\p{N}\p{sc=Han}]{3,}/gu,
  );
  return (words ?? []).filter((word) => !['the', 'and', 'user', 'also'].includes(word));
}

/** A sentence may be reworded or moved, as long as this share of its key words is still there. */
const SURVIVING_SHARE = 2 / 3;

/** The sentences of an entry that `named` does not point at and that `kept` no longer says. */
export function droppedSentences(entry: string, named: string, kept: string): string[] {
  const from = entry.indexOf(named);
  const remaining = new Set(keyWords(kept));
  let end = 0;
  return entry.split(/(?<=[.!?]\s|[。！？\n])(?<!\b(?:Mrs?|Ms|Dr|St|e\.g|i\.e|vs)\. )/).filter((sentence) => {
    const start = end;
    end += sentence.length;
    if (start < from + named.length && from < end) return false;
    const words = keyWords(sentence);
    return words.filter((word) => remaining.has(word)).length < words.length * SURVIVING_SHARE;
  });
}
