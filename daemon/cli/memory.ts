import type { Command } from 'commander';
import { askAndShow, homeCommand, type Shared } from './ask.js';

const VERBS = 'status, log [n], snapshots, diff <n>, restore <n>, forget <text>, whoami';

export function register(program: Command): void {
  homeCommand(program, 'memory [words...]', `the memory shield: ${VERBS}`).action((words: string[], options: Shared) =>
    askAndShow('memory-shield', words, options),
  );
}
