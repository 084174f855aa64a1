import type { Command } from 'commander';
import { quote } from '../common/text.js';
import { askAndShow, homeCommand, type Shared } from './ask.js';

/** The commands that are `/scar` under another roof. */
const SAME_AS_SLASH = {
  list: 'show every scar, and how often it has stopped a call',
  'check <command...>': 'say whether a command would be stopped (exit 1 if so)',
  'explain <command...>': 'show how a command is read: invocations, trails, tokens and scars',
  'deny <command...>': "keep a command's shape now",
  'pass [code]': 'let one blocked call through once, or list the recent blocks',
  'except <id> <place>': 'let a scar ignore one path or folder name',
  'unexcept <id> [place]': 'undo one exception, or all of them',
  'expire <id> <duration>': 'end a scar after 30m, 12h, 7d or 2w; `never` undoes it',
  'history [count]': 'show scars kept, calls blocked, passes and forgets',
};

/** Puts back the quotes that the person's shell took off. */
function quoted(word: string): string {
  return /^[^\s'"]+$/.test(word) ? word : quote(word);
}

export function register(program: Command): void {
  for (const [usage, description] of Object.entries(SAME_AS_SLASH)) {
    const command = homeCommand(program, usage, description);
    const takesCommand = usage.includes('...');
    // So that `scar check rm -rf out` needs no quotes.
    command.allowUnknownOption(takesCommand).action(() => {
      const words = takesCommand && command.args.length > 1 ? command.args.map(quoted) : command.args;
      return askAndShow('scar', [command.name(), ...words], command.opts<Shared>());
    });
  }
}
