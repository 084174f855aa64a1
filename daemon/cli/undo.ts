import type { Command } from 'commander';
import { COMMANDS } from '../common/commands.js';
import { printable, quote } from '../common/text.js';
import { enclosingHost } from '../hosts/homes.js';
import { ask, homeCommand, show, type Shared } from './ask.js';
import { CliError } from './exit.js';
import { isTerminal, saysYes } from './question.js';

const PROGRESS_MS = 500;
const CLEAR_LINE = '\r\x1B[K';
/** By how a line of a diff starts. */
const COLOURS: [start: RegExp, code: number][] = [
  [/^(---|\+\+\+) (a\/|b\/|\/)/, 1],
  [/^@@/, 36],
  [/^-/, 31],
  [/^\+/, 32],
];

interface UndoOptions extends Shared {
  force?: boolean;
  dryRun?: boolean;
  clear?: boolean;
}

/** Shows an undo's progress. Returns the function that stops showing it. */
function showProgress(options: Shared): () => void {
  let hasEnded = false;
  const timer = setInterval(async () => {
    const result = await ask('scar', ['undo', '--progress'], options).catch(() => undefined);
    if (!hasEnded && result?.ok && result.total) process.stderr.write(`${CLEAR_LINE}${printable(result.text)}`);
  }, PROGRESS_MS);
  return () => {
    hasEnded = true;
    clearInterval(timer);
    process.stderr.write(CLEAR_LINE);
  };
}

async function undo(operands: string[], options: UndoOptions): Promise<void> {
  const { force, dryRun, clear } = options;
  if (clear && isTerminal() && !(await saysYes('Delete all that the journal keeps?', 'no')))
    throw new CliError('The journal stays.');
  const switches = Object.entries({ force, 'dry-run': dryRun, clear }).flatMap(([name, isOn]) =>
    isOn ? `--${name}` : [],
  );
  const endProgress = operands.length && process.stderr.isTTY ? showProgress(options) : undefined;
  const result = await ask('scar', ['undo', ...switches, '--', ...operands.map(quote)], options).finally(endProgress);
  show(result, result.text, options);
}

function coloured(line: string): string {
  const [, code] = COLOURS.find(([start]) => start.test(line)) ?? [];
  return code ? `\x1B[${code}m${line}\x1B[0m` : line;
}

async function diff(operands: string[], options: Shared): Promise<void> {
  // A host gives its model the output of `!scar diff`.
  const switches = (await enclosingHost()) ? ['--mask'] : [];
  const result = await ask('scar', ['diff', ...switches, '--', ...operands.map(quote)], options);
  const { stdout } = process;
  if (!result.ok || options.json || !stdout.isTTY || !stdout.hasColors()) return show(result, result.text, options);
  stdout.write(`${printable(result.text).split('\n').map(coloured).join('\n')}\n`);
}

export function register(program: Command): void {
  homeCommand(program, `undo ${COMMANDS.undo.takes}`, COMMANDS.undo.help)
    .option('--dry-run', 'only say what would be put back')
    .option('--force', 'also replace files that have changed since')
    .option('--clear', 'delete all that the journal keeps')
    .action((_what: unknown, _paths: unknown, options: UndoOptions, { args }: Command) => undo(args, options));
  homeCommand(program, `diff ${COMMANDS.diff.takes}`, COMMANDS.diff.help).action(
    (_what: unknown, _paths: unknown, options: Shared, { args }: Command) => diff(args, options),
  );
}
