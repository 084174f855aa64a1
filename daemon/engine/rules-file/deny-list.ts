import type { NewRule, RuleKind } from '../../../proto/rules.js';
import { quote } from '../../common/text.js';
import { isKnownProgram } from '../../programs/table.js';

/** What an entry of a host's deny list becomes, or why it becomes nothing. */
export type Converted = NewRule | { unusable: string };

/** Each entry as it is written, with what it becomes. */
export type DenyList = [entry: string, Converted][];

const NO_PROGRAM = { unusable: 'it names no program' };
const isOption = (word = ''): boolean => word.startsWith('-');

/**
 * A host matches a command's text by a glob. A rule names words, which may stand anywhere in the command, so
 * `git push * --force*` is `git push --force`.
 */
export function ruleFromGlob(kind: RuleKind, glob: string): Converted {
  const [first = '', ...others] = glob.replaceAll('|', ' | ').trim().split(/\s+/);
  const program = bare(first);
  if (!/^[\w./~][\w./~+-]*$/.test(program)) return NO_PROGRAM;
  // `*secret*` is a piece of text, and `*git push*` is a command.
  if (first.startsWith('*') && !isKnownProgram(program.toLowerCase())) return NO_PROGRAM;
  if (others[0] === '*' && /^\w/.test(others[1] ?? '')) return { unusable: 'it leaves the subcommand open' };
  // `git checkout -- *` would become a rule against every checkout.
  if (others.filter((word) => word !== '*').at(-1) === '--')
    return { unusable: 'a rule cannot tell what follows `--`' };

  const words = others.flatMap((word, at) => {
    const [before, after] = [others[at - 1], others[at + 1]];
    // In `git -C * push`, the star is the option's value.
    if (word === '*') return isOption(before) && /^\w/.test(after ?? '') ? quote(word) : [];
    if (isOption(bare(word))) return bare(word).replace(/=$/, '');
    const isName = (at === 0 || before === '|') && /^[\w-]+$/.test(bare(word));
    return isName ? bare(word) : word;
  });
  return { kind, text: [program, ...words].join(' ') };
}

function bare(word: string): string {
  return word.replace(/^\*{1,2}/, '').replace(/\.?\*{1,2}$/, '');
}
