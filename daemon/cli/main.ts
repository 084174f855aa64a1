#!/usr/bin/env node
import { printable } from '../common/text.js';
import { CliError, EXIT } from './exit.js';

// `scar list | head` closes the pipe early.
process.stdout.on('error', () => undefined);

/** The commonest command has nothing to parse, and loading the parser would be a third of its time. */
async function list(json: boolean): Promise<void> {
  // env-paths imports node:process, which reads each of its properties. These load whole modules when they are read.
  for (const name of ['stdin', 'report', 'allowedNodeEnvironmentFlags']) {
    Object.defineProperty(process, name, { enumerable: false });
  }
  const { askAndShow } = await import('./ask.js');
  await askAndShow('scar', ['list'], { json });
}

const words = process.argv.slice(2).join(' ');
try {
  if (words === 'list' || words === 'list --json') await list(words !== 'list');
  else await import('./program.js');
} catch (error) {
  console.error(printable(`scar: ${(error as Error).message}`));
  process.exitCode = error instanceof CliError ? error.exitCode : EXIT.refused;
}
