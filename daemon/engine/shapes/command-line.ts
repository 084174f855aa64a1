import { Options, type OptionSpec } from '../../programs/options.js';
import type { CommandLine } from '../../programs/program.js';
import { CARRIERS, WRAPPERS } from '../../programs/wrappers.js';
import { programName, type Invocation } from '../invocation.js';

interface Launcher extends OptionSpec {
  names: RegExp;
  /** With one of these options it launches no file. */
  inline?: string;
  /** The subcommand that launches. */
  verb?: string;
}

/** Programs that start a file of the project, which then has subcommands of its own. */
const LAUNCHERS: Launcher[] = [
  { names: /^(?:python|pypy)[\d.]*$/, valued: '-W -X', inline: '-c -m' },
  {
    names: /^(?:node|nodejs|tsx|ts-node)$/,
    valued: '-r --require --import --loader --env-file',
    inline: '-e -p --eval',
  },
  { names: /^(?:ruby|perl)[\d.]*$/, valued: '-I -r', attached: '-M -m', inline: '-e -E' },
  { names: /^php[\d.]*$/, valued: '-d -c', inline: '-r -l' },
  { names: /^(?:ba|da|z|k)?sh$/, valued: '-o', inline: '-c -s -n' },
  { names: /^(?:go|deno)$/, verb: 'run' },
];

const SCRIPT_ENDING = /\.(?:sh|bash|py|[cm]?[jt]s|rb|pl|php|phar|go|jar|exe|bat|cmd)$/;

/** `kafka-topics.sh` is `kafka-topics` in another packaging. */
function plainName(program: string): string {
  return program.replace(SCRIPT_ENDING, '');
}

function launched({ program, args }: Invocation): string[] {
  if (program === 'java' && args.includes('-jar')) return args.slice(args.indexOf('-jar') + 1);
  const launcher = LAUNCHERS.find(({ names }) => names.test(program));
  if (!launcher || (launcher.verb && args[0] !== launcher.verb)) return [];
  const options = new Options(launcher.verb ? args.slice(1) : args, launcher, 0);
  return options.has(launcher.inline) || options.rest[0] === '-' ? [] : options.rest;
}

/** `python manage.py flush` is `manage flush`, as `./manage.py flush` is. */
export function commandLineOf(invocation: Invocation): CommandLine {
  const [file, ...args] = launched(invocation);
  if (file === undefined) return { program: plainName(invocation.program), args: invocation.args };
  return { program: plainName(programName(file)), args };
}

/** Their words are another command's, even where that was not read, as past a limit. */
const ALWAYS_CARRIES = new Set(
  [...WRAPPERS, ...CARRIERS].flatMap(({ command }) => (command.includes(' ') ? [] : command.split('|'))),
);

export function hasNoWordsOfItsOwn(program: string): boolean {
  return ALWAYS_CARRIES.has(program);
}

/** Whether the next invocation is the command that this one was given to run, as with `sudo` and `sh -c`. */
export function onlyCarries({ program, trail }: Invocation, next: Invocation | undefined): boolean {
  const step = next?.trail[trail.length];
  return step?.name.split(' ')[0] === program && step.kind !== 'guess' && step.kind !== 'effect';
}

/** Only rm is believed behind a word that may or may not be a wrapper. */
export function isGuessed({ trail }: Invocation): boolean {
  return trail.some(({ kind }) => kind === 'guess');
}
