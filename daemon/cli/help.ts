import { Help, type Command } from 'commander';
import { COMMAND_GROUPS } from '../common/commands.js';

const ORDER = COMMAND_GROUPS.flatMap(({ names }) => names);

/** Lists the commands in groups, the most used first. */
export function groupCommands(program: Command): void {
  for (const command of program.commands) {
    command.helpGroup(COMMAND_GROUPS.find(({ names }) => names.includes(command.name()))?.heading ?? 'Other commands:');
  }
  program.configureHelp({
    visibleCommands: ({ commands }) => commands.toSorted((a, b) => ORDER.indexOf(a.name()) - ORDER.indexOf(b.name())),
    subcommandTerm: (command) => new Help().subcommandTerm(command).replace(' [options]', ''),
  });
}
