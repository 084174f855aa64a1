import { basename } from 'node:path/posix';
import { setOf } from '../../common/lists.js';
import { redact, redactSecretShaped } from '../../common/redact.js';
import { quoteIfNeeded } from '../../common/text.js';
import { isKnown } from '../../common/unknown.js';
import { hasWildcard, matchesPath, matchesWildcard } from '../../common/wildcard.js';
import type { Disk } from '../../disk/disk.js';
import { pathIn } from '../../disk/paths.js';
import { isMcpName, mcpProgram } from '../../programs/mcp.js';
import type { CommandLine } from '../../programs/program.js';
import { hasNoSubcommands, onlyReads } from '../../programs/table.js';
import type { Invocation } from '../invocation.js';
import { commandLineOf, hasNoWordsOfItsOwn, isGuessed, isHelpOrDryRun } from './command-line.js';
import { asKept } from './derived.js';
import { DERIVED } from './families.js';
import { matchOf, ruleWordsOf, type CommandMatch, type WordsMatch } from './match.js';
import { rewordingsOf } from './rewordings.js';
import { endsSubcommands, reads, usualName } from './vocabulary.js';
import { plainWordsOf, withoutSuffix, type PlainOperand } from './words.js';

// A rule is a command that the person typed, with no family and no destroying verb. It covers the calls that have all
// of its words, in any spelling.

const PUTS_BACK = setOf('--abort --quit apply pop');
/** These programs take several goals, in any order. */
const TAKES_GOALS = setOf('gradle gradlew just make mvn rake task');
const MAX_WORD = 500;

/**
 * A rule against `yarn` or `npm install` asks for another package manager, so it must not stop the other managers too.
 */
function isAboutItsManager({ program, subcommands, options, operands }: WordsMatch): boolean {
  return (
    usualName(program) === 'npm' && !options.length && [...subcommands, ...operands].every((word) => word === 'install')
  );
}

/** The rule for a typed command. Undefined if one of its words is not known. A word that holds a secret is left out. */
export function ruleOf(invocation: Invocation, disk: Disk, keepsOptions = true): CommandMatch | undefined {
  const line = commandLineOf(invocation);
  if (isMcpName(line.program) && (!keepsOptions || !line.args.length))
    return matchOf({ tokens: [DERIVED], derived: { program: line.program, subcommands: [] } });
  const { program, subcommands, options, operands } = plainWordsOf(line, invocation, disk);
  // A rule that the person wrote keeps a hidden value, such as a host's name, since it would stop more without it.
  const mask = keepsOptions ? redactSecretShaped : redact;
  const shown = mask([line.program, ...line.args].map(quoteIfNeeded).join(' '));
  const isShown = (word: string): boolean => shown.includes(word) && word.length <= MAX_WORD && mask(word) === word;
  const isTyped = ({ text, mayBeValue, isNoTarget }: PlainOperand): boolean =>
    isShown(text) && (keepsOptions ? line.args.some((word) => word.includes(text)) : !mayBeValue && !isNoTarget);
  const withoutSecret = (option: string): string =>
    isShown(option.replace(/^[^=]*=?/, '')) ? option : option.replace(/=.*/s, '');
  const typed = {
    options: keepsOptions ? [...new Set(options.map(withoutSecret))].sort() : [],
    operands: [...new Set(operands.filter(isTyped).map(({ text }) => text))].filter(Boolean),
  };
  const rule: WordsMatch = { kind: 'words', program, subcommands, ...typed };
  const kept = asKept(isAboutItsManager(rule) ? { ...rule, program: line.program } : rule);
  const isUsable = kept && ruleWordsOf(kept).every(isKnown) && typed.operands.length + typed.options.length <= 50;
  return isUsable && !isHelpOrDryRun(line) ? kept : undefined;
}

/** `folders` are those that a relative path of the rule may start from, beside the invocation's own. */
export function ruleCovers(rule: WordsMatch, context: Context): boolean {
  const { invocation, disk } = context;
  const lines = [commandLineOf(invocation), ...rewordingsOf(invocation, disk)];
  return lines.some((line) => coversLine(rule, line, context));
}

interface Context {
  invocation: Invocation;
  folders: () => string[];
  userHome: string;
  disk: Disk;
}

