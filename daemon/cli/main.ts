#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { VERSION } from '../common/locations.js';
import { CliError, EXIT } from './exit.js';

const COMMANDS = ['scars', 'forget', 'approvals', 'memory', 'import', 'status', 'demo', 'serve'];
const SERVICE_COMMANDS = ['setup', 'uninstall', 'start', 'stop', 'doctor', 'logs'];

const program = new Command('scar')
  .description('Remembers the command you denied in Hermes Agent, and stops that shape before it runs again.')
  .version(VERSION)
  .addHelpText(
    'after',
    '\nExit codes: 0 done, 1 would be blocked or a fault was found, 2 refused or bad usage, 3 no daemon.',
  )
  .exitOverride();

// The daemon lives for months, so it leaves the other commands and their libraries unloaded.
for (const name of process.argv[2] === 'serve' ? ['serve'] : [...COMMANDS, ...SERVICE_COMMANDS]) {
  const { register } = (await import(`./${name}.js`)) as { register(program: Command): void };
  register(program);
}

// `scar list | head` closes the pipe early.
process.stdout.on('error', () => undefined);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.refused;
  } else {
    console.error(`scar: ${(error as Error).message}`);
    process.exitCode = error instanceof CliError ? error.exitCode : EXIT.refused;
  }
}
