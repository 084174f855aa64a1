import { Command, CommanderError } from 'commander';
import { VERSION } from '../common/locations.js';
import { EXIT, reportFailure } from './exit.js';

const COMMANDS = ['scars', 'forget', 'approvals', 'memory', 'import', 'status', 'demo', 'serve'];
const SERVICE_COMMANDS = ['setup', 'uninstall', 'start', 'stop', 'doctor', 'logs'];
const MODULES = [...COMMANDS, ...SERVICE_COMMANDS];

async function load(program: Command, names: string[]): Promise<void> {
  for (const name of names) {
    const { register } = (await import(`./${name}.js`)) as { register(program: Command): void };
    register(program);
  }
}

/** Loading is most of a command's time, so only help and a mistyped command load them all. */
async function programFor(wanted = ''): Promise<Command> {
  const program = new Command('scar')
    .description('Remembers the command you denied an agent, and stops that shape before it runs again.')
    .version(VERSION)
    .addHelpText(
      'after',
      '\nExit codes: 0 done, 1 would be blocked or a fault was found, 2 refused or bad usage, 3 no daemon.',
    )
    .enablePositionalOptions()
    .exitOverride();
  const likeliest = MODULES.includes(wanted) ? wanted : 'scars';
  const others = MODULES.filter((name) => name !== likeliest);
  await load(program, [likeliest]);
  if (!program.commands.some((command) => command.name() === wanted)) await load(program, others);
  return program;
}

/** Runs `scar` with these arguments, and sets the exit code. */
export async function run(words: string[]): Promise<void> {
  try {
    const program = await programFor(words[0]);
    await program.parseAsync(words, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.refused;
    else reportFailure(error as Error);
  }
}
