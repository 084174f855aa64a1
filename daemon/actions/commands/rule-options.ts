import { Refusal } from '../../../proto/outcome.js';
import { RULE_KINDS, type RuleKind } from '../../../proto/rules.js';
import { preview, redact } from '../../common/redact.js';
import type { Caller } from '../../engine/caller.js';
import { splitWords } from '../../programs/options.js';
import { MAX_REASON } from '../../state/scars/scar.js';
import type { Services } from '../services.js';

// The options of `deny`, `ask`, `protect` and `hide`.

/** What the person has typed after the verb. */
export interface TypedRule {
  /** The command or the paths. */
  subject: string;
  onlyHere: boolean;
  /** The rule goes into the project's rules file. */
  isShared: boolean;
  reason?: string;
  branch?: string;
  unless?: string;
}

const WORD = /“[^”]*”|(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s'"\\])+|\S/gs;
/** A phone turns `--` into a dash. */
const OPTION = /^(?:--|—)(here|shared|why|branch|unless)(?:=(.*))?$/s;
const BRANCH = /^[^\s~^:\\-][^\s~^:\\]{0,199}$/;
const MAX_UNLESS = 500;

const USAGE = {
  command: '[--here | --shared] [--why "your reason"] [--branch NAME] [--unless WORDS] <command>',
  path: '[--shared] [--why "your reason"] [--branch NAME] <path or pattern>',
};

/** After a command, `--branch` may be that program's own, as in `wrangler pages deploy --branch main`. */
function mayTakeBranch(command: string): boolean {
  const [program, subcommand = ''] = splitWords(command);
  if (program === undefined || program === 'last') return false;
  return program !== 'git' || ['clone', 'status', 'submodule'].includes(subcommand);
}

/** Takes scar's own options out from before the subject, or after it. */
export function typedRuleIn(verb: RuleKind, text: string, { scarCommand }: Caller): TypedRule {
  const { about } = RULE_KINDS[verb];
  const values = new Map<string, string>();
  const words = [...text.matchAll(WORD)];
  let subject = '';
  let from = 0;
  for (const [at, { 0: word, index }] of words.entries()) {
    const [, name, attached] = OPTION.exec(word) ?? [];
    if (!name || index < from) continue;
    if (name === 'branch' && about === 'command' && mayTakeBranch(subject + text.slice(from, index))) continue;
    const next = name !== 'here' && name !== 'shared' && attached === undefined ? words[at + 1] : undefined;
    subject += text.slice(from, index);
    from = next ? next.index + next[0].length : index + word.length;
    if (values.has(name) && (name === 'branch' || name === 'unless'))
      throw new Refusal('bad_argument', `A rule takes --${name} once.`, 'Nothing was kept.');
    values.set(name, splitWords((attached ?? next?.[0] ?? '').replace(/^“|”$/g, '"')).join(' '));
  }
  subject = (subject + text.slice(from)).trim();
  const [reason, branch, unless] = ['why', 'branch', 'unless'].map((name) => values.get(name));
  const typedRule = {
    subject,
    onlyHere: values.has('here'),
    isShared: values.has('shared'),
    reason: reason && preview(reason, MAX_REASON),
    branch,
    unless,
  };
  const fault = faultIn(verb, typedRule);
  if (fault) throw new Refusal('bad_argument', fault, `Use: ${scarCommand} ${verb} ${USAGE[about]}`);
  return typedRule;
}

function faultIn(verb: RuleKind, { subject, reason, branch, unless }: TypedRule): string | undefined {
  if ([subject, reason, branch, unless].includes('')) return 'Something is missing.';
  if (branch !== undefined && !BRANCH.test(branch)) return `${preview(branch, 80)} is not the name of a branch.`;
  if (unless === undefined) return undefined;
  if (RULE_KINDS[verb].about === 'path') return '--unless is for a rule about a command.';
  if (unless.length > MAX_UNLESS || redact(unless) !== unless)
    return 'The words after --unless are too long, or hold a secret.';
  const typed = splitWords(subject);
  return splitWords(unless).every((word) => typed.includes(word))
    ? 'The command has all the words after --unless, so that rule would stop nothing.'
    : undefined;
}

export function requireDeepReach({ settings }: Services, { scarCommand }: Caller, what: string): void {
  if (settings.reach === 'deep') return;
  throw new Refusal(
    'bad_argument',
    `${what} does nothing at classic reach.`,
    `To change that: ${scarCommand} set reach deep`,
  );
}
