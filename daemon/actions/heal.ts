import type { NamedPlace } from '../../proto/notes.js';
import type { Caller } from '../engine/caller.js';
import { hasShape, inPlainWords } from '../engine/shapes/pattern.js';
import { isScarFinding, type Finding } from '../guards/finding.js';
import type { NotedScar } from '../state/home.js';
import type { Healing } from '../state/open-calls.js';
import { identityOf } from '../state/scars/receipt.js';
import { noteInHistory } from './history.js';
import { lastIdIn, withTargets } from './keep.js';
import type { Services } from './services.js';
import { placesInWords } from './wording.js';

// A Yes heals a fresh scar: it ends the shape, and frees the places that the call was about. With nothing left, the scar ends.

export function healingsIn(findings: Finding[]): Healing[] {
  const fresh = findings.filter(isScarFinding).filter(({ scar }) => scar.fresh);
  return fresh.map(({ scar, places = [], named = [] }) => ({ scar: identityOf(scar), places, named }));
}

export function heal(services: Services, caller: Caller, healings: Healing[]): void {
  for (const scar of services.home.activeScars().scars) {
    const own = healings.filter((healing) => scar.fresh && healing.scar === identityOf(scar));
    if (own.length) services.sidecar.quietly('heal a scar', () => healOne(services, caller, scar, own));
  }
}

function healOne(services: Services, caller: Caller, { note, ...scar }: NotedScar, healings: Healing[]): void {
  const { home, settings } = services;
  const freed = new Set(
    healings.flatMap(({ places, named }) => [...places, ...named]).map((place) => JSON.stringify(place)),
  );
  const isLeft = (place: string | NamedPlace): boolean => !freed.has(JSON.stringify(place));
  const named = note.named?.filter(isLeft);
  // A database's file is guarded for the sake of its tables.
  const heldTable = (path: string): boolean =>
    note.named?.some(({ within }) => within === path) === true && !named?.some(({ within }) => within === path);
  const places = note.places?.filter((path) => isLeft(path) && !heldTable(path));
  const left = withTargets({}, { places, named });
  const stillGuarded = placesInWords(left);
  const shape = inPlainWords(scar, settings.families);
  if (stillGuarded) home.ledger.replace(scar.id, hasShape(scar) ? { ...scar, projects: [] } : scar);
  else home.ledger.replace(scar.id);
  home.notes.keep({
    last_id: Math.max(lastIdIn(services), scar.id),
    scars: home.notesWith(stillGuarded ? [[scar, left]] : []),
  });
  const outcome = stillGuarded
    ? `a Yes: it no longer asks before ${shape}, and still guards ${stillGuarded}`
    : 'a Yes: the scar has ended';
  noteInHistory(services, caller, 'healed', outcome, scar);
}
