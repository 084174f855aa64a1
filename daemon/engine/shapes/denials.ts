import { normalize } from 'node:path/posix';
import type { Denial } from '../../../proto/notes.js';
import { digestOf } from '../../common/digest.js';
import { isKnown } from '../../common/unknown.js';
import type { Disk } from '../../disk/disk.js';
import { MAX_PATH, pathIn, upFrom } from '../../disk/paths.js';
import { isMcpName } from '../../programs/mcp.js';
import { WRITE, type CommandLine } from '../../programs/program.js';
import { carriesNoCommand, filesOpenedBy, namedEffectsOf, rowOf } from '../../programs/table.js';
import { programName, type Invocation } from '../invocation.js';
import { SQL_CLIENTS } from '../shell/readers/sql-clients.js';
import { commandLineOf, isGuessed, isHarmless, isHelpOrDryRun, onlyCarries } from './command-line.js';
import { inputOf } from './console-input.js';
import { isOption } from './operands.js';
import { plainWordsOf, withoutSuffix } from './words.js';

// A No that leaves no scar holds for its chat. Only digests of its words are kept.

const MAX_WORDS_IN_FRONT = 2;
const MAX_TARGETS = 200;

export type Work = Required<Pick<Denial, 'work' | 'targets' | 'values' | 'above'>>;

/**
 * For these programs the order of operands says which is the source. Elsewhere order is ignored, since an operand may
 * be an option's value.
 */
const KEEPS_ORDER = ['cp', 'ln', 'mv', 'rsync', 'scp'];

/** With the values of `--name=value`, and with `./a/` as `a`. */
function operandsIn({ program, args }: CommandLine): string[] {
  const words = args.flatMap((word) => {
    if (!isOption(word)) return word;
    return word.includes('=') ? word.slice(word.indexOf('=') + 1) : [];
  });
  const operands = words.map((word) => (word.includes('/') ? normalize(`${word}/.`) : word));
  return KEEPS_ORDER.includes(program) ? operands : operands.sort();
}

/**
 * Code without its blank lines, comment lines and kind of quotes, so that changing only those does not get past a No.
 */
function plainCode(code: string): string {
  const lines = code.split('\n').map((line) => line.trimEnd().replaceAll('"', "'"));
  return lines.filter((line) => line && !line.trimStart().startsWith('#')).join('\n');
}

/** Input counts where it says what to do. An answer piped to a prompt does not. */
function instructionsOf(line: CommandLine, { code, stdin }: Invocation): string {
  if (SQL_CLIENTS.includes(line.program)) return stdin;
  const isInline = line.args.every((word) => isOption(word) || word === '-');
  return isInline && code !== undefined ? plainCode(code) : inputOf(line, stdin).trim();
}

/** The key under which version 0.2.0 stored a denial. */
export function fingerprintOf(invocation: Invocation): string {
  const line = commandLineOf(invocation);
  const work = [line.program, operandsIn(line), instructionsOf(line, invocation), isHelpOrDryRun(line)];
  return digestOf(JSON.stringify(work));
}

/** The invocations that do something of their own. */
export function workingIn(invocations: Invocation[]): Invocation[] {
  return invocations.filter(
    (each, at) => !isHarmless(each) && !isGuessed(each) && !onlyCarries(each, invocations[at + 1]),
  );
}

/** The command line, and those that it would be without one or two unknown words in front. */
export function linesIn(invocation: Invocation): CommandLine[] {
  const line = commandLineOf(invocation);
  if (carriesNoCommand(line.program) || isMcpName(line.program)) return [line];
  const starts = line.args.flatMap((word, at) => (isOption(word) ? [] : at)).slice(0, MAX_WORDS_IN_FRONT);
  const behind = starts.map((at) => ({
    ...invocation,
    program: programName(line.args[at] ?? ''),
    args: line.args.slice(at + 1),
  }));
  return [line, ...behind.filter((each) => !isHarmless(each)).map(commandLineOf)];
}

export function workOf(line: CommandLine, invocation: Invocation, disk: Disk): Work {
  const { program, subcommands, operands } = plainWordsOf(line, invocation, disk);
  const work = digestOf(JSON.stringify([program, subcommands, isHelpOrDryRun(line)]));
  const code =
    instructionsOf(line, invocation)
      .replace(/[\s;]+/g, ' ')
      .trim() || inlineCodeOf(line, invocation);
  if (code) return { work, targets: [digestOf(code)], values: [], above: [] };

  const isPath = (text: string): boolean =>
    !text.includes('://') &&
    (text.includes('/') ||
      program === WRITE ||
      (!invocation.remote && isKnown(invocation.cwd + text) && disk.exists(pathIn(invocation.cwd, text))));
  const isBranch = program === 'git' && operands[0]?.isNoTarget;
  const changed = line.program === invocation.program && program !== 'git' ? namedEffectsOf(invocation) : [];
  const files = changed
    .filter(({ kind }) => kind !== 'create')
    .flatMap(({ path, from }) => [path, from?.path ?? []].flat());
  const words = operands
    .filter(({ isNoTarget }) => !isNoTarget)
    .map(({ text, mayBeValue }) => ({ text: withoutSuffix(text), mayBeValue }));
  // The targets of a program that changes files are those files. A download's target is its address.
  const isByFiles = files.length > 0 && rowOf(line).words === 'data' && !words.some(({ text }) => text.includes('://'));
  const named = (
    isByFiles ? files.map((path) => ({ text: pathIn(invocation.cwd, path), mayBeValue: false })) : words
  ).slice(0, MAX_TARGETS);
  const placed = named.map(({ text, mayBeValue }) => ({
    text: !isBranch && isPath(text) ? pathIn(invocation.cwd, text) : text,
    mayBeValue,
  }));
  const digests = (texts: string[]): string[] => [...new Set(texts)].map((text) => digestOf(text, 12));
  return {
    work,
    targets: digests(placed.filter(({ mayBeValue }) => !mayBeValue).map(({ text }) => text)),
    values: digests(placed.filter(({ mayBeValue }) => mayBeValue).map(({ text }) => text)),
    above: digests(
      placed.flatMap(({ text }) => (text.startsWith('/') && text.length < MAX_PATH ? upFrom(text).slice(1) : [])),
    ),
  };
}

/** The code of `python -c` and its kin. A script that is named has become the program. */
function inlineCodeOf({ program }: CommandLine, invocation: Invocation): string {
  return program === invocation.program && invocation.code !== undefined ? plainCode(invocation.code) : '';
}

/**
 * Whether two commands do the same work: the same program and subcommands, and targets that overlap, or none on either
 * side.
 */
export function isSameWork(a: Work, { work, targets = [], values = [], above = [] }: Denial): boolean {
  if (a.work !== work) return false;
  if (!a.targets.length && !targets.length) return true;
  const meets = (some: string[], ...others: string[][]): boolean =>
    others.flat().some((digest) => some.includes(digest));
  return meets(a.targets, targets, values, above) || meets(targets, a.values, a.above);
}

/** The real paths of the files whose content an invocation takes in. */
export function filesReadBy(invocation: Invocation, disk: Disk): string[] {
  const words = invocation.remote ? [] : filesOpenedBy(invocation).slice(0, MAX_TARGETS);
  const spots = words.flatMap((word) => disk.locate(pathIn(invocation.cwd, word), true));
  return spots.filter(({ real, rest }) => !rest.length && disk.entry(real).kind === 'file').map(({ real }) => real);
}
