import { join } from 'node:path';
import type { Invocation } from '../../engine/invocation.js';
import { Options } from '../../engine/options.js';
import type { Hearing, HostRules } from '../../guards/hearing.js';
import type { GuardedHome } from '../../state/layout.js';
import { disablesInConfig } from './guard-config.js';
import { inHome } from './layout.js';
import { runHermes } from './program.js';

function disablesPlugin({ program, args, remote }: Invocation): boolean {
  const viaPython = program.startsWith('python') && args[0] === '-m' && args[1]?.startsWith('hermes_cli');
  if (remote || (program !== 'hermes' && !viaPython)) return false;
  const options = new Options(args, { valued: '-p --profile -m' });
  const [group, verb = '', ...names] = options.operands;
  if (group === 'uninstall') return true;
  if (group === 'config') {
    return ['set', 'unset'].includes(verb) && /^plugins(\.(enabled|disabled|isolation)\b|$)/.test(names[0] ?? '');
  }
  const namesScar = names.some((name) => /(^|[/#])scar(\.git)?$/.test(name));
  const replaces = verb === 'install' && options.has('-f --force');
  return group === 'plugins' && namesScar && (replaces || ['disable', 'remove', 'rm', 'uninstall'].includes(verb));
}

function threatIn(hearing: Hearing, near: GuardedHome[]): string | undefined {
  if (near.some(({ home }) => disablesInConfig(home, hearing))) return "disable scar in Hermes's config";
  return hearing.analysis.deep.invocations.some(disablesPlugin) ? 'disable the scar plugin' : undefined;
}

export const HERMES_RULES: HostRules = {
  programs: new Map([['hermes', runHermes]]),
  calls: {
    'hermes_tools.terminal': 'runs a script',
    'hermes_tools.write_file': 'writes a file',
    'hermes_tools.patch': 'edits a file',
    'hermes_constants.get_hermes_home': { folderIn: 'HERMES_HOME' },
  },
  filesInHome(home) {
    const { shim } = inHome(home);
    return [["scar's plugin", [shim, join(shim, '__init__.py')]]];
  },
  threatIn,
  homeNames: ['.hermes', 'hermes_home'],
};
