import { normalize } from 'node:path/posix';
import { digestOf } from '../../common/digest.js';
import type { CommandLine } from '../../programs/program.js';
import type { Invocation } from '../invocation.js';
import { SQL_CLIENTS } from '../shell/readers/sql-clients.js';
import { commandLineOf, isGuessed, isHarmless, isHelpOrDryRun, onlyCarries } from './command-line.js';
import { inputOf } from './console-input.js';
import { isOption } from './operands.js';

/** For these the order says which is the source. Elsewhere an operand may be an option's value, and move with it. */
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

/** Code is the same work with other blank lines, comment lines or quotes. */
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

/**
 * A digest of what an invocation does, under any wrapper, quoting or order of options. Undefined if it is harmless,
 * or only runs the `next` one.
 */
export function fingerprintOf(invocation: Invocation, next: Invocation | undefined): string | undefined {
  if (isHarmless(invocation) || isGuessed(invocation) || onlyCarries(invocation, next)) return undefined;
  const line = commandLineOf(invocation);
  const work = [line.program, operandsIn(line), instructionsOf(line, invocation), isHelpOrDryRun(line)];
  return digestOf(JSON.stringify(work));
}
