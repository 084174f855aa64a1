// A shell's `*` leaves out the names that start with a dot, unless it has been told otherwise.
import type { Invocation } from '../invocation.js';
import { MATCHES_HIDDEN, TRUNK, type Scope } from './scope.js';

const OPTION = /^(dot_?glob|glob_?dots)$/i;
const TURN_OPTIONS_ON = ['setopt', 'set', 'bash', 'zsh'];

/** Notes `shopt -s dotglob`, `bash -O dotglob` and zsh's `setopt glob_dots`, and what surely undoes them. */
export function noteGlobOption({ program, args, branches }: Invocation, scope: Scope): void {
  if (!args.some((word) => OPTION.test(word))) return;
  const hasFlag = (letter: string): boolean => args.some((word) => word.startsWith('-') && word.includes(letter));
  const turnsOn = program === 'shopt' ? hasFlag('s') : TURN_OPTIONS_ON.includes(program);
  const turnsOff = program === 'shopt' ? hasFlag('u') : program === 'unsetopt';
  if (turnsOn || (turnsOff && !branches.length))
    scope.set(MATCHES_HIDDEN, { values: turnsOn ? ['on'] : [], exported: true, branch: TRUNK });
}

/** Bash turns `dotglob` on by itself when GLOBIGNORE is set. */
export function globsMatchHidden(scope: Scope): boolean {
  return Boolean(scope.get(MATCHES_HIDDEN)?.values[0] ?? scope.get('GLOBIGNORE')?.values[0]);
}
