import { existsSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { locations } from '../../common/locations.js';
import { quoteIfNeeded } from '../../common/text.js';
import { inHome } from '../hermes/layout.js';
import { save, textOf, type Step } from '../steps.js';
import { addressFile, addressText, filesOf, SHIM_SOURCES, SHIMS } from './layout.js';
import { hostFolder, runHost, type Plugin } from './plugin.js';
import type { Program } from './program.js';

export function isOnPath(name: string): boolean {
  return (process.env.PATH ?? '').split(delimiter).some((folder) => folder && existsSync(join(folder, name)));
}

/** Whether this computer has the host, with all that setup needs of it. */
export function isFound({ program, commands }: Plugin): boolean {
  return isOnPath(program.id) || (!commands && existsSync(hostFolder(program)));
}

/** The shims that every hooked host runs, by the path of the copy. */
export function shimFiles(): Record<string, string> {
  const names = ['outage.awk', 'forward.sh'];
  return Object.fromEntries(names.map((name) => [join(SHIMS, name), textOf(join(SHIM_SOURCES, name))]));
}

/** Each file is replaced in one step, so a chat that is running never sees half of one. */
export function writeFiles(files: Record<string, string>): Step[] {
  return Object.entries(files)
    .filter(([file, text]) => textOf(file) !== text)
    .map(([file, text]) => ({ says: `write ${file}`, run: () => save(file, text) }));
}

export function pointAt(program: Program, home: string): Step[] {
  const text = addressText({ socket: locations.socket, home, keyWords: join(inHome(home).data, 'key-words.txt') });
  if (textOf(addressFile(program)) === text) return [];
  return [{ says: `give ${program.name} the scars of ${home}`, run: () => save(addressFile(program), text) }];
}

function hostSteps(program: Program, commands: string[][]): Step[] {
  return commands.map((args) => ({
    says: `run ${[program.id, ...args].map(quoteIfNeeded).join(' ')}`,
    run: () => runHost(program, args),
  }));
}

export function installPlugin(plugin: Plugin): Step[] {
  const { program, commands } = plugin;
  const writes = writeFiles(plugin.files());
  if (!commands || (commands.isListed() && !writes.length)) return writes;
  if (!isFound(plugin)) {
    throw new Error(`\`${program.id}\` is not on PATH, and ${program.name} takes a plugin only through it.`);
  }
  return [...writes, ...hostSteps(program, commands.add())];
}

/** For a host that was not chosen: a plugin that the person has disabled or deleted there stays so. */
export function upgradePlugin(plugin: Plugin): Step[] {
  const present = Object.entries(plugin.files()).filter(([file]) => existsSync(file));
  return writeFiles(Object.fromEntries(present));
}

export function removal(path: string): Step[] {
  if (!existsSync(path)) return [];
  return [{ says: `remove ${path}`, run: () => rmSync(path, { recursive: true, force: true }) }];
}

/** A host whose program has gone cannot be told, and has no hook left to run. */
export function removePlugin(plugin: Plugin): Step[] {
  const { program, commands } = plugin;
  const unlisting = commands && isFound(plugin) ? hostSteps(program, commands.remove()) : [];
  return [...unlisting, ...[...plugin.inHost(), filesOf(program)].flatMap(removal)];
}
