import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Result } from '../../../../proto/methods.js';
import { locations, VERSION } from '../../../common/locations.js';
import { quoteIfNeeded } from '../../../common/text.js';
import { check, fail, ok, warn, type Check, type Diagnosis } from '../../checks.js';
import type { StatusOf } from '../../host.js';
import { fileText } from '../../steps.js';
import {
  isEnabled,
  isOn,
  PLUGIN_HOST_LIMIT,
  pluginsIn,
  runtimeIn,
  SAFE_MODE,
  variablesIn,
  type Plugins,
} from '../config.js';
import { inHome, rootOf } from '../layout.js';
import { addressIn, allHomes, hasShim, manifestField, originalPlugins } from './shim.js';

type Status = Result<'status'>;

export const runSetup = (home: string): string => `Run \`scar setup --home ${quoteIfNeeded(home)}\`.`;
const pluginsOf = (home: string): Plugins => pluginsIn(fileText(inHome(home).config));

function shim(home: string, status?: Status): Diagnosis {
  const folder = inHome(home).shim;
  const [original] = originalPlugins(home);
  if (original) return fail(`${original} is another plugin named scar.`, runSetup(home));
  if (!hasShim(home)) return fail(`The shim is not installed in ${folder}.`, runSetup(home));
  const installed = String(manifestField(folder, 'version'));
  if (installed !== VERSION) {
    const other = status?.version === VERSION ? 'the daemon' : 'this program';
    return fail(`The shim is version ${installed}, and ${other} is ${VERSION}.`, runSetup(home));
  }
  return isThisBuild(folder)
    ? ok(folder)
    : warn(`The shim in ${folder} is from another build of scar.`, runSetup(home));
}

function isThisBuild(folder: string): boolean {
  const source = join(locations.root, 'shim');
  const modules = readdirSync(source).filter((name) => name.endsWith('.py'));
  return modules.every((name) => fileText(join(folder, name)) === fileText(join(source, name)));
}

function enabled(home: string): Diagnosis {
  const { config } = inHome(home);
  return isEnabled(pluginsOf(home), 'scar') ? ok(config) : fail(`scar is not enabled in ${config}.`, runSetup(home));
}

function address(home: string): Diagnosis {
  const { port, socket = locations.socket } = addressIn(home);
  if (port !== undefined) return ok(`port ${port}, set by hand`);
  if (socket !== locations.socket) return fail(`The shim calls ${socket}, not ${locations.socket}.`, runSetup(home));
  if (existsSync(inHome(home).address) || !process.env.SCAR_SOCKET) return ok(socket);
  return warn('The shim finds the daemon only if Hermes has SCAR_SOCKET set too.', runSetup(home));
}

const LOADS_NOTHING = 'so Hermes loads no plugin and nothing is guarded.';

function safeModeInFile(home: string): Diagnosis {
  const file = join(home, '.env');
  if (!isOn(variablesIn(fileText(file))[SAFE_MODE])) return undefined;
  return fail(`${file} turns on safe mode, ${LOADS_NOTHING}`, 'Remove its HERMES_SAFE_MODE line.');
}

function safeModeHere(): Diagnosis {
  if (!isOn(process.env[SAFE_MODE])) return undefined;
  const fix = "Run `unset HERMES_SAFE_MODE`, and take it out of your shell's start-up files.";
  return fail(`This shell turns on safe mode, ${LOADS_NOTHING}`, fix);
}

function runtime(home: string): Diagnosis {
  const { config } = inHome(home);
  if (runtimeIn(fileText(config)) !== 'codex_app_server') return undefined;
  const detail = 'Hermes hands its OpenAI turns to the Codex runtime, whose commands and cards scar does not see.';
  return fail(detail, `Set model.openai_runtime to auto in ${config}.`);
}

function isolation(home: string): Diagnosis {
  if (pluginsOf(home).isolation !== 'host') return undefined;
  return warn(
    PLUGIN_HOST_LIMIT,
    `Remove plugins.isolation from ${inHome(home).config}, or keep scars with \`scar deny\`.`,
  );
}

