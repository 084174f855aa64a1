import { cpSync, existsSync, mkdirSync, readdirSync, realpathSync, rmSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { parseDocument } from 'yaml';
import { z } from 'zod';
import { locations } from '../../../common/locations.js';
import { SHIM_SOURCES } from '../../hooked/program.js';
import { fileText, firstLine, save, type SetupStep } from '../../steps.js';
import { hermesHome, inHome, rootOf } from '../layout.js';
import { withScar } from './config-edit.js';

const ORIGINAL = 'original-plugin';
const { installedHomes } = locations;
const address = z.looseObject({ socket: z.string().optional(), port: z.number().optional() });

const isFolder = (path: string): boolean => existsSync(path) && statSync(path).isDirectory();
const children = (folder: string): string[] =>
  isFolder(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
const remove = (path: string): void => rmSync(path, { recursive: true, force: true });
const recordedHomes = (): string[] => fileText(installedHomes).split('\n').filter(Boolean);

export const hasShim = (home: string): boolean => existsSync(join(inHome(home).shim, 'transport.py'));

export const manifestField = (plugin: string, field: string): unknown =>
  parseDocument(fileText(join(plugin, 'plugin.yaml'))).get(field);

/** A mistyped --home would otherwise be set up, and guard nothing. */
export function chosenHome(option: string | undefined): string {
  const home = option === undefined ? hermesHome() : resolve(option);
  if (home.includes('\n')) throw new Error(`The Hermes home ${JSON.stringify(home)} has a newline in its path.`);
  if (option === undefined || isFolder(option)) return home;
  throw new Error(`The Hermes home ${JSON.stringify(option)} is not a folder.`);
}

export function addressIn(home: string): z.infer<typeof address> {
  const file = inHome(home).address;
  try {
    return address.parse(JSON.parse(fileText(file).trim() || '{}'));
  } catch {
    throw new Error(`${file} is not a JSON object with a "socket" path or a "port" number. Correct or delete it.`);
  }
}

/** Hermes knows a plugin by the name in its manifest, whatever its folder is called. */
export function originalPlugins(home: string): string[] {
  const { shim } = inHome(home);
  return children(dirname(shim)).filter((plugin) =>
    plugin === shim ? !hasShim(home) : manifestField(plugin, 'name') === 'scar',
  );
}

export const originalCopies = (home: string): string[] =>
  children(inHome(home).data).filter((path) => basename(path).startsWith(ORIGINAL));

/** Every home but this one: those that setup has seen, the usual ones, and the profiles of each. */
export function allHomes(home: string): string[] {
  const roots = [home, rootOf(home), hermesHome(), join(homedir(), '.hermes'), ...recordedHomes()];
  const homes = roots.flatMap((root) => [root, ...children(join(root, 'profiles'))]).filter(isFolder);
  const self = existsSync(home) ? realpathSync(home) : home;
  return [...new Set(homes.map((path) => realpathSync(path)))].filter((path) => path !== self);
}

export const otherHomes = (home: string): string[] => allHomes(home).filter(hasShim);

function configSteps(home: string, enabled: boolean): SetupStep[] {
  const { config } = inHome(home);
  const verb = enabled ? 'enable' : 'disable';
  try {
    if (withScar(fileText(config), enabled) === fileText(config)) return [];
  } catch (error) {
    throw new Error(`Cannot ${verb} scar in ${config} (${firstLine(error)}). Edit plugins.enabled there by hand.`, {
      cause: error,
    });
  }
  return [{ says: `${verb} scar in ${config}`, run: () => save(config, withScar(fileText(config), enabled)) }];
}

/** The copy lies outside plugins/, where Hermes would load it. */
function keepOriginal(plugin: string, home: string, index: number): SetupStep {
  let copy = join(inHome(home).data, index ? `${ORIGINAL}-${basename(plugin)}` : ORIGINAL);
  while (existsSync(copy)) copy += '-newer';
  return {
    says: `move the original scar plugin from ${plugin} to ${copy}; its ledger stays in use`,
    isNotable: true,
    run() {
      mkdirSync(dirname(copy), { recursive: true, mode: 0o700 });
      if (existsSync(plugin)) cpSync(realpathSync(plugin), copy, { recursive: true, verbatimSymlinks: true });
      remove(plugin);
    },
  };
}

function copyShim(home: string): SetupStep {
  const { shim } = inHome(home);
  return {
    says: `install the shim in ${shim}`,
    run() {
      mkdirSync(home, { recursive: true, mode: 0o700 });
      remove(shim);
      const filter = (path: string): boolean => basename(path) !== '__pycache__' && path !== SHIM_SOURCES;
      cpSync(join(locations.root, 'shim'), shim, { recursive: true, filter });
      save(installedHomes, [...new Set([...recordedHomes(), home]), ''].join('\n'));
    },
  };
}

/** A profile that calls another daemon keeps the shim that it has. */
export function upgradeShim(home: string): SetupStep[] {
  const isOurs = fileText(inHome(home).address).includes(JSON.stringify(locations.socket));
  return hasShim(home) && isOurs ? [copyShim(home)] : [];
}

export function installShim(home: string): SetupStep[] {
  const paths = inHome(home);
  const known = addressIn(home);
  const tellAddress: SetupStep = {
    says: `write the socket's path to ${paths.address}`,
    run: () => save(paths.address, `${JSON.stringify({ ...known, socket: locations.socket })}\n`),
  };
  return [
    ...originalPlugins(home).map((plugin, index) => keepOriginal(plugin, home, index)),
    copyShim(home),
    ...(known.port === undefined ? [tellAddress] : []),
    ...configSteps(home, true),
  ];
}

export function removeShim(home: string): SetupStep[] {
  if (!hasShim(home)) return [];
  const paths = inHome(home);
  const handWritten = fileText(paths.address).includes('"port"');
  const files = handWritten ? [paths.shim] : [paths.shim, paths.address];
  return [...configSteps(home, false), ...files.map((path) => ({ says: `remove ${path}`, run: () => remove(path) }))];
}
