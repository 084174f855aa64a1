import { resolve } from 'node:path';
import type { Command } from 'commander';
import { inWords } from '../../proto/outcome.js';
import { callerFor, homeCommand, show, type Shared } from './ask.js';
import { call } from './client.js';

const DESCRIPTION =
  "take in another ledger or a nodecode scar.json; with no file, memory-shield's settings from config.yaml";

export function register(program: Command): void {
  homeCommand(program, 'import [file]', DESCRIPTION).action(async (file: string | undefined, options: Shared) => {
    const result = await call('import', { caller: await callerFor(options), file: file && resolve(file) });
    show(result, inWords(result), options);
  });
}
