import { existsSync } from 'node:fs';
import { locations } from '../../common/locations.js';
import { passed } from '../../hosts/checks.js';
import { runSetup, shimChecks } from '../../hosts/hermes/install/checks.js';
import {
  chosenHome,
  hasShim,
  installShim,
  originalCopies,
  otherHomes,
  removeShim,
} from '../../hosts/hermes/install/shim.js';
import { inHome } from '../../hosts/hermes/layout.js';
import { defaultHome, OWN_HOME } from '../../hosts/homes.js';
import {
  installPlugin,
  pointAt,
  removal,
  removePlugin,
  shimFiles,
  upgradePlugin,
  writeFiles,
} from '../../hosts/hooked/install.js';
import { addressOf, SHIMS } from '../../hosts/hooked/layout.js';
import type { Plugin } from '../../hosts/hooked/plugin.js';
import { save, type Step } from '../../hosts/steps.js';
import { EXIT } from '../exit.js';
import { report } from './checks.js';
import { hostsToRemove, hostsToSetUp, installedPlugins, type Choice, type Options } from './choice.js';
import { checksOn } from './examine.js';
import { availableManager, background, refuseLongSocket, services, startDaemon, stopDaemon } from './managers.js';
import { perform } from './perform.js';
import { bringTogether, homeFor, makeOwnHome, sharedHome } from './shared-home.js';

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

const namesOf = (plugins: Plugin[]): string[] => plugins.map(({ program }) => program.name);

function restartNote(plugins: Plugin[]): string {
  return plugins.length ? `Restart any running ${namesOf(plugins).join(', ')}: a plugin is loaded only at start.` : '';
}

/** Every hooked host that is set up gets this version's shim and socket, whether it was chosen or not. */
function installHooks({ hermes, plugins }: Choice, home: string, isHomeGiven: boolean): Step[] {
  const shared = sharedHome(hermes ? home : undefined);
  const served = [...new Set([...plugins, ...installedPlugins()])];
  const pointings = served.map((plugin) => {
    const { program } = plugin;
    return { program, home: isHomeGiven && plugins.includes(plugin) ? home : homeFor(program, shared) };
  });
  const { before, after } = bringTogether(shared);
  return [
    ...(served.length ? writeFiles(shimFiles()) : []),
    ...(pointings.some((each) => each.home === OWN_HOME) ? makeOwnHome() : []),
    ...before,
    ...pointings.flatMap((each) => pointAt(each.program, each.home)),
    ...after,
    ...served.flatMap((plugin) => (plugins.includes(plugin) ? installPlugin(plugin) : upgradePlugin(plugin))),
  ];
}

function hermesNotes(home: string): string[] {
  const outdated = otherHomes(home).filter((other) => !passed(shimChecks(other)));
  return [
    RESTART,
    ...outdated.map((other) => `The shim in another profile needs attention. ${runSetup(other)}`),
    'The memory shield is off by default. `scar set memory_shield.enabled true` turns it on, and ' +
      '`scar import` brings over an old memory-shield configuration.',
  ];
}

export async function setup(options: Options): Promise<void> {
  const home = chosenHome(options.home);
  refuseLongSocket();
  const choice = await hostsToSetUp(options);
  const { hermes, plugins } = choice;
  const shim = hermes ? installShim(home) : [];
  const hooks = installHooks(choice, home, options.home !== undefined);
  // The daemon comes first: a shim without one blocks every rm.
  await perform([...installService(), ...shim, ...hooks], options.dryRun);
  if (options.dryRun) return;
  const checks = await checksOn(hermes || plugins.length ? choice : { hermes, plugins: installedPlugins() }, home);
  const notes = [...(hermes ? hermesNotes(home) : []), restartNote(plugins), availableManager().caveat()];
  console.log(`\n${report(checks)}\n\n${notes.filter(Boolean).join('\n')}`);
  if (!passed(checks)) process.exitCode = EXIT.found;
}

/** `all` means every Hermes profile too, unless one is named. */
function profilesToRemove({ hermes }: Choice, options: Options, home: string): string[] {
  if (options.host?.includes('all') && options.home === undefined) return [home, ...otherHomes(home)];
  return hermes ? [home] : [];
}

export async function uninstall(options: Options): Promise<void> {
  const home = chosenHome(options.home);
  const choice = hostsToRemove(options);
  const profiles = profilesToRemove(choice, options, home);
  const pluginsLeft = installedPlugins().filter((plugin) => !choice.plugins.includes(plugin));
  const profilesLeft = [...(hasShim(home) ? [home] : []), ...otherHomes(home)].filter(
    (each) => !profiles.includes(each),
  );
  const others = [...profilesLeft, ...namesOf(pluginsLeft)];
  const hostsHomes = choice.plugins.map(({ program }) => addressOf(program)?.home ?? defaultHome());
  const steps = [
    ...profiles.flatMap(removeShim),
    ...choice.plugins.flatMap(removePlugin),
    ...(pluginsLeft.length ? [] : removal(SHIMS)),
    ...(others.length ? [] : removeService()),
  ];
  await perform(steps, options.dryRun);
  if (others.length) console.log(`The daemon stays, because it also serves ${others.join(', ')}.`);
  if (options.dryRun) return;

  const usedProfiles = profiles.filter((each) => existsSync(each) || !hostsHomes.length);
  const data = [...new Set([...usedProfiles, ...hostsHomes])].map((each) => inHome(each).data);
  const stranded = others.length ? [] : services.filter((service) => service.isInstalled());
  const notes = [
    ...stranded.map(({ name }) => `scar is still installed as ${name}. Run this again from a login session.`),
    `All data is kept: ${data.join(', ')}, ${locations.settings} and ${locations.log}.`,
    ...usedProfiles.flatMap(originalPluginNotes),
    usedProfiles.length ? RESTART : '',
    restartNote(choice.plugins),
  ];
  console.log(notes.filter(Boolean).join('\n'));
}

function originalPluginNotes(home: string): string[] {
  const { shim } = inHome(home);
  return originalCopies(home).map(
    (copy) =>
      `The original plugin is in ${copy}. To use it, move it to ${shim} and run \`hermes plugins enable scar\`.`,
  );
}
