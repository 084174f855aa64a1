import { Help, type Command } from 'commander';

const GROUPS = Object.entries({
  'Everyday commands:':
    'list deny ask protect hide pass undo diff forget except unexcept narrow soften harden spare expire pause resume check explain history status',
  'Setup commands:': 'setup doctor uninstall set export import start stop logs serve demo',
  'Hermes only:': 'approvals memory',
}).map(([heading, names]) => ({ heading, names: names.split(' ') }));

const ORDER = GROUPS.flatMap(({ names }) => names);

/** Lists the commands in groups, the most used first. */
export function groupCommands(program: Command): void {
  for (const command of program.commands) {
    command.helpGroup(GROUPS.find(({ names }) => names.includes(command.name()))?.heading ?? 'Other commands:');
  }
  program.configureHelp({
    visibleCommands: ({ commands }) => commands.toSorted((a, b) => ORDER.indexOf(a.name()) - ORDER.indexOf(b.name())),
    subcommandTerm: (command) => new Help().subcommandTerm(command).replace(' [options]', ''),
  });
}
