import { keyWordsIn } from '../engine/shapes/key-words.js';
import { deletesFiles } from '../engine/shapes/pattern.js';
import type { Stop } from './finding.js';
import type { GuardInput } from './input.js';

/** While the ledger cannot be read, rm is stopped, and so is what has the key words of a scar that it last held. */
export function ledgerFindings(input: GuardInput): Stop[] {
  const { unreadable } = input.active;
  const stopped = unreadable && suspectIn(input, unreadable.keyWords);
  if (!stopped) return [];
  const reason = `${unreadable.problem} No ${stopped} runs until a person mends that file or moves it aside.`;
  return [
    { guard: 'ledger', strength: 'block', reason, message: `BLOCKED by scar: ${reason} Stop and tell the person.` },
  ];
}

function suspectIn({ analysis, settings }: GuardInput, keyWords: string[][]): string | undefined {
  if (analysis.shapes.some(({ tokens }) => deletesFiles({ danger_tokens: tokens }))) return 'rm';
  if (settings.reach === 'classic') return undefined;
  // Unlike a shim, the daemon can tell a command from the text that it only prints or searches.
  const shaped = new Set(analysis.shapes.map(({ invocation }) => invocation));
  const words = analysis.invocations.flatMap((invocation) => {
    const { program, args, stdin } = invocation;
    const plainWords = args.filter((word) => !/\s/.test(word));
    return [program, ...(shaped.has(invocation) ? [...args, stdin] : plainWords)];
  });
  return keyWordsIn(words, keyWords)?.join(' ');
}
