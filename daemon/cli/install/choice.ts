import { createInterface } from 'node:readline';
import { HERMES_HOST } from '../../hosts/hermes/host.js';
import { chosenHome } from '../../hosts/hermes/install/shim.js';
import type { Host, SetupScope } from '../../hosts/host.js';
import { HOSTS } from '../../hosts/hosts.js';
import { CliError } from '../exit.js';
import { sharedHome } from './shared-home.js';

// Which hosts a command is about.

export interface SetupOptions {
  host?: string[];
  home?: string;
  dryRun?: boolean;
}

export function targetOf(options: SetupOptions, chosen: Host[] = []): SetupScope {
  const home = chosenHome(options.home);
  const isHomeNamed = options.home !== undefined;
  return {
    home,
    isHomeNamed,
    everywhere: options.host?.includes('all') === true && !isHomeNamed,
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

export async function hostsToSetUp(options: SetupOptions): Promise<Host[]> {
  const { host, home } = options;
  const found = HOSTS.filter(({ installer }) => installer.isFound());
  const isTerminal = process.stdin.isTTY && process.stdout.isTTY;
  const offers = !host && home === undefined && isTerminal && found.some((each) => each !== HERMES_HOST);
  if (!host && !offers) {
    // An upgrade must not make a Hermes home for someone who uses only the other hosts.
    const meansHermes = found.includes(HERMES_HOST) || home !== undefined || !installedHosts(targetOf(options)).length;
    return meansHermes ? [HERMES_HOST] : [];
  }
  const chosen = hostsNamed(host ?? (await offer(found)), found);
  if (chosen.length) return chosen;
  throw new CliError(`No host was ${host ? 'found' : 'chosen'}, so nothing was changed. --host names one.`);
}

/** Returns the names that the person accepts. */
async function offer(hosts: Host[]): Promise<string[]> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const answers = terminal[Symbol.asyncIterator]();
  const accepted: string[] = [];
  for (const { id, name } of hosts) {
    terminal.setPrompt(`Found ${name}. Set scar up in it? [Y/n] `);
    terminal.prompt();
    const { done, value } = await answers.next();
    if (done) return [];
    if (/^(y(es)?)?$/i.test(value.trim())) accepted.push(id);
  }
  terminal.close();
  return accepted;
}
