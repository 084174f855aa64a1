import type { MemoryEdit } from '../../engine/call.js';
import type { MemoryEffect } from './policy.js';
import { droppedSentences, isPlaceholder, isStub } from './sentences.js';

export interface Operation {
  /** What it amounts to, whatever it is called. */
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
