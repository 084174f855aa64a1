import type { Scar } from '../../proto/ledger.js';
import type { ScarNote } from '../../proto/notes.js';
import { Refusal } from '../../proto/outcome.js';
import { inZone, secondsIn, stamp } from '../common/time.js';
import type { Caller } from '../engine/caller.js';
import { deletesFiles, keyOf } from '../engine/shapes/pattern.js';
import type { Lesson } from '../guards/lesson.js';
import type { Home } from '../state/home.js';
import { shellScar } from '../state/scars/ledger-format.js';
import type { Added, NewScar } from '../state/scars/ledger.js';
import type { Services } from './services.js';
import { noteInHistory } from './history.js';
import { withReceipt } from './wording.js';

// Writing new scars down.

export function keep(
  services: Services,
  caller: Caller,
  { patterns, places, preview, unsparing = [] }: Lesson,
  source?: Scar['source'],
): Added {
  const { lifetime } = services.settings;
  const now = inZone(caller.utcOffset);
  const expires_at = lifetime ? stamp(now.plus({ seconds: secondsIn(lifetime) })) : undefined;
  const drafts = patterns.map((pattern) => ({ ...shellScar(pattern, preview, stamp(now)), source, expires_at }));
  const added = store(services, caller, drafts);
  noteSparing(services, added, unsparing);
  guardPlaces(services, [...added.kept, ...added.existing], places);
  return added;
}

function guardPlaces({ home }: Services, scars: Scar[], places: Lesson['places']): void {
  const changes = scars.flatMap((scar): [Scar, ScarNote][] => {
    const paths = places[keyOf(scar)] ?? [];
    const guarded = home.noteOn(scar).places ?? [];
    return paths.length ? [[scar, { places: [...new Set([...guarded, ...paths])] }]] : [];
  });
  if (changes.length) home.notes.keep({ scars: home.notesWith(changes) });
}

/** A Deny on what would have been spared means just that, for a scar that was there before too. */
function noteSparing({ home, settings }: Services, { kept, existing }: Added, unsparing: string[]): void {
  const isUnsparing = (scar: Scar): boolean => unsparing.includes(keyOf(scar));
  const scars = [...kept.filter(deletesFiles), ...existing.filter(isUnsparing)];
  const notes = scars.map((scar): [Scar, ScarNote] => [scar, { spare: settings.spare && !isUnsparing(scar) }]);
  if (notes.length) home.notes.keep({ scars: home.notesWith(notes) });
}

export function store(services: Services, caller: Caller, drafts: NewScar[]): Added {
  const { home, settings, sidecar } = services;
  const added = home.ledger.add(drafts, settings.max_scars, lastIdIn(services));
  if (added.kept.length) home.notes.keep({ last_id: home.ledger.highestId, scars: home.notesWith([]) });
  sidecar.keepWatch(home, settings);
  for (const scar of added.kept) noteInHistory(services, caller, 'kept', scar.preview, scar);
  if (added.refused) noteInHistory(services, caller, 'not kept', `the ledger is full: ${drafts.at(-1)?.preview ?? ''}`);
  return added;
}

/** Where the notes have no count yet, the history remembers the scars that were forgotten. */
export function lastIdIn({ home, sidecar }: Services): number {
  const counted = home.notes.current().last_id || sidecar.quietly('read the history', () => home.journal.highestId());
  return Math.max(counted ?? 0, home.ledger.highestId);
}

export function ledgerFull({ settings, home }: Services, details: object = {}): Refusal {
  const error = `The ledger ${home.ledger.path} is full (max_scars is ${settings.max_scars}), so a scar was not kept.`;
  return new Refusal('ledger_full', error, 'Forget a scar, or raise max_scars.', details);
}

export function unsavedWarning({ ledger }: Home): string {
  if (!ledger.unsavedCount) return '';
  return `${ledger.writeProblem} A deny is not stored yet: it is enforced from memory, and will be written when that is possible.`;
}

/** Throws unless all that was added is on disk. */
export function requireStored(services: Services, { refused, kept }: Added): void {
  const warning = unsavedWarning(services.home);
  if (warning) throw new Refusal('ledger_unwritable', warning, 'Free some space or mend the folder.');
  if (refused) throw ledgerFull(services, { kept: kept.map(withReceipt) });
}
