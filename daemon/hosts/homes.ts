import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { locations } from '../common/locations.js';
import type { Homes } from '../state/layout.js';
import { hermesHome, inHome, isHomeNamed, rootOf } from './hermes/layout.js';
import { limitsIn } from './hermes/plugin-host.js';

// Which home a host or a command uses when none is named.

/** The home of someone who has no Hermes. It is laid out as a Hermes home is. */
export const OWN_HOME = join(locations.data, 'home');

/** Scars that were kept before Hermes came stay in force where they are, until setup brings them over. */
export function defaultHome(): string {
  const hermes = hermesHome();
  if (isHomeNamed()) return hermes;
  return existsSync(hermes) && !existsSync(OWN_HOME) ? hermes : OWN_HOME;
}

export const HOMES: Homes = { defaultHome, layoutOf: inHome, parentOf: rootOf, limitsIn };