function coversLine(rule: WordsMatch, line: CommandLine, context: Context): boolean {
  const { invocation, disk } = context;
  const name = isAboutItsManager(rule) ? line.program : usualName(line.program);
  const isProgram = name === rule.program || (invocation.toolWords && line.program === mcpProgram(rule.program));
  if (!isProgram || isGuessed(invocation) || isHelpOrDryRun(line)) return false;
  const { subcommands, options, operands } = plainWordsOf(line, invocation, disk);
  const words = [...subcommands, ...operands.flatMap(({ text }) => [text, withoutSuffix(text)])];
  const [first, ...further] = rule.subcommands;
  const leading = subcommands[0] ?? operands.find(({ mayBeValue }) => !mayBeValue)?.text;
  if (first !== undefined && leading !== first && !(TAKES_GOALS.has(rule.program) && words.includes(first)))
    return false;
  // After another verb, as in `docker compose exec web migrate up`, the rule's own is only an argument.
  if (further.some((word, at) => subcommands[at + 1] !== word && endsSubcommands(subcommands[at + 1] ?? '')))
    return false;

  const values = options.map((option) => option.replace(/^[^=]*=?/, ''));
  // As in a deny list, a lone `*` stands for any words, or none. But `git add *` is `git add .`.
  const isAnything = (wanted: string): boolean => wanted === '*' && (first !== 'add' || words.includes('.'));
  const hasWord = (wanted: string): boolean =>
    isAnything(wanted) ||
    (rule.options.length > 0 && values.some((value) => fits(wanted, value))) ||
    words.some((word) => namesOperand(word, wanted, context));
  const hasOption = (wanted: string): boolean =>
    options.some(
      (option) =>
        fits(wanted, option) || option.startsWith(`${wanted}=`) || isGitsAbbreviation(rule.program, option, wanted),
    );
  const hasAll = [...further, ...rule.operands].every(hasWord) && rule.options.every(hasOption);
  return hasAll && !onlyLooksOrPutsBack(rule, invocation, words, options);
}

/** In a rule, `*` stands for any text, slashes too. */
function fits(wanted: string, word: string): boolean {
  return word === wanted || (wanted !== '*' && hasWildcard(wanted) && matchesWildcard(wanted, word));
}

function namesOperand(word: string, wanted: string, context: Context): boolean {
  const {
    invocation: { cwd, remote },
    folders,
    userHome,
    disk,
  } = context;
  if (fits(wanted, word) || (word.includes('@') && fits(wanted, word.slice(word.lastIndexOf('@') + 1)))) return true;
  // Every relative path lies under `/*`, and most under `~/*`, so these mean only the paths that are written so.
  if (['*', '/*', `${userHome}/*`, `${userHome}*`].includes(wanted)) return false;
  const given = pathIn(cwd, word);
  const isGlob = hasWildcard(word) && hasWildcard(wanted) && !remote;
  const named = isGlob ? disk.locate(given, false).map(({ real }) => real) : [given];
  const paths = [cwd, ...folders()].map((folder) => pathIn(folder, wanted));
  return paths.some(
    (path) => namesPath(given, path) || (hasWildcard(wanted) && named.some((each) => fits(path, each))),
  );
}

/** A glob takes in a hidden name only if it starts with the dot. */
function namesPath(given: string, path: string): boolean {
  const skipsIt = basename(path).startsWith('.') && !basename(given).startsWith('.');
  return given === path || (hasWildcard(given) && !skipsIt && matchesPath(given.split('/'), path.split('/'), false));
}

function isGitsAbbreviation(program: string, option: string, whole: string): boolean {
  return program === 'git' && option.length > '--abc'.length && whole.startsWith(option) && !whole.includes('=');
}

/** Whether a command only looks or restores. A rule does not stop that, unless it names that very use. */
function onlyLooksOrPutsBack(rule: WordsMatch, invocation: Invocation, words: string[], options: string[]): boolean {
  const [program = '', ...args] = ruleWordsOf(rule);
  if (!args.length && hasNoSubcommands(program)) return false;
  const last = rule.subcommands.at(-1);
  const takesSubcommand =
    !hasNoSubcommands(program) &&
    !hasNoWordsOfItsOwn(program) &&
    !rule.operands.length &&
    (last === undefined || !endsSubcommands(last));
  const next = takesSubcommand ? (words[last === undefined ? 0 : words.indexOf(last) + 1] ?? '') : '';
  const putsBack =
    (last === 'stash' && PUTS_BACK.has(next)) ||
    next === 'undo' ||
    options.some((option) => PUTS_BACK.has(option) && !args.includes(option));
  const isAboutReading = onlyReads({ program, args }) && rule.operands.length > 0;
  return reads(next) || putsBack || (onlyReads(invocation) && !isAboutReading);
}
