import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { locations } from '../common/locations.js';
import { hermesHome, isHomeNamed } from './hermes/layout.js';
import { addressOf, hookedIds, type HostProgram } from './hooked/program.js';

// Which home a host or a command uses when none is named.

/** The home of someone who has no Hermes. It is laid out as a Hermes home is. */
export const OWN_HOME = join(locations.data, 'home');

/** Scars that were kept before Hermes came stay in force where they are, until setup brings them over. */
export function defaultHome(): string {
  const hermes = hermesHome();
  if (isHomeNamed()) return hermes;
  return existsSync(hermes) && !existsSync(OWN_HOME) ? hermes : OWN_HOME;
}

/** The list of hosts would load the whole engine, so each host's few facts are loaded by the name of its folder. */
async function programsIn(folders: string[]): Promise<HostProgram[]> {
  // Only a hooked host's folder has a plugin.
  const ids = folders.filter((id) => existsSync(join(import.meta.dirname, id, 'plugin.js')));
  const modules = (await Promise.all(ids.map((id) => import(`./${id}/program.js`)))) as { default?: HostProgram }[];
  return modules.flatMap((module) => module.default ?? []);
}

/** The host, if any, in whose shell this process runs: the person has typed `!scar …` there. */
export async function enclosingHost(): Promise<{ home?: string; isModel: boolean } | undefined> {
  const program = (await programsIn(hookedIds())).find(({ marker }) => process.env[marker]);
  return program && { home: addressOf(program)?.home, isModel: Boolean(process.env[program.modelMarker ?? '']) };
}

/** Whether a host's variables say that this process runs in its sandbox. */
export async function hasSandboxMarker(): Promise<boolean> {
  const programs = await programsIn(readdirSync(import.meta.dirname));
  return programs.some(({ sandboxMarkers = [] }) => sandboxMarkers.some((name) => process.env[name]));
}
