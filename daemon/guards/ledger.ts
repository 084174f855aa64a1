import { isBannedTool, keyWordsIn, nameIn, type Suspects } from '../engine/shapes/key-words.js';
import { deletesFiles, matchOf } from '../engine/shapes/match.js';
import type { Stop } from './finding.js';
import type { GuardInput } from './input.js';

/** While the ledger cannot be read, rm is stopped, and so is what the scars that it last held make suspect. */
export function ledgerFindings(input: GuardInput): Stop[] {
  const { unreadable } = input.active;
  const stopped = unreadable && (commandIn(input, unreadable.keyWords) ?? toolOrFileIn(input, unreadable));
  if (!stopped) return [];
  const reason = `${unreadable.problem} No ${stopped} runs until a person mends that file or moves it aside.`;
  return [
    { guard: 'ledger', strength: 'block', reason, message: `BLOCKED by scar: ${reason} Stop and tell the person.` },
  ];
}

function toolOrFileIn({ call }: GuardInput, { keyWords, names }: Suspects): string | undefined {
  if (call.actions.some((action) => action.kind === 'tool' && isBannedTool(action.name, keyWords)))
    return 'banned tool';
  const name = nameIn(call.argumentText ?? '', names);
  return name && `call that names ${name.join(' ')}`;
}

function commandIn({ analysis }: GuardInput, keyWords: string[][]): string | undefined {
  if (analysis.shapes.some((shape) => deletesFiles(matchOf(shape)))) return 'rm';
  // Unlike a shim, the daemon can tell a command from the text that it only prints or searches.
  const shaped = new Set(analysis.shapes.map(({ invocation }) => invocation));
  const words = analysis.invocations.flatMap((invocation) => {
    const { program, args, stdin } = invocation;
    const plainWords = args.filter((word) => !/\s/.test(word));
    return [program, ...(shaped.has(invocation) ? [...args, stdin] : plainWords)];
  });
  return keyWordsIn(words, keyWords)?.join(' ');
}
