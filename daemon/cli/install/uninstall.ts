import { existsSync, readdirSync } from 'node:fs';
import { locations } from '../../common/locations.js';
import { inList, printable } from '../../common/text.js';
import { HERMES_HOST } from '../../hosts/hermes/host.js';
import { inHome } from '../../hosts/hermes/layout.js';
import { isHooked } from '../../hosts/hooked/host.js';
import { SHIMS } from '../../hosts/hooked/program.js';
import type { Host } from '../../hosts/host.js';
import { HOSTS } from '../../hosts/hosts.js';
import { removal, type SetupStep } from '../../hosts/steps.js';
import { isTerminal, saysYes } from '../question.js';
import { hostsNamed, installedHosts, targetOf, withHosts, type SetupOptions } from './choice.js';
import { background, services, stopDaemon } from './managers.js';
import { unlinkProgram } from './path.js';
import { perform } from './perform.js';

function removeService(): SetupStep[] {
  const manager = services.find((service) => service.isInstalled() && service.isReachable());
  const stop = { says: 'stop the daemon, if one runs', run: () => stopDaemon(manager ?? background) };
  return manager ? [stop, { says: `remove ${manager.name}`, run: () => manager.remove() }] : [stop];
}

/** With no daemon, the copies would never run out. */
async function offerToDeleteCopies(options: SetupOptions): Promise<void> {
  const stores = [locations.journal, locations.copies].filter(
    (folder) => existsSync(folder) && readdirSync(folder).length,
  );
  if (!stores.length) return;
  console.log(printable(`Copies of your projects' files are in ${stores.join(' and ')}. They may hold secrets.`));
  const isWanted = isTerminal() && (await saysYes('Delete them?', 'no'));
  if (isWanted)
    await perform(
      stores.flatMap((folder) => removal(folder)),
      options,
    );
  console.log(
    isWanted
      ? 'The copies are deleted.'
      : `They stay until you delete ${stores.length > 1 ? 'those folders' : 'that folder'}.`,
  );
}

export async function uninstall(given: SetupOptions): Promise<void> {
  const options = withHosts(given);
  const target = targetOf(options);
  const chosen = hostsNamed(options.host, [...installedHosts(target), HERMES_HOST]);
  const removals = new Map(chosen.map((host) => [host, host.installer.remove(target)]));
  const homesLeft = (host: Host): string[] =>
    host.installer.homes(target).filter((home) => !removals.get(host)?.homes.includes(home));
  const left = HOSTS.filter((host) => homesLeft(host).length);
  const stillServed = left.flatMap((host) => (isHooked(host) ? host.name : homesLeft(host)));
  const steps = [
    ...[...removals.values()].flatMap((each) => each.steps),
    ...(left.some(isHooked) ? [] : removal(SHIMS)),
    ...(left.length ? [] : [...removeService(), ...unlinkProgram()]),
  ];
  await perform(steps, options);
  const stays = `The daemon stays, because it also serves ${inList(stillServed)}.\nTo remove it from all: scar uninstall --host all`;
  if (options.dryRun) return left.length ? console.log(printable(stays)) : undefined;

  const removed = chosen.filter((host) => removals.get(host)?.steps.length);
  const homes = new Set([...removals.values()].flatMap((each) => each.homes));
  const kept = [
    ...[...homes].map((home) => inHome(home).data),
    locations.data,
    locations.settings,
    locations.log,
  ].filter((path) => existsSync(path));
  const outermost = kept.filter((path) => !kept.some((other) => path.startsWith(`${other}/`)));
  const stranded = left.length ? [] : services.filter((service) => service.isInstalled());
  const lines = [
    ...removed.map(({ name, installer }) => `${name}: scar is removed. ${installer.restart}`),
    ...(removed.length
      ? []
      : [
          `scar was not set up in ${options.host.includes('all') ? 'any agent' : inList(chosen.map(({ name }) => name))}.`,
        ]),
    ...chosen.flatMap(({ installer }) => installer.notesAfterRemoval?.(target) ?? []),
    ...(left.length || stranded.length ? [] : ['The daemon is stopped.']),
    ...stranded.map(({ name }) => `scar is still installed as ${name}. Run this again from a login session.`),
    ...(kept.length ? [`Your scars, settings and logs are kept: ${inList(outermost)}`] : []),
    ...(left.length ? [stays] : []),
  ];
  console.log(printable(lines.join('\n')));
  if (!left.length) await offerToDeleteCopies(options);
}
