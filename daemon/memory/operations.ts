import { droppedSentences, isPlaceholder, isStub } from './entries.js';
import type { Action, Target } from './policy.js';

type Fields = Record<string, unknown>;

export interface Operation {
  /** What it amounts to, whatever it is called. */
  action: Action;
  /** Why an edit counts as a removal. */
  disguise?: 'placeholder' | 'lossy' | 'unknown';
  /** The entry or sentences that would go. */
  lost?: string;
  excerpt: string;
}

const textIn = (value: unknown): string => (typeof value === 'string' ? value.trim() : '');

/** Undefined for a target that Hermes itself refuses. */
export function targetOf(args: Fields): Target | undefined {
  const target = textIn(args.target).toLowerCase() || 'memory';
  return target === 'user' || target === 'memory' ? target : undefined;
}

/** Plays a flat or batched `memory` call against the real entries, to see what each operation loses. */
export function operationsOf(args: Fields, stored: string[]): Operation[] {
  const { operations } = args;
  const batched = Array.isArray(operations) ? operations.length > 0 : Boolean(operations);
  const items = (batched ? [operations].flat() : [args]).map((item) => Object(item) as Fields);
  const contentOf = (item: Fields): string => textIn(item.content) || textIn(item.new_text);
  const added = items.filter((item) => textIn(item.action).toLowerCase() === 'add').map(contentOf);
  const entries = [...stored];
  return items.map((item): Operation => {
    const verb = textIn(item.action).toLowerCase();
    const [named, content] = [textIn(item.old_text), contentOf(item)];
    const excerpt = `${textIn(item.action)}: ${verb === 'remove' ? named : content || named}`;
    if (verb === 'add') {
      entries.push(content);
      return { action: 'add', excerpt };
    }
    const at = named ? entries.findIndex((entry) => entry.includes(named)) : -1;
    const entry = entries[at];
    if (verb === 'remove') return { action: 'remove', lost: entry, excerpt };
    if (verb !== 'replace' && verb !== 'patch') return { action: 'remove', disguise: 'unknown', excerpt };
    // `patch` swaps one span; `replace` swaps the whole entry.
    const result = verb === 'patch' && entry ? entry.replace(named, () => content) : content;
    if (entry) entries[at] = result;
    if (isPlaceholder(content) || ((verb === 'replace' || entry) && isStub(result))) {
      return { action: 'remove', disguise: 'placeholder', lost: verb === 'patch' ? named : entry, excerpt };
    }
    const lost = entry
      ? droppedSentences(entry, named, [result, ...added].join(' '))
          .join('')
          .trim()
      : '';
    return lost ? { action: 'remove', disguise: 'lossy', lost, excerpt } : { action: 'replace', excerpt };
  });
}
