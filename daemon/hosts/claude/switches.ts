import { Options } from '../../programs/options.js';
import { valuesAt, type Switches } from '../hooked/rules.js';

export const HOOKS_OFF = ['CLAUDE_CODE_SIMPLE', 'CLAUDE_CODE_SAFE_MODE', 'CLAUDE_CODE_RESTRICTED'];

const SETTINGS = valuesAt(
  ['enabledPlugins', 'scar@scar'],
  ['extraKnownMarketplaces', 'scar'],
  ['disableAllHooks'],
  ...HOOKS_OFF.map((name) => ['env', name]),
  // PATH decides which curl the hook runs.
  ['env', 'PATH'],
);

function dropsScar(args: string[]): boolean {
  const options = new Options(args, { valued: '--settings --setting-sources --scope -s' });
  if (options.has('--help -h')) return false;
  if (options.has('--bare --safe-mode --restricted')) return true;
  if (options.values('--settings').some((given) => /disableAllHooks|scar@scar/.test(given))) return true;
  if (options.values('--setting-sources').some((sources) => !sources.includes('user'))) return true;
  const [group = '', ...words] = options.operands;
  const removes = words.some((word) => ['disable', 'uninstall', 'remove', 'rm'].includes(word));
  const namesScar = options.has('--all -a') || words.some((word) => /^scar(@|$)/.test(word));
  return /^plugins?$/.test(group) && removes && namesScar;
}

export const CLAUDE_SWITCHES: Switches = {
  plugin: ['plugins/cache/scar'],
  settings: {
    'settings.json': SETTINGS,
    'plugins/installed_plugins.json': valuesAt(['plugins', 'scar@scar']),
    'plugins/known_marketplaces.json': valuesAt(['scar']),
  },
  projectSettings: { '.claude/settings.json': SETTINGS, '.claude/settings.local.json': SETTINGS },
  // The agent's own memory lies in the same folders.
  transcripts: /\.jsonl$/,
  variables: HOOKS_OFF,
  dropsScar,
};
