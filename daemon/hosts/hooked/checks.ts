import { existsSync } from 'node:fs';
import { PROBE_BLOCKED } from '../../actions/flow/events.js';
import { locations } from '../../common/locations.js';
import { cut, oneLine } from '../../common/text.js';
import { check, fail, ok, warn, type Check, type Diagnosis } from '../checks.js';
import { OWN_HOME } from '../homes.js';
import { fileText, firstLine, isOnPath } from '../steps.js';
import { factsFile } from './facts.js';
import { shimFiles, versionOf, type Plugin } from './plugin.js';
import { addressOf, DOCTORS_CHAT, isOlder, type HostProgram } from './program.js';

/**
 * A command that the daemon always blocks, and that a hook with no daemon does not, so it shows who answered. It is
 * never run.
 */
const PROBE = 'scar forget 0';

export const runSetup = ({ id }: HostProgram): string => `Run \`scar setup --host ${id}\`.`;

function installed(plugin: Plugin, facts: string): Diagnosis {
  const { program } = plugin;
  const address = addressOf(program);
  if (!address) return fail(`scar is not set up in ${program.name}.`, runSetup(program));
  const { socket, home } = address;
  if (socket !== locations.socket) return fail(`The hook calls ${socket}, not ${locations.socket}.`, runSetup(program));
  if (home !== OWN_HOME && !existsSync(home)) return fail(`Its home, ${home}, is gone.`, runSetup(program));
  const isStale = ([file, text]: [string, string]): boolean =>
    plugin.versioned?.includes(file) ? !existsSync(file) : fileText(file) !== text;
  const files = { ...shimFiles(), [factsFile(program)]: facts, ...plugin.files() };
  const [changed] = Object.entries(files).find(isStale) ?? [];
  if (changed) return fail(`${changed} is missing, or is not this version's.`, runSetup(program));
  return plugin.obstacle() ?? ok(`uses the scars of ${home}`);
}

function hook({ program }: Plugin, said: string): Diagnosis {
  if (said.includes(PROBE_BLOCKED)) return ok('a real call went through the hook, and the daemon judged it');
  if (!existsSync('/usr/bin/perl') && !isOnPath('curl'))
    return fail('The hook needs curl, which is not on PATH.', 'Install curl.');
  const cause = said.includes('is not answering') ? 'it gets no answer from the daemon' : cut(oneLine(said), 200);
  return fail(`A real call through the hook was not judged: ${cause || 'the hook said nothing'}`, runSetup(program));
}

function version(program: HostProgram): Diagnosis {
  const { id, name, testedVersion, oldestVersion } = program;
  if (!isOnPath(id)) return warn(`\`${id}\` is not on PATH, so its version is not known.`, `Install ${name}.`);
  const found = versionOf(program);
  if (found && isOlder(found, oldestVersion)) {
    return fail(`${name} ${found} is older than ${oldestVersion}, the oldest that scar works in.`, `Upgrade ${name}.`);
  }
  if (found && !isOlder(testedVersion, found)) return ok(found);
  const fix = `Say No to a harmless command in ${name}, such as \`rm -rf nothing\`, and look for it in \`scar list\`.`;
  return warn(`${name} ${found ?? 'of an unknown version'} has not been tested with scar; ${testedVersion} has.`, fix);
}

/** Whether scar guards one hooked host. */
export async function pluginChecks(plugin: Plugin, facts: string): Promise<Check[]> {
  const { program } = plugin;
  const setUp = check(program.id, () => installed(plugin, facts), `the settings of ${program.name}`);
  if (!addressOf(program)) return setUp;
  const said = await (async () => plugin.tryHook(PROBE, DOCTORS_CHAT))().catch(firstLine);
  return [
    ...setUp,
    ...check(`${program.id} hook`, () => hook(plugin, said)),
    ...check(`${program.id} version`, () => version(program), `\`${program.id}\``),
  ];
}
