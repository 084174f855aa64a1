import { resolve } from 'node:path';
import type { Command } from 'commander';
import { inWords } from '../../proto/outcome.js';
import { COMMANDS } from '../common/commands.js';
import { quote } from '../common/text.js';
import { askAndShow, callerFor, homeCommand, show, type Shared } from './ask.js';
import { call } from './client.js';

/** These commands are defined in files of their own. */
const ELSEWHERE = ['undo', 'diff', 'forget', 'status'];

const PATH_RULES = ['protect', 'hide'];
const RULES = ['deny', 'ask', ...PATH_RULES];

/** Restores the quotes that the person's shell took off. */
function quoted(word: string): string {
  return /^[^\s'"]+$/.test(word) ? word : quote(word);
}

function quotedPath(word: string): string {
  return word.includes('\\') ? quote(word) : quoted(word);
}

/** The words of `scar check rm -rf out --json` are all the command's, but for scar's own options at the end. */
function commandIn(cli: Command): string {
  const words = cli.args;
  // After a command of several words, the daemon tells whose `--branch` it is.
  const isQuoted = /\s/.test(words[0] ?? '') && RULES.includes(cli.name());
  const valued = ['--home', '--why', ...(isQuoted ? ['--branch', '--unless'] : [])];
  const own = (at: number): boolean =>
    ['--json', '--here', '--shared', ...valued].includes(words[at]?.split('=', 1)[0] ?? '') ||
    valued.includes(words[at - 1] ?? '');
  const end = words.findLastIndex((_, at) => !own(at)) + 1;
  cli.parseOptions(words.slice(end));
  return (end > 1 ? words.slice(0, end).map(quoted) : words.slice(0, 1)).join(' ');
}

/** The options that the daemon reads, as they are typed in a chat. */
function optionWords(options: Record<string, unknown>): string[] {
  return ['here', 'shared', 'why', 'branch', 'unless'].flatMap((name) => {
    const value = options[name];
    if (typeof value === 'string') return [`--${name}`, quote(value)];
    return value ? `--${name}` : [];
  });
}

function addRuleOptions(command: Command): void {
  command
    .option('--shared', "write it in the project's .scar.yaml")
    .option('--why <text>', 'the reason, which agents are told')
    .option('--branch <name>', 'only on this git branch');
  if (PATH_RULES.includes(command.name())) return;
  command
    .option('--here', 'only in this project')
    .option('--unless <words>', 'let a command run that has these words too');
}

export function register(program: Command): void {
  for (const [name, { takes, help }] of Object.entries(COMMANDS).filter(([each]) => !ELSEWHERE.includes(each))) {
    const command = homeCommand(program, `${name} ${takes}`.trim(), help);
    if (RULES.includes(name)) addRuleOptions(command);
    const takesCommand = takes === '<command...>';
    command.passThroughOptions(takesCommand).action(async () => {
      const words = takesCommand
        ? [commandIn(command)]
        : command.args.map(PATH_RULES.includes(name) ? quotedPath : String);
      return askAndShow('scar', [name, ...optionWords(command.opts()), ...words], command.opts<Shared>());
    });
  }

  homeCommand(
    program,
    'import [file]',
    "take in the scars of an export, or the deny list in Claude Code's settings; with no file, Hermes's deny list and memory-shield settings",
  ).action(async (file: string | undefined, options: Shared) => {
    const result = await call('import', {
      caller: await callerFor(options),
      file: file && resolve(file),
    });
    show(result, inWords(result), options);
  });
}
