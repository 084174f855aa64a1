import type { Command } from 'commander';
import { COMMANDS } from '../common/commands.js';
import { printable } from '../common/text.js';
import { enclosingHost } from '../hosts/homes.js';
import { ask, askAndShow, homeCommand, show, type Shared } from './ask.js';
import { CliError } from './exit.js';
import { saysYes } from './question.js';

export function register(program: Command): void {
  homeCommand(program, `forget ${COMMANDS.forget.takes}`, COMMANDS.forget.help)
    .option('-y, --yes', 'do not ask')
    .action(async (ids: string[], options: Shared & { yes?: boolean }) => {
      // `!scar forget 3` has no terminal to confirm on, and must work as a notice spells it.
      const namesScars = ids.every((word) => /^(last|[#\d,]+)$/i.test(word));
      if (options.yes || !namesScars || (await enclosingHost()) || (await confirmed(ids, options)))
        await askAndShow('scar', ['forget', ...ids], options);
    });
}

async function confirmed(ids: string[], options: Shared): Promise<boolean> {
  if (!process.stdin.isTTY) throw new CliError('There is no terminal to confirm on. Add --yes.');
  const listing = await ask('scar', ['list'], options);
  if (!listing.ok) {
    show(listing, listing.text, options);
    return false;
  }
  const scars = listing.scars as { id: number; receipt: string; preview: string }[];
  const lines = ids
    .flatMap((word) => word.split(','))
    .filter(Boolean)
    .map((id) => {
      const number = id.toLowerCase() === 'last' ? listing.last : Number(id.replace(/^#/, ''));
      const scar = scars.find((each) => each.id === number);
      const inFiles = listing.rules_files ? ' A rule in a file ends when you delete its line.' : '';
      if (!scar) throw new CliError(`There is no scar with that id. \`scar list\` shows them.${inFiles}`);
      return `${scar.receipt}: ${scar.preview}`;
    });
  console.error(printable(lines.join('\n')));
  if (await saysYes(`Forget ${lines.length > 1 ? 'them' : 'it'}?`, 'no')) return true;
  throw new CliError('Nothing was forgotten.');
}
