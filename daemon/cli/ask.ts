import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import type { Given, Result } from '../../proto/methods.js';
import type { Outcome } from '../../proto/outcome.js';
import { PROGRAM_SURFACE } from '../common/locations.js';
import { printable, printableJson } from '../common/text.js';
import { defaultHome, enclosingHost } from '../hosts/homes.js';
import { call } from './client.js';
import { EXIT } from './exit.js';

/** Putting files back can take far longer than any answer. */
const UNDO_MS = 3_700_000;

export interface Shared {
  home?: string;
  json?: boolean;
}

/** A command that asks the daemon about one Hermes home. */
export function homeCommand(program: Command, usage: string, description: string): Command {
  return program
    .command(usage)
    .description(description)
    .option('--home <folder>', "the Hermes home (default: $HERMES_HOME, else ~/.hermes, else scar's own)")
    .option('--json', 'print the result as JSON');
}

export async function callerFor({ home }: Shared): Promise<Given<'command'>['caller']> {
  const host = await enclosingHost();
  return {
    surface: PROGRAM_SURFACE,
    skips_cards: false,
    home: home ? resolve(home) : (host?.home ?? defaultHome()),
    // The model's command is not a person's, where the host tells them apart.
    single_query: host?.isModel ?? false,
    user_home: homedir(),
    cwd: process.cwd(),
    utc_offset: -new Date().getTimezoneOffset(),
  };
}

/** Runs what the slash command of that name would. */
export async function ask(
  name: Given<'command'>['name'],
  words: string[],
  options: Shared,
): Promise<Result<'command'>> {
  return call(
    'command',
    { caller: await callerFor(options), name, text: words.join(' ') },
    ['undo', 'diff'].includes(words[0] ?? '') ? UNDO_MS : undefined,
  );
}

/** Prints a result, and sets the exit code by it. */
export function show(result: Outcome, text: string, { json }: Shared): void {
  if (json) printJson({ ...result, text: undefined });
  else if (result.ok) process.stdout.write(`${printable(text)}\n`);
  else console.error(printable(text));
  process.exitCode = exitCodeOf(result);
}

function exitCodeOf({ blocked, whole, ok }: Outcome): number {
  if (blocked || whole === false) return EXIT.found;
  return ok ? EXIT.ok : EXIT.refused;
}

export async function askAndShow(name: Given<'command'>['name'], words: string[], options: Shared): Promise<void> {
  const result = await ask(name, words, options);
  show(result, result.text, options);
}

export function printJson(value: unknown): void {
  console.log(printableJson(JSON.stringify(value, null, 2)));
}
