import type { MemoryEdit } from '../../engine/call.js';
import type { MemoryEffect } from './policy.js';

export interface Operation {
  /** What the edit amounts to, whatever its verb is. */
  effect: MemoryEffect;
  /** Why an edit counts as a removal. */
  disguise?: 'placeholder' | 'lossy' | 'unknown';
  /** The entry or sentences that would go. */
  lost?: string;
}

/** Plays a batch of edits against the real entries, to see what each one loses. */
export function operationsOf(edits: MemoryEdit[], stored: string[]): Operation[] {
  const added = edits.filter(({ verb }) => verb === 'add').map(({ content }) => content);
  const entries = [...stored];
  return edits.map(({ verb, named, content }): Operation => {
    if (verb === 'add') {
      entries.push(content);
      return { effect: 'add' };
    }
    const at = named ? entries.findIndex((entry) => entry.includes(named)) : -1;
    const entry = entries[at];
    if (verb === 'remove') return { effect: 'remove', lost: entry };
    if (verb === 'unknown') return { effect: 'remove', disguise: 'unknown' };

    const result = verb === 'patch' && entry ? entry.replace(named, () => content) : content;
    if (entry) entries[at] = result;
    const isWholeEntry = verb === 'replace' || entry !== undefined;
    if (isPlaceholder(content) || (isWholeEntry && isStub(result))) {
      return { effect: 'remove', disguise: 'placeholder', lost: verb === 'patch' ? named : entry };
    }
    const dropped = entry ? droppedSentences(entry, named, [result, ...added].join(' ')) : [];
    const lost = dropped.join('').trim();
    return lost ? { effect: 'remove', disguise: 'lossy', lost } : { effect: 'replace' };
  });
}

// Tells a correction from a deletion in disguise.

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

const GONE = /^(removed|deleted|cleared|erased|forgotten|redacted|obsolete|outdated|no|not|nothing)$/;
const FILLER = new Set(
  `a an the this that it entry note memory fact information info data content details has have been was is at by on per
  as user owner s request requested longer any anymore applicable relevant valid needed stored available here`.split(
    /\s+/,
  ),
);

/** Text that only says that something used to be here. */
export function isPlaceholder(text: string): boolean {
  const plain = normalized(text);
  const telling = plain.split(' ').filter((word) => !FILLER.has(word));
  // A lone "no" or "not" can be a real correction.
  const onlySaysGone =
    telling.length > 0 && telling.every((word) => GONE.test(word)) && !/^(no|not|is not)$/.test(plain);
  return plain === '' || PLACEHOLDERS.has(plain) || onlySaysGone;
}

function isStub(entry: string): boolean {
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

function sentencesOf(text: string): string[] {
  return text.split(/(?<=[.!?;]\s|[。！？।\n])(?<!\b(?:Mrs?|Ms|Dr|Prof|St|[JS]r|Inc|Ltd|Co|Corp|approx|vs|\p{L})\. )/u);
}

/** The sentences of an entry that an edit drops unasked. `named` points at those to change, and `kept` is what is left. */
function droppedSentences(entry: string, named: string, kept: string): string[] {
  const from = entry.indexOf(named);
  const isSaidIn = (text: string): ((sentence: string) => boolean) => {
    const said = new Set(keyWords(text));
    return (sentence) =>
      keyWords(sentence).filter((word) => said.has(word)).length >= keyWords(sentence).length * SURVIVING_SHARE;
  };
  const [survives, isOld] = [isSaidIn(kept), isSaidIn(entry)];
  // An edit that names the whole entry still may not empty it: each sentence that goes needs a new one in its place.
  let replacements = Math.max(1, sentencesOf(kept).filter((sentence) => !isOld(sentence)).length);
  let end = 0;
  return sentencesOf(entry).filter((sentence) => {
    const start = end;
    end += sentence.length;
    return !survives(sentence) && !(start < from + named.length && from < end && replacements-- > 0);
  });
}
