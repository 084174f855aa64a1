import type { Check } from '../../hosts/checks.js';
import { checksElsewhere, profileChecks } from '../../hosts/hermes/install/checks.js';
import { chosenHome } from '../../hosts/hermes/install/shim.js';
import { defaultHome } from '../../hosts/homes.js';
import { pluginChecks, programCheck } from '../../hosts/hooked/checks.js';
import { addressOf } from '../../hosts/hooked/layout.js';
import { serviceChecks, statusAsker } from './checks.js';
import { hostsToCheck, type Choice, type Options } from './choice.js';
import { sharedHomeCheck } from './shared-home.js';

/** The service and the chosen hosts. `home` is the Hermes profile. */
export async function checksOn({ hermes, plugins }: Choice, home: string): Promise<Check[]> {
  const hostsHome = plugins[0] && addressOf(plugins[0].program)?.home;
  const checks = await serviceChecks(hermes ? home : (hostsHome ?? defaultHome()));
  if (hermes) checks.push(...(await profileChecks(home, statusAsker(checks))));
  for (const plugin of plugins) checks.push(...(await pluginChecks(plugin)));
  return plugins.length ? [...checks, ...programCheck()] : checks;
}

export async function examine(options: Options): Promise<Check[]> {
  const home = chosenHome(options.home);
  const choice = hostsToCheck(options, home);
  const checks = await checksOn(choice, home);
  const elsewhere = choice.hermes ? await checksElsewhere(home, statusAsker(checks)) : [];
  return [...checks, ...elsewhere, ...sharedHomeCheck()];
}
