import { homedir } from 'node:os';
import { join } from 'node:path';
import { textIn } from '../../common/text.js';
import { matchesWildcard } from '../../common/wildcard.js';
import { fail, type Diagnosis } from '../checks.js';
import {
  asJson,
  hookFiles,
  hooksJson,
  hostFolder,
  PLUGIN,
  tryLauncher,
  turnedOffIn,
  type HookEntry,
  type Plugin,
} from '../hooked/plugin.js';
import { jsonIn, tidying, valueAt, withoutEntries } from '../hooked/settings.js';
import { fileText } from '../steps.js';
import { GEMINI } from './program.js';

const EVENTS = ['BeforeTool', 'Notification', 'AfterTool', 'BeforeAgent', 'AfterAgent', 'SessionStart', 'SessionEnd'];

const TOOLS = 'run_shell_command|write_file|replace|mcp_.*';
/** A tool that only reads waits for one hook: `read_file` is checked before it runs, and the others' output is masked. */
const MATCHERS: Record<string, string> = {
  BeforeTool: `^(${TOOLS}|read_file)$`,
  AfterTool: `^(${TOOLS}|grep_search|read_many_files|read_background_output|read_mcp_resource|web_fetch)$`,
};

/** The tools whose start and end both fire a hook. */
export const GEMINI_TOOLS = new RegExp(`^(${TOOLS})$`);
const MANAGED = process.platform === 'darwin' ? '/Library/Application Support/GeminiCli' : '/etc/gemini-cli';

function entryFor(event: string): HookEntry {
  return { matcher: MATCHERS[event], name: 'scar', timeout: 10_000 };
}

const folder = (): string => join(hostFolder(GEMINI), 'extensions', 'scar');
const rulesFile = (): string => join(hostFolder(GEMINI), 'extensions', 'extension-enablement.json');

/** Of the files that give a switch, the last decides. Their lists are joined. */
function switchedOff(): Diagnosis {
  const { GEMINI_CLI_SYSTEM_DEFAULTS_PATH: defaults, GEMINI_CLI_SYSTEM_SETTINGS_PATH: system } = process.env;
  const files = [
    defaults || join(MANAGED, 'system-defaults.json'),
    join(hostFolder(GEMINI), 'settings.json'),
    join(process.cwd(), '.gemini', 'settings.json'),
    system || join(MANAGED, 'settings.json'),
  ];
  const valueIn = (file: string, setting: string): unknown => valueAt(jsonIn(fileText(file)), setting.split('.'));
  for (const setting of ['hooksConfig.enabled', 'admin.extensions.enabled']) {
    const deciding = files.findLast((file) => valueIn(file, setting) !== undefined);
    if (deciding && valueIn(deciding, setting) === false) return turnedOffIn(deciding, setting);
  }
  for (const setting of ['hooksConfig.disabled', 'extensions.disabled']) {
    const listing = files.find((file) => [valueIn(file, setting)].flat().includes('scar'));
    if (listing) return turnedOffIn(listing, setting);
  }
  return undefined;
}

/** `gemini extensions disable` writes a rule that starts with `!` for a folder. The last that covers this one decides. */
function isDisabled(): boolean {
  const rules = [valueAt(jsonIn(fileText(rulesFile())), ['scar', 'overrides'])].flat().map(textIn);
  const decidingIn = (place: string): string | undefined =>
    rules.findLast((rule) => matchesWildcard(rule.replace(/^!/, ''), `${place}/`));
  return (decidingIn(process.cwd()) ?? decidingIn(homedir()))?.startsWith('!') ?? false;
}

export const GEMINI_PLUGIN: Plugin = {
  program: GEMINI,
  files: () => ({
    ...hookFiles(GEMINI, folder(), hooksJson('extensionPath', EVENTS, entryFor)),
    [join(folder(), 'gemini-extension.json')]: asJson(PLUGIN),
  }),
  inHost: () => [folder()],
  tidySettings: () => tidying(rulesFile(), (text) => withoutEntries(text, ['scar'])),
  obstacle() {
    if (!isDisabled()) return switchedOff();
    return fail("scar's extension is turned off, so nothing is guarded here.", 'Run `gemini extensions enable scar`.');
  },
  tryHook: (command, session_id) =>
    tryLauncher(folder(), {
      hook_event_name: 'BeforeTool',
      session_id,
      tool_name: 'run_shell_command',
      tool_input: { command },
    }),
};
