import { WRITE } from '../invocation.js';
import { DATA_PROGRAMS } from '../shell/readers/leading-words.js';
import type { CommandLine } from './command-line.js';
import { isOption } from './operands.js';

// When a command line destroys nothing, whatever verbs it holds.

/** These only look, print, or set up the shell. What they run or redirect is an invocation of its own. */
const LOOKS = new Set(
  `: [ [[ alias awk basename break cat cd clear cmp column comm continue cut date declare df diff dirname du echo egrep
  env exit export false fgrep file find free grep head hostname id jq less local ls man md5sum mktemp more nl od popd
  printenv printf ps pushd pwd read readlink realpath return rev rg seq set sha256sum shift shopt sleep stat tac tail
  test tr trap tree true type umask uname uniq unset uptime wait wc whereis which whoami xxd yes`.split(/\s+/),
);
const GIT_LOOKS = ['blame', 'describe', 'diff', 'grep', 'log', 'ls-files', 'rev-parse', 'show', 'status'];

/** Beside the reader's list: programs that take patterns, code or names of tests, and the terminal's own verbs. */
const TAKES_DATA = new Set(
  `> . eval fd fzf gawk getopts jest join mypy node paste perl php python python3 reset rspec ruby source trash
  trash-put unlink xargs yq`.split(/\s+/),
);

const TEST_RUNNER = /tests?$/;

const PACKAGE_MANAGERS = new Set(
  `apk apt apt-get aptitude asdf brew bun bundle cargo choco composer conda dnf dotnet dpkg emerge flatpak gem mamba
  micromamba mise nix-env npm nvm opkg pacman pdm pip pip3 pipenv pipx pixi pkg pnpm poetry port pyenv rpm rustup rye
  scoop snap uv winget yarn yum zypper`.split(/\s+/),
);
const PACKAGE_GROUPS = ['component', 'global', 'pip', 'plugin', 'python', 'target', 'tool', 'toolchain', 'workspace'];
/** These change a registry, and not what is installed. */
const REGISTRY_GROUPS = ['access', 'owner', 'team', 'token', 'yank'];
const REMOVES_PACKAGE = /^(?:--)?(?:autoremove|del|delete|erase|prune|purge|remove|rm|uninstall|unlink)$/;

const DRY_RUN = /^--?(?:dry[-_]?run|no-?op|no-act|what-?if|simulate|pretend|preview-only|check|generate-cli-skeleton)$/;
/** Elsewhere `-n` is as likely a name, a namespace or a number. */
const DRY_WITH_N = ['borg', 'git', 'make', 'rake', 'rclone', 'restic', 'zfs', 'zpool'];

/** Nobody denies a call for this part of it. */
export function isHarmless({ program, args }: CommandLine): boolean {
  if (program === WRITE) return args.every((path) => /^\/dev\/(?:null|std(?:out|err)|tty|fd\/\d+)$/.test(path));
  if (program === 'git') return GIT_LOOKS.includes(args[0] ?? '');
  if (program === 'sed') return !args.some((word) => /^(?:-[a-hj-z]*i|--in-place)/i.test(word));
  if (program === 'sort') return !args.some((word) => /^(?:-[a-np-z]*o|--output)/.test(word));
  return LOOKS.has(program);
}

/** Its words are files, patterns or text, whatever they say. */
export function takesOnlyData(program: string): boolean {
  return DATA_PROGRAMS.has(program) || LOOKS.has(program) || TAKES_DATA.has(program) || TEST_RUNNER.test(program);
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
    if (/^-[a-z]{1,3}$/.test(word) && word.includes('n')) return DRY_WITH_N.includes(program);
    return word === '--help' || word === '-help' || word === '-?';
  });
}
