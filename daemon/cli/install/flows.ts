import { existsSync } from 'node:fs';
import { distinctBy } from '../../common/lists.js';
import { locations } from '../../common/locations.js';
import { passed } from '../../hosts/checks.js';
import { HERMES_HOST } from '../../hosts/hermes/host.js';
import { inHome } from '../../hosts/hermes/layout.js';
import { isHooked } from '../../hosts/hooked/host.js';
import { SHIMS } from '../../hosts/hooked/program.js';
import type { Host } from '../../hosts/host.js';
import { HOSTS } from '../../hosts/hosts.js';
import { firstLine, removal, save, type Step } from '../../hosts/steps.js';
import { CliError, EXIT } from '../exit.js';
import { checksOn, report } from './checks.js';
import { hostsNamed, hostsToSetUp, installedHosts, targetOf, type SetupOptions } from './choice.js';
import { availableManager, background, refuseLongSocket, services, startDaemon, stopDaemon } from './managers.js';
import { bringTogether } from './shared-home.js';

/** Several hosts may plan the same step. */
async function perform(steps: Step[], dryRun = false): Promise<void> {
  for (const step of distinctBy(steps, ({ says }) => says)) {
    console.log(`${dryRun ? 'Would' : '-'} ${step.says}`);
    try {
      if (!dryRun) await step.run();
    } catch (error) {
      throw error instanceof CliError ? error : new CliError(`Cannot ${step.says}: ${firstLine(error)}`);
    }
  }
}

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

export async function setup(options: SetupOptions): Promise<void> {
  refuseLongSocket();
  const chosen = await hostsToSetUp(options);
  const target = targetOf(options, chosen);
  const others = installedHosts(target).filter((host) => !chosen.includes(host));
  const { before, after } = bringTogether(target.sharedHome);
  const steps = [
    // The daemon comes first: a shim without one blocks every rm.
    ...installService(),
    ...before,
    ...chosen.flatMap(({ installer }) => installer.install(target)),
    ...others.flatMap(({ installer }) => installer.upgrade(target)),
    ...after,
  ];
  await perform(steps, options.dryRun);
  if (options.dryRun) return;

  const checks = await checksOn(chosen.length ? chosen : others, target);
  const notes = [
    ...chosen.flatMap(({ installer }) => installer.notesAfter('setup', target)),
    availableManager().caveat(),
  ];
  console.log(`\n${report(checks)}\n\n${notes.filter(Boolean).join('\n')}`);
  if (!passed(checks)) process.exitCode = EXIT.found;
}

export async function uninstall(options: SetupOptions): Promise<void> {
  const target = targetOf(options);
  const chosen = hostsNamed(options.host ?? ['hermes'], [...installedHosts(target), HERMES_HOST]);
  const removals = new Map(chosen.map((host) => [host, host.installer.remove(target)]));
  const homesLeft = (host: Host): string[] =>
    host.installer.homes(target).filter((home) => !removals.get(host)?.homes.includes(home));
  const left = HOSTS.filter((host) => homesLeft(host).length);
  const stillServed = left.flatMap((host) => (isHooked(host) ? host.name : homesLeft(host)));
  const steps = [
    ...[...removals.values()].flatMap((each) => each.steps),
    ...(left.some(isHooked) ? [] : removal(SHIMS)),
    ...(left.length ? [] : removeService()),
  ];
  await perform(steps, options.dryRun);
  if (left.length) console.log(`The daemon stays, because it also serves ${stillServed.join(', ')}.`);
  if (options.dryRun) return;

  const homes = [...removals.values()].flatMap((each) => each.homes).filter((home) => existsSync(home));
  const data = [...new Set(homes)].map((home) => inHome(home).data);
  const stranded = left.length ? [] : services.filter((service) => service.isInstalled());
  const notes = [
    ...stranded.map(({ name }) => `scar is still installed as ${name}. Run this again from a login session.`),
    `All data is kept: ${[...data, locations.settings].join(', ')} and ${locations.log}.`,
    ...chosen.flatMap(({ installer }) => installer.notesAfter('uninstall', target)),
  ];
  console.log(notes.join('\n'));
}
