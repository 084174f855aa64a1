import { resolve } from 'node:path';
import type { Command } from 'commander';
import { inWords } from '../../proto/outcome.js';
import { quote } from '../common/text.js';
import { askAndShow, callerFor, homeCommand, show, type Shared } from './ask.js';
import { call } from './client.js';

/** The commands that are `/scar` under another roof. */
const SAME_AS_SLASH = {
  list: 'show every scar, and how often it has stopped a call',
  'check <command...>': 'say whether a command would be stopped (exit 1 if so)',
  'explain <command...>': 'show how a command is read: invocations, trails, tokens and scars',
  'deny <command...>': "keep a command's shape now",
  'pass [code]': 'let one blocked call through once (`last` for the latest), or list the recent blocks',
  'except <id> <places...>': 'let a scar, or `all`, ignore some paths or names, with commas between them',
  'unexcept <id> [places...]': 'undo some exceptions, or all of them',
  'spare <id> <on|off>': "let the agent's own scratch and proven caches be deleted",
  'soften <id>': 'make a scar ask on a card instead of blocking',
  'harden <id>': 'make it block again',
  'pause <duration>': 'suspend the scars in every chat of this profile',
  resume: 'end every pause',
  'set <key> <value>': 'change a setting, such as memory_shield.enabled',
  'expire <id> <duration>': 'end a scar after 30m, 12h, 7d or 2w; `never` undoes it',
  'history [count]': 'show scars kept, calls blocked, passes and forgets',
};

/** Puts back the quotes that the person's shell took off. */
function quoted(word: string): string {
  return /^[^\s'"]+$/.test(word) ? word : quote(word);
}

/** The words of `scar check rm -rf out --json` are all the command's, but for scar's own options at the end. */
function commandIn(cli: Command): string {
  const words = cli.args;
  const own = (at: number): boolean => /^--(json$|home(=|$))/.test(words[at] ?? '') || words[at - 1] === '--home';
  const end = words.findLastIndex((_, at) => !own(at)) + 1;
  cli.parseOptions(words.slice(end));
  return (end > 1 ? words.slice(0, end).map(quoted) : words.slice(0, 1)).join(' ');
}

export function register(program: Command): void {
  for (const [usage, description] of Object.entries(SAME_AS_SLASH)) {
    const command = homeCommand(program, usage, description);
    const takesCommand = usage.includes('<command...>');
    command.passThroughOptions(takesCommand).action(() => {
      const words = takesCommand ? [commandIn(command)] : command.args;
      return askAndShow('scar', [command.name(), ...words], command.opts<Shared>());
    });
  }

  homeCommand(
    program,
    'memory [words...]',
    'the memory shield: status, log [n], snapshots, diff <n>, restore <n>, forget <text>, whoami',
  ).action((words: string[], options: Shared) => askAndShow('memory-shield', words, options));

  homeCommand(
    program,
    'import [file]',
    "take in another ledger or a nodecode scar.json; with no file, memory-shield's settings from config.yaml",
  ).action(async (file: string | undefined, options: Shared) => {
    const result = await call('import', { caller: await callerFor(options), file: file && resolve(file) });
    show(result, inWords(result), options);
  });
}