function predecessor(name: string, replaced: boolean | undefined, home: string): Diagnosis {
  if (!replaced || !isEnabled(pluginsOf(home), name)) return undefined;
  return warn(`The ${name} plugin is enabled, and scar does the same job.`, `Run \`hermes plugins disable ${name}\`.`);
}

/** Cloning a profile copies its config, but not its scars. */
function scars(home: string, own?: Status, root?: Status): Diagnosis {
  if (own?.ledger.state !== 'absent' || !root?.ledger.scars || rootOf(home) === home) return undefined;
  const command = `scar import --home ${quoteIfNeeded(home)} ${quoteIfNeeded(root.ledger.file)}`;
  return warn(
    `This profile has no scars, and the default one has ${root.ledger.scars}.`,
    `To copy them, run \`${command}\`.`,
  );
}

/** The line's last sentence is its fix. */
function jobWarning(line: string): Diagnosis {
  const fixAt = line.lastIndexOf('. ') + 1;
  return warn(line.slice(0, fixAt), line.slice(fixAt + 1));
}

function shimChecks(home: string, status?: Status): Check[] {
  return [
    ...check('shim', () => shim(home, status)),
    ...check('enabled', () => enabled(home), inHome(home).config),
    ...check('address', () => address(home), inHome(home).address),
  ];
}

/** Whether scar guards one profile. */
export async function profileChecks(home: string, statusOf: StatusOf): Promise<Check[]> {
  const [status, rootStatus] = await Promise.all([statusOf(home), statusOf(rootOf(home))]);
  // A config.yaml that cannot be read is reported once, by `enabled`.
  const fromConfig = !isReadable(home)
    ? []
    : [
        ...check('runtime', () => runtime(home)),
        ...check('plugin host', () => isolation(home)),
        ...check('approval log', () => predecessor('approval-ledger', status?.approval_log, home)),
        ...check('memory shield', () => predecessor('memory-shield', status?.memory_shield, home)),
      ];
  return [
    ...shimChecks(home, status),
    ...check('safe mode', () => safeModeInFile(home), join(home, '.env')),
    ...fromConfig,
    ...(status?.jobs ?? []).flatMap((line) => check('cron job', () => jobWarning(line))),
    ...check('scars', () => scars(home, status, rootStatus)),
  ];
}

function isReadable(home: string): boolean {
  try {
    return Boolean(pluginsOf(home));
  } catch {
    return false;
  }
}

/** For `status`, which says in other words that Hermes has no shim at all. */
export function unguardedProfiles(home: string): string[] {
  const isGuarded = (each: string): boolean => hasShim(each) && isReadable(each) && isEnabled(pluginsOf(each), 'scar');
  const profiles = allHomes(home).filter((each) => rootOf(each) !== each || each === rootOf(home));
  return [...(hasShim(home) ? [home] : []), ...profiles]
    .filter((each) => !isGuarded(each))
    .map((each) => {
      const name = rootOf(each) === each ? 'default' : basename(each);
      return `The Hermes profile ${name} is not guarded. Type: scar setup --home ${quoteIfNeeded(each)}`;
    });
}

/** A profile where scar was never switched on is the person's choice, so it gets a warning and no failure. */
async function faultsOfOther(home: string, statusOf: StatusOf): Promise<Check[]> {
  const name = rootOf(home) === home ? home : basename(home);
  const usesScar = hasShim(home) || (isReadable(home) && isEnabled(pluginsOf(home), 'scar'));
  if (!usesScar)
    return check('profile', () => warn(`The profile ${name} has no shim, so nothing guards it.`, runSetup(home)));
  const problem = (await statusOf(home))?.ledger.problem;
  const checks = [
    ...(await profileChecks(home, statusOf)),
    ...check('ledger', () => (problem ? fail(problem, 'Repair that file, or move it away.') : undefined)),
  ];
  const faults = checks.filter(({ state }) => state !== 'ok');
  return faults.map((fault) => ({ ...fault, name: 'profile', detail: `${name}: ${fault.detail}` }));
}

/** The faults of every profile but one, and of the shell that Hermes would be started from. */
export async function checksElsewhere(home: string, statusOf: StatusOf): Promise<Check[]> {
  const others = await Promise.all(allHomes(home).map((other) => faultsOfOther(other, statusOf)));
  return [...check('safe mode', safeModeHere), ...others.flat()];
}
