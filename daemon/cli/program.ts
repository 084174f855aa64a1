import { Command, CommanderError } from 'commander';
import { VERSION } from '../common/locations.js';
import { EXIT } from './exit.js';

const COMMANDS = ['scars', 'forget', 'approvals', 'memory', 'import', 'status', 'demo', 'serve'];
const SERVICE_COMMANDS = ['setup', 'uninstall', 'start', 'stop', 'doctor', 'logs'];

const program = new Command('scar')
  .description('Remembers the command you denied an agent, and stops that shape before it runs again.')
  .version(VERSION)
  .addHelpText(
    'after',
    '\nExit codes: 0 done, 1 would be blocked or a fault was found, 2 refused or bad usage, 3 no daemon.',
  )
  .exitOverride();

async function load(names: string[]): Promise<void> {
  for (const name of names) {
    const { register } = (await import(`./${name}.js`)) as { register(program: Command): void };
    register(program);
  }
}

// Loading is most of a command's time, so only help and a mistyped command load them all.
const wanted = process.argv[2] ?? '';
const modules = [...COMMANDS, ...SERVICE_COMMANDS];
const likeliest = modules.includes(wanted) ? wanted : 'scars';
program.enablePositionalOptions();
await load([likeliest]);
if (!program.commands.some((command) => command.name() === wanted)) {
  await load(modules.filter((name) => name !== likeliest));
}

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) throw error;
  process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.refused;
}
