import { join } from 'node:path';
import type { TomlError } from 'smol-toml';
import { objectIn } from '../../common/text.js';
import { fail, warn } from '../checks.js';
import { runSetup } from '../hooked/checks.js';
import { asJson, hookFiles, hostFolder, launcherFor, PLUGIN, tryLauncher, type Plugin } from '../hooked/plugin.js';
import { filesOf, LAUNCHER } from '../hooked/program.js';
import { fileText } from '../steps.js';
import { CODEX } from './program.js';
import { configIn, type CodexConfig } from './switches.js';

// A change to any file of this plugin, or to its version, turns its hooks off until the person trusts them again.

const EVENTS = ['PreToolUse', 'PermissionRequest', 'PostToolUse', 'Interrupt', 'UserPromptSubmit', 'SessionStart'];
const MARKETPLACE = join(filesOf(CODEX), 'marketplace');
const FOLDER = join(MARKETPLACE, 'scar');

const configFile = (): string => join(hostFolder(CODEX), 'config.toml');
const cache = (): string => join(hostFolder(CODEX), 'plugins', 'cache', 'scar');
/** Codex runs the hooks from its own copy. */
const copy = (): string => join(cache(), 'scar', PLUGIN.version);

function config(): CodexConfig {
  try {
    return configIn(fileText(configFile()));
  } catch (error) {
    // The rest of the message quotes the file, which may hold a secret.
    throw new Error(`Cannot read ${configFile()}: line ${(error as TomlError).line} is not TOML.`, { cause: error });
  }
}

function isListed(): boolean {
  const { plugin, marketplace } = config();
  const isEnabled = plugin !== undefined && objectIn(plugin).enabled !== false;
  return isEnabled && marketplace !== undefined && fileText(join(copy(), LAUNCHER)) === launcherFor(CODEX);
}

export const CODEX_PLUGIN: Plugin = {
  program: CODEX,
  files: () => ({
    // No `onFailure: "block"`: with it, a hook that has lost its trust blocks every call.
    ...hookFiles(CODEX, FOLDER, 'PLUGIN_ROOT', EVENTS, (event) => ({ timeout: event === 'Interrupt' ? 3 : 10 })),
    [join(FOLDER, '.codex-plugin', 'plugin.json')]: asJson(PLUGIN),
    [join(MARKETPLACE, '.agents', 'plugins', 'marketplace.json')]: asJson({
      name: 'scar',
      plugins: [{ name: 'scar', source: { source: 'local', path: './scar' } }],
    }),
  }),
  inHost: () => [cache()],
  commands: {
    isListed,
    add: () => [
      ['plugin', 'marketplace', 'add', MARKETPLACE],
      ['plugin', 'add', 'scar@scar'],
    ],
    remove: () => [
      ...(config().plugin ? [['plugin', 'remove', 'scar@scar']] : []),
      ...(config().marketplace ? [['plugin', 'marketplace', 'remove', 'scar']] : []),
    ],
  },
  obstacle() {
    if (!isListed()) return fail(`The plugin is not enabled in ${configFile()}.`, runSetup(CODEX));
    const { features, hooks } = config();
    if ([...features, ...hooks.map(({ enabled }) => enabled)].includes(false)) {
      return fail("scar's hooks are turned off, so nothing is guarded.", `Turn them on again in ${configFile()}.`);
    }
    if (hooks.filter((hook) => hook.trusted_hash).length >= EVENTS.length) return undefined;
    return warn(
      "Codex does not trust scar's hooks yet, and until it does nothing is guarded there.",
      'Start `codex`, and trust the hooks when it asks.',
    );
  },
  tryHook: (command, session_id) =>
    tryLauncher(copy(), { hook_event_name: 'PreToolUse', session_id, tool_name: 'Bash', tool_input: { command } }),
};
