import { homedir } from 'node:os';
import { join } from 'node:path';
import { causeOf } from '../../common/files.js';
import { fail } from '../checks.js';
import { hostFolder, launcherFor, type Plugin } from '../hooked/plugin.js';
import { filesOf, LAUNCHER, SHIM_SOURCES } from '../hooked/program.js';
import { fileText } from '../steps.js';
import { OPENCODE } from './program.js';

interface PluginModule {
  Scar(context: object): Promise<{ 'tool.execute.before'(call: object, input: object): Promise<void> }>;
}

const HOOK = join(filesOf(OPENCODE), LAUNCHER);

const pluginFile = (): string => join(hostFolder(OPENCODE), 'plugins', 'scar.js');

export const OPENCODE_PLUGIN: Plugin = {
  program: OPENCODE,
  files: () => ({
    [HOOK]: launcherFor(OPENCODE),
    [pluginFile()]: fileText(join(SHIM_SOURCES, 'opencode.js')).replace("'@hook@'", () => JSON.stringify(HOOK)),
  }),
  inHost: () => [pluginFile()],
  obstacle: () =>
    /^(1|true)$/i.test(process.env.OPENCODE_PURE ?? '')
      ? fail('OPENCODE_PURE turns every plugin off, so nothing is guarded.', 'Unset it.')
      : undefined,
  async tryHook(command, sessionID) {
    // By its name alone, Node would take the file for CommonJS.
    const module = (await import(`data:text/javascript,${encodeURIComponent(fileText(pluginFile()))}`)) as PluginModule;
    let shown = '';
    const client = { tui: { showToast: async ({ body }: { body: { message: string } }) => (shown = body.message) } };
    const hooks = await module.Scar({ client, directory: homedir() });
    return hooks['tool.execute.before']({ tool: 'bash', sessionID }, { args: { command } }).then(() => shown, causeOf);
  },
};
