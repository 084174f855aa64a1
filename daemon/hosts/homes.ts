import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { locations } from '../common/locations.js';
import { hermesHome, isHomeNamed } from './hermes/layout.js';
import { addressOf, hookedIds, type Program } from './hooked/program.js';

// Which home a host or a command uses when none is named.

/** The home of someone who has no Hermes. It is laid out as a Hermes home is. */
export const OWN_HOME = join(locations.data, 'home');

/** Scars that were kept before Hermes came stay in force where they are, until setup brings them over. */
export function defaultHome(): string {
  const hermes = hermesHome();
  if (isHomeNamed()) return hermes;
  return existsSync(hermes) && !existsSync(OWN_HOME) ? hermes : OWN_HOME;
}

/**
 * The host, if any, in whose shell this process runs: the person has typed `!scar …` there. The list of hosts would
 * load the whole engine, so each host's few facts are loaded by the name of its folder.
 */
export async function enclosingHost(): Promise<{ home?: string; isModel: boolean } | undefined> {
  for (const id of hookedIds().filter((each) => existsSync(join(import.meta.dirname, each, 'program.js')))) {
    const { default: program } = (await import(`./${id}/program.js`)) as { default: Program };
    const { marker, modelMarker = '' } = program;
    if (process.env[marker]) return { home: addressOf(program)?.home, isModel: Boolean(process.env[modelMarker]) };
  }
  return undefined;
}
