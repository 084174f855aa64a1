import { existsSync } from 'node:fs';
import { inList } from '../../common/text.js';
import { HERMES_HOST } from '../../hosts/hermes/host.js';
import { chosenHome } from '../../hosts/hermes/install/shim.js';
import { hermesHome, isHomeNamed } from '../../hosts/hermes/layout.js';
import type { Host, SetupScope } from '../../hosts/host.js';
import { HOSTS } from '../../hosts/hosts.js';
import { CliError } from '../exit.js';
import { isTerminal } from '../question.js';
import { sharedHome } from './shared-home.js';

// Which hosts a command is about.

export interface SetupOptions {
  host?: string[];
  home?: string;
  dryRun?: boolean;
  verbose?: boolean;
}

export function targetOf(options: SetupOptions, chosen: Host[] = []): SetupScope {
  const home = chosenHome(options.home);
  return {
    home,
    isHomeNamed: options.home !== undefined,
    everywhere: options.host?.includes('all') === true && options.home === undefined,
    sharedHome: sharedHome(chosen.includes(HERMES_HOST) ? home : undefined),
  };
}

export function installedHosts(target: SetupScope): Host[] {
  return HOSTS.filter(({ installer }) => installer.homes(target).length);
}

export function hostsNotSetUp(target: SetupScope): Host[] {
  return HOSTS.filter(({ installer }) => installer.isFound() && !installer.homes(target).length);
}

/** `all` stands for these hosts. */
export function hostsNamed(names: string[], all: Host[]): Host[] {
  return HOSTS.filter((host) => names.includes(host.id) || (names.includes('all') && all.includes(host)));
}

/** A script for Hermes must not reach other agents, so without a terminal a bare command means Hermes, if it is there. */
function meansHermes({ home }: SetupOptions): boolean {
  return home !== undefined || (!isTerminal() && (isHomeNamed() || existsSync(hermesHome())));
}

/** The options, with the hosts that a bare `setup` or `uninstall` stands for. */
export function withHosts(options: SetupOptions): SetupOptions & { host: string[] } {
  return { ...options, host: options.host ?? [meansHermes(options) ? 'hermes' : 'all'] };
}

export function hostsToSetUp(options: SetupOptions): Host[] {
  const found = HOSTS.filter(({ installer }) => installer.isFound());
  const chosen = hostsNamed(withHosts(options).host, found);
  if (chosen.length || installedHosts(targetOf(options)).length) return chosen;
  const names = inList(HOSTS.map(({ name }) => name));
  throw new CliError(
    `No agent was found, so nothing was changed. scar works with ${names}. Install one, and run this again.`,
  );
}
