import { Command, CommanderError } from 'commander';
import { VERSION } from '../common/locations.js';
import { EXIT, reportFailure } from './exit.js';
import { groupCommands } from './help.js';

/** `status` and `service` load every host, and with them the engine. */
const MODULES = ['scars', 'undo', 'forget', 'demo', 'serve', 'logs', 'hermes', 'status', 'service'];

/** Loading is most of a command's time, so it stops at the module that has the command. */
async function programFor(wanted = ''): Promise<Command> {
  const program = new Command('scar')
    .description('Remembers your No to an agent, and stops the same thing in any wording.')
    .version(VERSION)
    .addHelpText(
      'after',
      '\nIn a chat, type !scar, or /scar in Hermes. `scar <command> --help` gives its options.\nExit codes: 0 done, 1 would be blocked, a fault was found or not all is back, 2 refused or bad usage, 3 no daemon.',
    )
    .enablePositionalOptions()
    .exitOverride();
  for (const name of MODULES) {
    const { register } = (await import(`./${name}.js`)) as { register(program: Command): void };
    register(program);
    if (program.commands.some((command) => command.name() === wanted)) break;
  }
  groupCommands(program);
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
