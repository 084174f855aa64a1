import type { Caller } from '../engine/caller.js';
import { inPlainWords, isOnCommands } from '../engine/shapes/match.js';
import { isScarFinding, type Finding } from '../guards/finding.js';
import type { Healing } from '../state/open-calls.js';
import { identityOf } from '../state/scars/receipt.js';
import { isFresh, keyOfPlace, namedAmong, type Place, type StoredScar } from '../state/scars/scar.js';
import { noteInHistory } from './history.js';
import { lastIdIn } from './keep.js';
import type { Services } from './services.js';
import { placesInWords } from './wording.js';

// A Yes on a fresh scar's card "heals" it: the scar stops matching its shape, and frees the places that the call was
// about. If no place is left, the scar is removed.

export function healingsIn(findings: Finding[]): Healing[] {
  const fresh = findings.filter(isScarFinding).filter(({ scar }) => isFresh(scar));
  return fresh.map(({ scar, places = [] }) => ({ scar: identityOf(scar), places }));
}

export function heal(services: Services, caller: Caller, healings: Healing[]): void {
  for (const scar of services.home.scars.view().scars) {
    const own = healings.filter((healing) => isFresh(scar) && healing.scar === identityOf(scar));
    if (own.length) services.sidecar.quietly('heal a scar', () => healOne(services, caller, scar, own));
  }
}

function healOne(services: Services, caller: Caller, scar: StoredScar, healings: Healing[]): void {
  const { home, settings } = services;
  const freed = new Set(healings.flatMap(({ places }) => places).map(keyOfPlace));
  const left = scar.places.filter((place) => !freed.has(keyOfPlace(place)));
  // A database's file is guarded for the sake of its tables.
  const holdsTable = (among: Place[], path: string): boolean => namedAmong(among).some(({ within }) => within === path);
  const places = left.filter(
    ({ kind, name }) => kind !== 'path' || !holdsTable(scar.places, name) || holdsTable(left, name),
  );
  const stillGuarded = placesInWords(places);
  const shape = inPlainWords(scar.match, settings.families);
  const where = isOnCommands(scar.match) ? 'its places' : scar.where;
  if (stillGuarded) home.scars.extend(scar, { ...scar, places, targets: [], where });
  else home.scars.remove(scar, lastIdIn(services));
  const outcome = stillGuarded
    ? `a Yes: it no longer asks before ${shape}, and still guards ${stillGuarded}`
    : 'a Yes: the scar has ended';
  noteInHistory(services, caller, 'healed', outcome, scar);
}
