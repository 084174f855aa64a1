#!/usr/bin/env node
import { createRequire } from 'node:module';

// `scar list | head` closes the pipe early.
process.stdout.on('error', () => undefined);

const [command, ...flags] = process.argv.slice(2);
if (command === 'list' && flags.every((flag) => flag === '--json')) {
  // Loading modules is most of a command's time, so the commonest command is built into one file, with no parser.
  createRequire(import.meta.url)('./list.cjs');
} else {
  const { reportFailure } = await import('./exit.js');
  await import('./program.js').catch(reportFailure);
}
