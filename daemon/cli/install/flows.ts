import { locations } from '../../common/locations.js';
import { inHome } from '../../hosts/hermes/layout.js';
import { EXIT } from '../exit.js';
import { passed } from '../../hosts/checks.js';
import { profileChecks, runSetup, shimChecks } from '../../hosts/hermes/install/checks.js';
import { report, serviceChecks, statusAsker } from './checks.js';
import { perform } from './perform.js';
import { availableManager, background, refuseLongSocket, services, startDaemon, stopDaemon } from './managers.js';
import { chosenHome, installShim, originalCopies, otherHomes, removeShim } from '../../hosts/hermes/install/shim.js';
import { save, type Step } from '../../hosts/steps.js';

export interface Options {
  home?: string;
  dryRun?: boolean;
}

const RESTART =
  'Restart any running Hermes chat or gateway (`hermes gateway restart`): it loads plugins only at start.';

function installService(): Step[] {
  const manager = availableManager();
  const running = manager.isInstalled() ? manager : background;
  const files = Object.entries(manager.files());
  return [
    { says: 'stop the daemon, if one runs', run: () => stopDaemon(running) },
    ...files.map(([file, text]) => ({ says: `write ${file}`, run: () => save(file, text) })),
    {
      says: `start the daemon as ${manager.name}`,
      run() {
        manager.enable();
        return startDaemon(manager);
      },
    },
  ];
}

function removeService(): Step[] {
  const manager = services.find((service) => service.isInstalled() && service.isReachable());
  const stop = { says: 'stop the daemon, if one runs', run: () => stopDaemon(manager ?? background) };
  return manager ? [stop, { says: `remove ${manager.name}`, run: () => manager.remove() }] : [stop];
}

export async function setup({ home: option, dryRun }: Options): Promise<void> {
  const home = chosenHome(option);
  refuseLongSocket();
  // The daemon comes first: a shim without one blocks every rm.
  await perform([...installService(), ...installShim(home)], dryRun);
  if (dryRun) return;
  const service = await serviceChecks(home);
  const checks = [...service, ...(await profileChecks(home, statusAsker(service)))];
  const outdated = otherHomes(home).filter((other) => !passed(shimChecks(other)));
  const notes = [
    RESTART,
    availableManager().caveat(),
    ...outdated.map((other) => `The shim in another profile needs attention. ${runSetup(other)}`),
    'The memory shield is off by default. `scar set memory_shield.enabled true` turns it on, and ' +
      '`scar import` brings over an old memory-shield configuration.',
  ];
  console.log(`\n${report(checks)}\n\n${notes.filter(Boolean).join('\n')}`);
  if (!passed(checks)) process.exitCode = EXIT.found;
}

export async function uninstall({ home: option, dryRun }: Options): Promise<void> {
  const home = chosenHome(option);
  const others = otherHomes(home);
  await perform([...removeShim(home), ...(others.length ? [] : removeService())], dryRun);
  if (others.length) console.log(`The daemon stays, because it also serves ${others.join(', ')}.`);
  if (dryRun) return;
  const { data, shim } = inHome(home);
  const stranded = others.length ? [] : services.filter((service) => service.isInstalled());
  const notes = [
    ...stranded.map(({ name }) => `scar is still installed as ${name}. Run this again from a login session.`),
    `All data is kept: ${data}, ${locations.settings} and ${locations.log}.`,
    ...originalCopies(home).map(
      (copy) =>
        `The original plugin is in ${copy}. To use it, move it to ${shim} and run \`hermes plugins enable scar\`.`,
    ),
    RESTART,
  ];
  console.log(notes.join('\n'));
}
