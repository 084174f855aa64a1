import { join } from 'node:path';
import { parseJson } from '../../common/files.js';
import { objectIn } from '../../common/text.js';
import { fail } from '../checks.js';
import { runSetup } from '../hooked/checks.js';
import { asJson, hookFiles, hostFolder, PLUGIN, tryLauncher, type Plugin } from '../hooked/plugin.js';
import { filesOf } from '../hooked/program.js';
import { fileText } from '../steps.js';
import { CLAUDE } from './program.js';

const EVENTS = [
  ...['PreToolUse', 'PreSkillShellCommand', 'PermissionRequest', 'PostToolUse', 'PostToolUseFailure'],
  ...['PostToolBatch', 'Interrupt', 'Stop', 'UserPromptSubmit', 'SessionStart', 'SessionEnd'],
];

/** Claude Code runs the hooks from here, and not from its copy. */
const MARKETPLACE = join(filesOf(CLAUDE), 'marketplace');
const FOLDER = join(MARKETPLACE, 'scar');

const settingsFile = (): string => join(hostFolder(CLAUDE), 'settings.json');

function settings(): Record<string, unknown> {
  try {
    return objectIn(parseJson(fileText(settingsFile()).trim() || '{}'));
  } catch (error) {
    throw new Error(`Cannot read ${settingsFile()}: ${(error as Error).message}.`, { cause: error });
  }
}

const enabled = (): unknown => objectIn(settings().enabledPlugins)['scar@scar'];
const hasMarketplace = (): boolean => 'scar' in objectIn(settings().extraKnownMarketplaces);
const isListed = (): boolean => enabled() === true && hasMarketplace();

export const CLAUDE_PLUGIN: Plugin = {
  program: CLAUDE,
  files: () => ({
    // No `onFailure: "block"`: the hook fails closed by itself, and only on rm and the key words.
    ...hookFiles(CLAUDE, FOLDER, 'CLAUDE_PLUGIN_ROOT', EVENTS, () => ({ timeout: 10 })),
    [join(FOLDER, '.claude-plugin', 'plugin.json')]: asJson(PLUGIN),
    [join(MARKETPLACE, '.claude-plugin', 'marketplace.json')]: asJson({
      name: 'scar',
      owner: { name: 'scar' },
      plugins: [{ name: 'scar', source: './scar' }],
    }),
  }),
  inHost: () => [join(hostFolder(CLAUDE), 'plugins', 'cache', 'scar')],
  commands: {
    isListed,
    add: () => [
      ['plugin', 'marketplace', 'add', MARKETPLACE],
      ['plugin', enabled() === false ? 'enable' : 'install', 'scar@scar'],
    ],
    remove: () => [
      ...(enabled() === undefined ? [] : [['plugin', 'uninstall', 'scar@scar']]),
      ...(hasMarketplace() ? [['plugin', 'marketplace', 'remove', 'scar']] : []),
    ],
  },
  obstacle() {
    if (!isListed()) return fail(`The plugin is not enabled in ${settingsFile()}.`, runSetup(CLAUDE));
    if (settings().disableAllHooks !== true) return undefined;
    return fail('Every hook is turned off, so nothing is guarded.', `Remove disableAllHooks from ${settingsFile()}.`);
  },
  tryHook: (command, session_id) =>
    tryLauncher(FOLDER, { hook_event_name: 'PreToolUse', session_id, tool_name: 'Bash', tool_input: { command } }),
};
