#!/usr/bin/env node
import { printable } from '../common/text.js';
import { askAndShow } from './ask.js';
import { CliError, EXIT } from './exit.js';

// `scar list | head` closes the pipe early.
process.stdout.on('error', () => undefined);

const words = process.argv.slice(2).join(' ');
try {
  // The commonest command has nothing to parse, and loading the parser would be a third of its time.
  if (words === 'list' || words === 'list --json') await askAndShow('scar', ['list'], { json: words !== 'list' });
  else await import('./program.js');
} catch (error) {
  console.error(printable(`scar: ${(error as Error).message}`));
  process.exitCode = error instanceof CliError ? error.exitCode : EXIT.refused;
}
