import { distinctBy } from '../../common/lists.js';
import type { Check } from '../../hosts/checks.js';
import { HERMES_HOST } from '../../hosts/hermes/host.js';
import { defaultHome } from '../../hosts/homes.js';
import type { Host, SetupScope } from '../../hosts/host.js';
import { serviceChecks, statusAsker } from './checks.js';
import { hostsNamed, installedHosts, targetOf, type SetupOptions } from './choice.js';
import { sharedHomeCheck } from './shared-home.js';

/** The service, and these hosts. */
export async function checksOn(hosts: Host[], target: SetupScope, isThorough = false): Promise<Check[]> {
  const [home = defaultHome()] = hosts.includes(HERMES_HOST)
    ? [target.home]
    : hosts.flatMap(({ installer }) => installer.homes(target));
  const checks = await serviceChecks(home);
  const statusOf = statusAsker(checks);
  for (const { installer } of hosts) checks.push(...(await installer.diagnose(target, statusOf, isThorough)));
  // Several hosts may find the same fault.
  return distinctBy(checks, (each) => JSON.stringify(each));
}

export async function diagnose(options: SetupOptions): Promise<Check[]> {
  const target = targetOf(options);
  const installed = installedHosts(target);
  const hosts = hostsNamed(options.host ?? ['all'], installed.length ? installed : [HERMES_HOST]);
  return [...(await checksOn(hosts, target, true)), ...sharedHomeCheck()];
}
