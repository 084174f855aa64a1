import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { parseJson } from '../../common/files.js';
import { objectIn } from '../../common/text.js';
import { fail, warn, type Diagnosis } from '../checks.js';
import { runSetup } from '../hooked/checks.js';
import {
  asJson,
  hookFiles,
  hooksJson,
  hostFolder,
  PLUGIN,
  projectFolders,
  tryLauncher,
  turnedOffIn,
  versionOf,
  type Plugin,
} from '../hooked/plugin.js';
import { filesOf, isOlder } from '../hooked/program.js';
import { jsonIn, tidying, valueAt, without, withoutEntries } from '../hooked/settings.js';
import { fileText, save } from '../steps.js';
import { CLAUDE } from './program.js';
import { HOOKS_OFF } from './switches.js';

const TOOL_EVENTS = ['PreToolUse', 'PermissionRequest', 'PostToolUse', 'PostToolUseFailure'];
const EVENTS = [...TOOL_EVENTS, 'Stop', 'UserPromptSubmit', 'SessionStart', 'SessionEnd'];
const TOOLS = 'Bash|Monitor|PowerShell|Write|Edit|NotebookEdit|ExitWorktree|mcp__.*';
/** A tool that only reads waits for one hook: `Read` is checked before it runs, and the others' output is masked. */
const READING_TOOLS: Record<string, string> = {
  PreToolUse: '|Read',
  PostToolUse: '|Grep|TaskOutput|BashOutput|ReadMcpResourceTool',
};
/**
 * The first version of Claude Code that knows each of these events. An older one refuses a whole file that names one,
 * so they are kept apart from the other hooks.
 */
const NEWER_EVENTS = { PostToolBatch: '2.1.210', Interrupt: '2.1.300', PreSkillShellCommand: '2.1.300' };
const MANAGED = process.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code';

/** Claude Code runs the hooks from here, and not from its copy. */
const MARKETPLACE = join(filesOf(CLAUDE), 'marketplace');
const FOLDER = join(MARKETPLACE, 'scar');

const NEWER_FILE = join(FOLDER, 'hooks', 'newer.json');

// No `onFailure: "block"`: the hook fails closed by itself, and only on rm and the key words.
function hooksFor(events: string[]): string {
  return hooksJson('CLAUDE_PLUGIN_ROOT', events, (event) => ({
    matcher: TOOL_EVENTS.includes(event) ? `^(${TOOLS}${READING_TOOLS[event] ?? ''})$` : undefined,
    timeout: 10,
    // This event has no matcher, and only reports a No that no transcript shows, so nothing waits for it.
    async: event === 'PostToolBatch' || undefined,
  }));
}

function newerEventsOf(version = CLAUDE.testedVersion): string[] {
  return Object.entries(NEWER_EVENTS).flatMap(([event, since]) => (isOlder(version, since) ? [] : event));
}

const newerEventsGiven = (): string[] => Object.keys(objectIn(valueAt(jsonIn(fileText(NEWER_FILE)), ['hooks'])));

/** After an upgrade of Claude Code, its first chat registers the newly supported events for later chats. */
export function addNewerEvents(version?: string): void {
  const events = version && existsSync(NEWER_FILE) ? newerEventsOf(version) : [];
  if (events.length > newerEventsGiven().length) save(NEWER_FILE, hooksFor(events));
}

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

function managedFiles(): string[] {
  const parts = join(MANAGED, 'managed-settings.d');
  const names = existsSync(parts) ? readdirSync(parts).filter((name) => name.endsWith('.json')) : [];
  return [join(MANAGED, 'managed-settings.json'), ...names.sort().map((name) => join(parts, name))];
}

/** Of the files that give a setting, the last decides. */
function switchedOff(): Diagnosis {
  const inProject = ['settings.json', 'settings.local.json'].flatMap((name) =>
    projectFolders().map((folder) => join(folder, '.claude', name)),
  );
  const all = [settingsFile(), ...inProject, ...managedFiles()];
  const switches: [keys: string[], off: unknown[], files: string[]][] = [
    [['disableAllHooks'], [true], all],
    [['enabledPlugins', 'scar@scar'], [false], all],
    [['allowManagedHooksOnly'], [true], managedFiles()],
    ...HOOKS_OFF.map((name): [string[], unknown[], string[]] => [['env', name], ['1', 'true', 1, true], all]),
  ];
  for (const [keys, off, files] of switches) {
    const valueIn = (file: string): unknown => valueAt(jsonIn(fileText(file)), keys);
    const deciding = files.findLast((file) => valueIn(file) !== undefined);
    if (deciding && off.includes(valueIn(deciding))) return turnedOffIn(deciding, keys.join('.'));
  }
  return undefined;
}

function wrongEvents(): Diagnosis {
  if (fileText(NEWER_FILE) === hooksFor(newerEventsOf(versionOf(CLAUDE)))) return undefined;
  return warn("The plugin's newer events are those of another version of Claude Code.", runSetup(CLAUDE));
}

/** Claude Code notes there that the plugin was removed. */
const stateFile = (): string =>
  join(process.env[CLAUDE.folder.variable] ? hostFolder(CLAUDE) : homedir(), '.claude.json');

function withoutDeclined(text: string): string {
  const declined = [valueAt(jsonIn(text), ['declinedPlugins'])].flat();
  if (!declined.includes('scar@scar')) return text;
  return without(text, declined.length > 1 ? ['declinedPlugins', declined.indexOf('scar@scar')] : ['declinedPlugins']);
}

export const CLAUDE_PLUGIN: Plugin = {
  program: CLAUDE,
  files: () => ({
    [NEWER_FILE]: hooksFor(newerEventsOf(versionOf(CLAUDE))),
    ...hookFiles(CLAUDE, FOLDER, hooksFor(EVENTS)),
    [join(FOLDER, '.claude-plugin', 'plugin.json')]: asJson({ ...PLUGIN, hooks: './hooks/newer.json' }),
    [join(MARKETPLACE, '.claude-plugin', 'marketplace.json')]: asJson({
      name: 'scar',
      owner: { name: 'scar' },
      plugins: [{ name: 'scar', source: './scar' }],
    }),
  }),
  versioned: [NEWER_FILE],
  inHost: () => ['cache/scar', 'data/scar-scar'].map((name) => join(hostFolder(CLAUDE), 'plugins', name)),
  tidySettings: () => [
    ...tidying(settingsFile(), (text) =>
      withoutEntries(text, ['enabledPlugins', 'scar@scar'], ['extraKnownMarketplaces', 'scar']),
    ),
    ...tidying(stateFile(), withoutDeclined),
  ],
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
    return switchedOff() ?? wrongEvents();
  },
  tryHook: (command, session_id) =>
    tryLauncher(FOLDER, { hook_event_name: 'PreToolUse', session_id, tool_name: 'Bash', tool_input: { command } }),
};
