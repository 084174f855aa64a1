import { existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { defaultHome, rootOf } from '../../hosts/hermes/layout.js';
import { hasShim, otherHomes } from '../../hosts/hermes/install/shim.js';
import { isFound, isOnPath } from '../../hosts/hooked/install.js';
import { addressOf } from '../../hosts/hooked/layout.js';
import type { Plugin } from '../../hosts/hooked/plugin.js';
import { PLUGINS } from '../../hosts/plugins.js';
import { CliError } from '../exit.js';

// Which hosts a command is about.

export interface Options {
  host?: string[];
  home?: string;
  dryRun?: boolean;
}

export interface Choice {
  hermes: boolean;
  plugins: Plugin[];
}

export const installedPlugins = (): Plugin[] => PLUGINS.filter(({ program }) => addressOf(program));

const isHermesFound = (): boolean => existsSync(rootOf(defaultHome())) || isOnPath('hermes');

/** `all` stands for the hosts in that choice. */
function named(names: string[], all: Choice): Choice {
  const wantsAll = names.includes('all');
  const isChosen = (plugin: Plugin): boolean =>
    names.includes(plugin.program.id) || (wantsAll && all.plugins.includes(plugin));
  return { hermes: names.includes('hermes') || (wantsAll && all.hermes), plugins: PLUGINS.filter(isChosen) };
}

export async function hostsToSetUp({ host, home }: Options): Promise<Choice> {
  const found = { hermes: isHermesFound(), plugins: PLUGINS.filter(isFound) };
  const isTerminal = process.stdin.isTTY && process.stdout.isTTY;
  const offers = !host && home === undefined && isTerminal && found.plugins.length > 0;
  if (!host && !offers) {
    // An upgrade must not make a Hermes home for someone who uses only the other hosts.
    return { hermes: found.hermes || home !== undefined || !installedPlugins().length, plugins: [] };
  }
  const choice = named(host ?? (await offer(found)), found);
  if (choice.hermes || choice.plugins.length) return choice;
  throw new CliError(`No host was ${host ? 'found' : 'chosen'}, so nothing was changed. --host names one.`);
}

/** Returns the names that the person accepts. */
async function offer({ hermes, plugins }: Choice): Promise<string[]> {
  const hosts = [...(hermes ? [{ id: 'hermes', name: 'Hermes' }] : []), ...plugins.map(({ program }) => program)];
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

export function hostsToRemove({ host = ['hermes'] }: Options): Choice {
  return named(host, { hermes: true, plugins: installedPlugins() });
}

/** Hermes is left out for someone who has set up only the other hosts. */
export function hostsToCheck({ host }: Options, hermesHome: string): Choice {
  const plugins = installedPlugins();
  const usesHermes = hasShim(hermesHome) || otherHomes(hermesHome).length > 0;
  return named(host ?? ['all'], { hermes: usesHermes || !plugins.length, plugins });
}
