import { setOf } from '../../common/lists.js';
import { Options, type OptionSpec } from '../../programs/options.js';
import type { CommandLine, Use } from '../../programs/program.js';
import { onlyReads } from '../../programs/table.js';
import { CARRIERS, WRAPPERS } from '../../programs/wrappers.js';
import { programName, type Invocation } from '../invocation.js';
import { isOption } from './operands.js';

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

/** These programs' words are always another command, even if that was not read, as past a limit. */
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

/** Whether an invocation was found behind an unknown word that may be a wrapper. Only rm is acted on there. */
export function isGuessed({ trail }: Invocation): boolean {
  return trail.some(({ kind }) => kind === 'guess');
}

// Recognises the command lines that destroy nothing, whatever verbs they hold.

const PACKAGE_MANAGERS = new Set(
  `apk apt apt-get aptitude asdf brew bun bundle cargo choco composer conda dnf dotnet dpkg emerge flatpak gem mamba
  micromamba mise nix-env npm nvm opkg pacman pdm pip pip3 pipenv pipx pixi pkg pnpm poetry port pyenv rpm rustup rye
  scoop snap uv winget yarn yum zypper`.split(/\s+/),
);
const PACKAGE_GROUPS = ['component', 'global', 'pip', 'plugin', 'python', 'target', 'tool', 'toolchain', 'workspace'];
/** These subcommands change a registry, and not what is installed. */
const REGISTRY_GROUPS = ['access', 'owner', 'team', 'token', 'yank'];
const REMOVES_PACKAGE = /^(?:--)?(?:autoremove|del|delete|erase|prune|purge|remove|rm|uninstall|unlink)$/;

const DRY_RUN = /^--?(?:dry[-_]?run|no-?op|no-act|what-?if|simulate|pretend|preview-only|check|generate-cli-skeleton)$/;
/** The programs whose `-n` means a dry run. Elsewhere it is as likely a name, a namespace or a number. */
const DRY_WITH_N = ['borg', 'git', 'make', 'rake', 'rclone', 'restic', 'zfs', 'zpool'];
const NOT_DRY_WITH_N = setOf('am cherry-pick clone commit fetch merge pull rebase revert tag');

/** Whether a program is so harmless that a No to its call cannot have been about it. */
export function isHarmless(use: Use): boolean {
  return onlyReads(use) || use.program === 'mktemp';
}

export function removesPackage({ program, args }: CommandLine, operands: string[]): boolean {
  if (!PACKAGE_MANAGERS.has(program)) return false;
  const [first = '', second = ''] = operands;
  if (REGISTRY_GROUPS.includes(first)) return false;
  const verb = PACKAGE_GROUPS.includes(first) ? second : first;
  return [verb, ...args.filter(isOption)].some((word) => REMOVES_PACKAGE.test(word));
}

export function isHelpOrDryRun({ program, args }: CommandLine): boolean {
  const isLast = (at: number): boolean => at === args.length - 1 || isOption(args[at + 1] ?? '');
  return args.some((word, at) => {
    if (word === 'help') return at === args.length - 1;
    if (!isOption(word)) return false;
    const [name = '', value = ''] = word.toLowerCase().split('=', 2);
    if (DRY_RUN.test(name)) return !['false', 'none', 'no', '0'].includes(value);
    if (word === '-h' || word === '--version') return isLast(at);
    if (/^-[a-z]{1,3}$/.test(word) && word.includes('n'))
      return DRY_WITH_N.includes(program) && !(program === 'git' && NOT_DRY_WITH_N.has(args[0] ?? ''));
    return word === '--help' || word === '-help' || word === '-?';
  });
}
