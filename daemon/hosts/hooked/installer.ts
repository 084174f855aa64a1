import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { locations } from '../../common/locations.js';
import { quoteIfNeeded } from '../../common/text.js';
import { inHome } from '../hermes/layout.js';
import { OWN_HOME } from '../homes.js';
import type { Installer, SetupScope } from '../host.js';
import { fileText, isOnPath, removal, save, type SetupStep } from '../steps.js';
import { pluginChecks } from './checks.js';
import { factsFile } from './facts.js';
import { hostFolder, runHost, shimFiles, type Plugin } from './plugin.js';
import { addressFile, addressOf, addressText, filesOf, type HostProgram } from './program.js';

/** `facts` is the text of the host's file for the hook's scripts. */
export function installerFor(plugin: Plugin, facts: string): Installer {
  const { program } = plugin;
  const homes = (): string[] => [addressOf(program)?.home ?? []].flat();
  return {
    isFound: () => isFound(plugin),
    homes,
    prepare: () => writeFiles({ [factsFile(program)]: facts }),
    install: (target) => [
      ...connect(program, target.isHomeNamed ? target.home : homeFor(program, target)),
      ...installPlugin(plugin),
    ],
    upgrade: (target) => [...connect(program, homeFor(program, target)), ...upgradePlugin(plugin)],
    remove: () => ({ steps: removePlugin(plugin), homes: homes() }),
    diagnose: () => pluginChecks(plugin, facts),
    obstacle: () => plugin.obstacle(),
    restart: 'Restart any chat that is open.',
  };
}

/** A host keeps the profile that it was given, so that an upgrade does not move it. */
function homeFor(program: HostProgram, { sharedHome }: SetupScope): string {
  const given = addressOf(program)?.home;
  return given && given !== OWN_HOME && existsSync(given) ? given : sharedHome;
}

/** Gives a host this version's shim, the socket and a home. */
function connect(program: HostProgram, home: string): SetupStep[] {
  const makeHome = { says: `make ${home}`, run: () => mkdirSync(home, { recursive: true, mode: 0o700 }) };
  return [
    ...writeFiles(shimFiles()),
    ...(home === OWN_HOME && !existsSync(home) ? [makeHome] : []),
    ...pointAt(program, home),
  ];
}

function isFound({ program, commands }: Plugin): boolean {
  return isOnPath(program.id) || (!commands && existsSync(hostFolder(program)));
}

/** Each file is replaced in one step, so a chat that is running never sees half of one. */
function writeFiles(files: Record<string, string>): SetupStep[] {
  return Object.entries(files)
    .filter(([file, text]) => fileText(file) !== text)
    .map(([file, text]) => ({ says: `write ${file}`, run: () => save(file, text) }));
}

function pointAt(program: HostProgram, home: string): SetupStep[] {
  const text = addressText({ socket: locations.socket, home, keyWords: join(inHome(home).data, 'key-words.txt') });
  if (fileText(addressFile(program)) === text) return [];
  return [{ says: `give ${program.name} the scars of ${home}`, run: () => save(addressFile(program), text) }];
}

function hostSteps(program: HostProgram, commands: string[][]): SetupStep[] {
  return commands.map((args) => ({
    says: `run ${[program.id, ...args].map(quoteIfNeeded).join(' ')}`,
    run: () => runHost(program, args),
  }));
}

function installPlugin(plugin: Plugin): SetupStep[] {
  const { program, commands } = plugin;
  const writes = writeFiles(plugin.files());
  if (!commands || (commands.isListed() && !writes.length)) return writes;
  if (!isFound(plugin)) {
    throw new Error(`\`${program.id}\` is not on PATH, and ${program.name} takes a plugin only through it.`);
  }
  return [...writes, ...hostSteps(program, commands.add())];
}

/** For a host that was not chosen: a plugin that the person has disabled or deleted there stays so. */
function upgradePlugin(plugin: Plugin): SetupStep[] {
  const present = Object.entries(plugin.files()).filter(([file]) => existsSync(file));
  return writeFiles(Object.fromEntries(present));
}

/** A host's own program leaves some of scar's entries behind, and one that has gone leaves them all. */
function removePlugin(plugin: Plugin): SetupStep[] {
  const { program, commands } = plugin;
  const unlisting = commands && isFound(plugin) ? hostSteps(program, commands.remove()) : [];
  return [
    ...unlisting,
    ...(addressOf(program) ? (plugin.tidySettings?.() ?? []) : []),
    ...[...plugin.inHost(), filesOf(program)].flatMap(removal),
  ];
}
