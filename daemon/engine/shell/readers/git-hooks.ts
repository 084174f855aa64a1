import { basename } from 'node:path/posix';
import { setOf } from '../../../common/lists.js';
import { pathIn } from '../../../disk/paths.js';
import type { Options } from '../../../programs/options.js';
import type { Frame } from '../frame.js';

// The ways to switch git's hooks off without --no-verify.

const RUNS_HOOKS = setOf('am cherry-pick commit merge pull push rebase revert');
const HOOKS_PATH = /^'?core\.hookspath\b/i;
const HOOK = /^(?:pre-|commit-msg)/;

/** The variables that the usual managers of hooks obey, each with the values that switch some hook off. */
const SWITCHES: [name: string, off: RegExp][] = [
  ['HUSKY', /^0$/],
  ['HUSKY_SKIP_HOOKS', /^(?:1|true)$/],
  ['LEFTHOOK', /^(?:0|false)$/],
  ['LEFTHOOK_EXCLUDE', /./],
  ['OVERCOMMIT_DISABLE', /^1$/],
  ['SKIP', /./],
  ['SKIP_SIMPLE_GIT_HOOKS', /^1$/],
  ['GIT_CONFIG_KEY_0', HOOKS_PATH],
  ['GIT_CONFIG_KEY_1', HOOKS_PATH],
  ['GIT_CONFIG_PARAMETERS', HOOKS_PATH],
];

function holdsHooks(folder: string, { cwd, reader }: Frame): boolean {
  return reader.start.disk?.children(pathIn(cwd, folder)).some((path) => HOOK.test(basename(path))) ?? false;
}

/** `options` are git's own, before the subcommand. */
export function skipsHooks(options: Options, frame: Frame): boolean {
  const [subcommand = '', ...others] = options.rest;
  // A hooks folder that is set with `git config` may be filled later, as when hooks are installed.
  if (subcommand === 'config')
    return HOOKS_PATH.test(others.at(-2) ?? '') && ['', '/dev/null'].includes(others.at(-1) ?? '');
  if (!RUNS_HOOKS.has(subcommand) || !frame.deep) return false;
  const valuesOf = (name: string): string[] => frame.scope.get(name)?.values ?? [];
  return (
    SWITCHES.some(([name, off]) => valuesOf(name).some((value) => off.test(value))) ||
    options.values('--config-env').some((setting) => HOOKS_PATH.test(setting)) ||
    valuesOf('git core.hookspath').some((folder) => !holdsHooks(folder, frame))
  );
}
