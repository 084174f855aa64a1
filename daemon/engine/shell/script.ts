// Reading a text as a script, and the life of the shell that runs it.
import type { ParsedScript } from 'unbash';
import { UNKNOWN } from '../../common/unknown.js';
import { isTooLong } from '../limits.js';
import type { Frame } from './frame.js';
import { costOfParsing, parse } from './parse.js';
import { rewrite } from './zsh/rewrite.js';

const SCRIPT_COST = 200;
export const DEFAULT_IFS = ' \t\n';

/** Reads a script in the frame's own shell, and returns what it would print. */
export function readScript(text: string, frame: Frame): string {
  if (isTooLong(text)) return frame.giveUp('too-long');
  frame.reader.budget.spend(SCRIPT_COST + costOfParsing(text));
  return readParsed(text, parse(text, frame.trail.length === 0), frame.entering(text));
}

/** `position` is where the text starts in the frame's source. */
export function readParsed(text: string, script: ParsedScript, frame: Frame, position = 0): string {
  const rewritten = rewrite(text, script, frame);
  if (!rewritten) return frame.walk(script);
  const source = frame.source.rewritten(rewritten.text, position);
  return frame.with({ source, position: 0, inDoubt: frame.doubtful || rewritten.isGuess }).walk(rewritten.script);
}

/** Reads a script in a new shell process, with `$0` and its arguments. */
export function readInNewShell(text: string, frame: Frame, [name = 'sh', ...args]: readonly string[] = []): string {
  const shell = frame.child('process');
  shell.assign('IFS', [DEFAULT_IFS], false);
  for (const variable of ['0', 'BASH_SOURCE']) shell.assign(variable, [name], false);
  shell.assign('@', args, false);
  shell.assign('$', [`${UNKNOWN}.pid`], false);
  return readScript(text, shell) + readTraps(shell);
}

/** Text that some program hands to `sh -c`. */
export function runInShell(text: string, frame: Frame): string {
  frame.reader.noteSplit(text);
  return frame.follow('sh -c', 'script', (inner) => readInNewShell(text, inner));
}

export function inSubshell(frame: Frame, work: (frame: Frame) => string): string {
  const subshell = frame.child('subshell');
  return work(subshell) + readTraps(subshell);
}

/** Call this before anything that could end the shell. From then on, its traps may run at any point. */
export function armTraps({ scope, reader }: Frame): void {
  if (!scope.traps.length || scope.traps.at(-1)?.earliest) return;
  reader.budget.spend(scope.own.size + scope.traps.length);
  const earliest = new Map(scope.own);
  for (const trap of scope.traps) trap.earliest ??= earliest;
}

function readTraps({ scope }: Frame): string {
  return scope.traps.map((trap) => trap.read(trap.earliest ?? scope.own)).join('');
}
