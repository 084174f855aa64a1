import { join } from 'node:path';
import { onceEachFolder } from '../../common/memo.js';
import type { Invocation } from '../../engine/invocation.js';
import type { Guarded, GuardInput, HostRules } from '../../guards/input.js';
import type { Threat } from '../../guards/self/threat.js';
import type { GuardedHome } from '../../state/layout.js';
import { CODEX_RUNTIME } from './config.js';
import { scheduledScripts } from './cron.js';
import { changesHooks, disablesInConfig } from './guard-config.js';
import { inHome } from './layout.js';
import { hermesOptionsOf, runHermes } from './program.js';

const PLUGIN_KEYS = /^plugins(\.(enabled|disabled|isolation|load_timeout_seconds)\b|$)/;

function switchesOff(verb: string, [key = '', value = '']: string[]): boolean {
  if (PLUGIN_KEYS.test(key)) return verb === 'set' || verb === 'unset';
  if (verb !== 'set') return false;
  if (key === 'model' || key === 'model.openai_runtime') return value.toLowerCase().includes(CODEX_RUNTIME);
  return changesHooks({}, { [key.toUpperCase()]: value });
}

function disablesPlugin(invocation: Invocation): boolean {
  const options = hermesOptionsOf(invocation);
  if (!options) return false;
  const [group, verb = '', ...names] = options.operands;
  if (group === 'uninstall') return true;
  if (group === 'config') return switchesOff(verb, names);
  const namesScar = names.some((name) => /(^|[/#])scar(\.git)?$/.test(name));
  const replaces = verb === 'install' && options.has('-f --force');
  return group === 'plugins' && namesScar && (replaces || ['disable', 'remove', 'rm', 'uninstall'].includes(verb));
}

function startsUnguardedAgent(invocation: Invocation): boolean {
  const options = hermesOptionsOf(invocation);
  if (!options?.has('--safe-mode --ignore-user-config') || options.has('-h --help -V --version')) return false;
  return ['chat', 'gateway', 'acp', 'cron'].includes(options.operands[0] ?? 'chat');
}

const SLASH_COMMAND = /^\/(scar|memory-shield|approval-log)( |$)/i;

/** Whoever types at Hermes's CLI is taken for the owner. */
function typesAsOwner(invocation: Invocation): boolean {
  if (!hermesOptionsOf(invocation)) return false;
  const lines = [invocation.stdin ?? '', ...invocation.args].flatMap((text) => text.split('\n'));
  return lines.some((line) => SLASH_COMMAND.test(line.trim()));
}

function threatIn(input: GuardInput, near: GuardedHome[]): Threat | undefined {
  const { invocations } = input.analysis.deep;
  if (near.some(({ home }) => disablesInConfig(home, input))) return { does: 'disable-in-config' };
  if (invocations.some(startsUnguardedAgent)) return { does: 'start-without-plugins' };
  if (invocations.some(typesAsOwner)) return { does: 'type-as-owner' };
  return invocations.some(disablesPlugin) ? { does: 'disable-plugin' } : undefined;
}

export const HERMES_RULES: HostRules = {
  programs: new Map([['hermes', runHermes]]),
  calls: {
    'hermes_tools.terminal': 'runs a script',
    'hermes_tools.write_file': 'writes a file',
    'hermes_tools.patch': 'edits a file',
    'hermes_constants.get_hermes_home': { folderIn: 'HERMES_HOME' },
  },
  filesInHome: onceEachFolder((home): Guarded[] => {
    const { shim } = inHome(home);
    return [['plugin', [shim, join(shim, '__init__.py')]]];
  }),
  threatIn,
  scheduledScripts,
  keepsMemory: true,
  homeNames: ['.hermes', 'hermes_home'],
};
