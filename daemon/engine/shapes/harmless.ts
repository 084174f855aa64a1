import type { CommandLine, Use } from '../../programs/program.js';
import { onlyReads } from '../../programs/table.js';
import { isOption } from './operands.js';

// When a command line destroys nothing, whatever verbs it holds.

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
    if (/^-[a-z]{1,3}$/.test(word) && word.includes('n')) return DRY_WITH_N.includes(program);
    return word === '--help' || word === '-help' || word === '-?';
  });
}
