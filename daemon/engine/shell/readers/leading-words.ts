import { carriesNoCommand } from '../../../programs/table.js';
import { programName, type TrailStep } from '../../invocation.js';
import { SHELLS } from './shells.js';
import { isWrapper } from './unwrap.js';

const FREE_WORDS = 2;

/**
 * An unknown program may be a wrapper. If rm, or something that could lead to rm, follows within two leading words
 * and their flags, returns the words from there on.
 */
export function afterLeadingWords(program: string, args: string[], trail: readonly TrailStep[]): string[] | undefined {
  if (carriesNoCommand(program)) return undefined;
  const sinceShell = trail.slice(trail.findLastIndex(({ kind }) => kind !== 'guess' && kind !== 'wrapper') + 1);
  let free = FREE_WORDS - 1 - sinceShell.filter(({ kind }) => kind === 'guess').length;
  for (let at = 0; at < args.length && free >= 0; at++) {
    const word = args[at] ?? '';
    if (word.startsWith('-') || /^\w+=/.test(word)) continue;
    // A relative path is more likely a file that happens to be called rm.
    const name = /^[^/]+\//.test(word) ? word : programName(word);
    if (['rm', 'git', 'find', 'xargs'].includes(name) || SHELLS.has(name) || isWrapper(name)) return args.slice(at);
    // The word after a flag may be that flag's value.
    if (/^-[^=]+$/.test(args[at - 1] ?? '') && args[at - 1] !== '--') continue;
    if (carriesNoCommand(name)) break;
    free--;
  }
  return undefined;
}
