import { join } from 'node:path';
import type { TomlError } from 'smol-toml';
import { objectIn, textIn } from '../../common/text.js';
import { fail, warn, type Diagnosis } from '../checks.js';
import { runSetup } from '../hooked/checks.js';
import {
  asJson,
  hookFiles,
  hooksJson,
  hostFolder,
  launcherFor,
  PLUGIN,
  projectFolders,
  tryLauncher,
  turnedOffIn,
  type Plugin,
} from '../hooked/plugin.js';
import { filesOf, LAUNCHER } from '../hooked/program.js';
import { tidying } from '../hooked/settings.js';
import { fileText } from '../steps.js';
import { CODEX } from './program.js';
import { configIn, type CodexConfig } from './switches.js';

// A change to any file of this plugin, or to its version, turns its hooks off until the person trusts them again.

const EVENTS = ['PreToolUse', 'PermissionRequest', 'PostToolUse', 'Interrupt', 'UserPromptSubmit', 'SessionStart'];
/** Older versions have no Interrupt, and scar works without it. */
const NEEDED_HOOKS = ['pre_tool_use', 'permission_request', 'post_tool_use', 'user_prompt_submit', 'session_start'];
const OWN_TABLE = /^\[(?:hooks\.state\."scar@scar:[^"\n]*"|plugins\."scar@scar"|marketplaces\.scar)\]/;
const MANAGED = '/etc/codex';
const MARKETPLACE = join(filesOf(CODEX), 'marketplace');
const FOLDER = join(MARKETPLACE, 'scar');

const configFile = (): string => join(hostFolder(CODEX), 'config.toml');
const cache = (): string => join(hostFolder(CODEX), 'plugins', 'cache', 'scar');
/** Codex runs the hooks from its own copy. */
const copy = (): string => join(cache(), 'scar', PLUGIN.version);

function config(file = configFile()): CodexConfig {
  try {
    return configIn(fileText(file));
  } catch (error) {
    // The rest of the message quotes the file, which may hold a secret.
    throw new Error(`Cannot read ${file}: line ${(error as TomlError).line} is not TOML.`, { cause: error });
  }
}

function isListed(): boolean {
  const { plugin, marketplace } = config();
  const isEnabled = plugin !== undefined && objectIn(plugin).enabled !== false;
  return isEnabled && marketplace !== undefined && fileText(join(copy(), LAUNCHER)) === launcherFor(CODEX);
}

/** Of the files that give a setting, the last decides. */
function switchedOff(): Diagnosis {
  const inProject = projectFolders().map((folder) => join(folder, '.codex', 'config.toml'));
  const managed = ['managed_config.toml', 'requirements.toml'].map((name) => join(MANAGED, name));
  const files = [join(MANAGED, 'config.toml'), configFile(), ...inProject, ...managed];
  const deciding = new Map(
    files.flatMap((file) => config(file).switches.map(([setting, isOn]) => [setting, { file, isOn }])),
  );
  const [setting, where] = [...deciding].find(([, { isOn }]) => !isOn) ?? [];
  return setting && where ? turnedOffIn(where.file, setting) : undefined;
}

/** Drops the tables that Codex has written for scar, and keeps any comment at the margin. */
function withoutScar(text: string): string {
  const tables = text.split(/^(?=\[)/m);
  const hasOtherHooks = tables.some((table) => table.startsWith('[hooks.state.') && !OWN_TABLE.test(table));
  const isOwn = (table: string): boolean =>
    OWN_TABLE.test(table) || (!hasOtherHooks && table.trim() === '[hooks.state]');
  const commentsIn = (table: string): string => table.match(/^#.*\r?\n/gm)?.join('') ?? '';
  const rest = tables.map((table) => (isOwn(table) ? commentsIn(table) : table)).join('');
  return isOwn(tables.at(-1) ?? '') ? rest.replace(/(?<=\n)\r?\n$/, '') : rest;
}

export const CODEX_PLUGIN: Plugin = {
  program: CODEX,
  files: () => ({
    // No `onFailure: "block"`: with it, a hook that has lost its trust blocks every call.
    ...hookFiles(
      CODEX,
      FOLDER,
      hooksJson('PLUGIN_ROOT', EVENTS, (event) => ({ timeout: event === 'Interrupt' ? 3 : 10 })),
    ),
    [join(FOLDER, '.codex-plugin', 'plugin.json')]: asJson(PLUGIN),
    [join(MARKETPLACE, '.agents', 'plugins', 'marketplace.json')]: asJson({
      name: 'scar',
      plugins: [{ name: 'scar', source: { source: 'local', path: './scar' } }],
    }),
  }),
  inHost: () => [cache(), join(hostFolder(CODEX), 'plugins', 'data', 'scar-scar')],
  tidySettings: () => tidying(configFile(), withoutScar),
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
    const trusted = config().hooks.filter((hook) => hook.trusted_hash);
    const isTrusted = NEEDED_HOOKS.every((event) => trusted.some(({ name }) => textIn(name).includes(`:${event}:`)));
    if (switchedOff() || isTrusted) return switchedOff();
    return warn(
      "Codex does not trust scar's hooks yet, and until it does nothing is guarded there.",
      'Start `codex`, and trust the hooks when it asks.',
    );
  },
  tryHook: (command, session_id) =>
    tryLauncher(copy(), { hook_event_name: 'PreToolUse', session_id, tool_name: 'Bash', tool_input: { command } }),
};
