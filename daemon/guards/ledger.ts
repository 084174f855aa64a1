import { isBannedTool, keyWordsIn, nameIn, type Suspects } from '../engine/shapes/key-words.js';
import { deletesFiles, matchOf } from '../engine/shapes/match.js';
import type { Stop, Suspect } from './finding.js';
import type { GuardInput } from './input.js';

/**
 * While the ledger cannot be read, rm is stopped, and so is any call with the key words of the scars that it last held.
 */
export function ledgerFindings(input: GuardInput): Stop[] {
  const { unreadable } = input.active;
  const suspect = unreadable && (commandIn(input, unreadable.keyWords) ?? toolOrFileIn(input, unreadable));
  if (!suspect) return [];
  const why = { reason: 'ledger-unreadable', problem: unreadable.problem, suspect } as const;
  return [{ guard: 'ledger', strength: 'block', why }];
}

function toolOrFileIn({ call }: GuardInput, { keyWords, names }: Suspects): Suspect | undefined {
  if (call.actions.some((action) => action.kind === 'tool' && isBannedTool(action.name, keyWords)))
    return { is: 'tool' };
  const name = nameIn(call.argumentText ?? '', names);
  return name && { is: 'name', words: name };
}

function commandIn({ analysis }: GuardInput, keyWords: string[][]): Suspect | undefined {
  if (analysis.shapes.some((shape) => deletesFiles(matchOf(shape)))) return { is: 'command', words: ['rm'] };
  // Unlike a shim, the daemon can tell a command from the text that it only prints or searches.
  const shaped = new Set(analysis.shapes.map(({ invocation }) => invocation));
  const words = analysis.invocations.flatMap((invocation) => {
    const { program, args, stdin } = invocation;
    const plainWords = args.filter((word) => !/\s/.test(word));
    return [program, ...(shaped.has(invocation) ? [...args, stdin] : plainWords)];
  });
  const found = keyWordsIn(words, keyWords);
  return found && { is: 'command', words: found };
}
