import { homedir } from 'node:os';
import { join } from 'node:path';
import { fail } from '../checks.js';
import { asJson, hookFiles, hostFolder, PLUGIN, tryLauncher, type Plugin } from '../hooked/plugin.js';
import { jsonIn, valueAt } from '../hooked/settings.js';
import { fileText } from '../steps.js';
import { GEMINI } from './program.js';

const EVENTS = ['BeforeTool', 'Notification', 'AfterTool', 'BeforeAgent', 'AfterAgent', 'SessionStart', 'SessionEnd'];

const folder = (): string => join(hostFolder(GEMINI), 'extensions', 'scar');

function isTurnedOff(settings: unknown): boolean {
  const listsScar = (...keys: string[]): boolean => [valueAt(settings, keys)].flat().includes('scar');
  const hooksAreOff = valueAt(settings, ['hooksConfig', 'enabled']) === false;
  return hooksAreOff || listsScar('hooksConfig', 'disabled') || listsScar('extensions', 'disabled');
}

/** `gemini extensions disable` writes a rule that starts with `!` for the user's folder. */
function isDisabled(): boolean {
  const file = join(hostFolder(GEMINI), 'extensions', 'extension-enablement.json');
  return [valueAt(jsonIn(fileText(file)), ['scar', 'overrides'])].flat().includes(`!${homedir()}/*`);
}

export const GEMINI_PLUGIN: Plugin = {
  program: GEMINI,
  files: () => ({
    ...hookFiles(GEMINI, folder(), 'extensionPath', EVENTS, () => ({ name: 'scar', timeout: 10_000 })),
    [join(folder(), 'gemini-extension.json')]: asJson(PLUGIN),
  }),
  inHost: () => [folder()],
  obstacle() {
    const file = join(hostFolder(GEMINI), 'settings.json');
    const detail = "scar's hooks are turned off, so nothing is guarded.";
    if (isTurnedOff(jsonIn(fileText(file)))) return fail(detail, `Turn them on again in ${file}.`);
    return isDisabled() ? fail(detail, 'Run `gemini extensions enable scar`.') : undefined;
  },
  tryHook: (command, session_id) =>
    tryLauncher(folder(), {
      hook_event_name: 'BeforeTool',
      session_id,
      tool_name: 'run_shell_command',
      tool_input: { command },
    }),
};
