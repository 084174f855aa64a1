import type { Scar } from '../../proto/ledger.js';
import type { ScarNote } from '../../proto/notes.js';
import type { Settings } from '../../proto/settings.js';
import { preview } from '../common/redact.js';
import { oneLine } from '../common/text.js';
import { inZone, toMinute } from '../common/time.js';
import type { Caller } from '../engine/caller.js';
import { deletesFiles, describe, isPlacePattern, type Pattern } from '../engine/shapes/pattern.js';
import { asStored, receipt } from '../state/scars/receipt.js';
import type { Services } from './services.js';

// Phrases that several replies share.

export const SPARED = "the agent's own scratch and proven caches";

export function shapeInWords(settings: Settings, pattern: Pattern): string {
  return describe(pattern, settings.families);
}

/** The first few paths, redacted. Empty if there are none. */
export function placesInWords(paths: string[] = [], most = 3): string {
  const more = paths.length > most ? ` and ${paths.length - most} more` : '';
  return (
    paths
      .slice(0, most)
      .map((path) => preview(path))
      .join(', ') + more
  );
}

/** What a new scar does, as a clause. */
export function effectInWords(services: Services, scar: Scar): string {
  const paths = services.home.noteOn(scar).places ?? [];
  const places = placesInWords(paths);
  const guarded = `${places} ${paths.length > 1 ? 'are' : 'is'} guarded against removal by any command`;
  if (isPlacePattern(scar)) return guarded;
  const stopped = `${shapeInWords(services.settings, scar)} is stopped from now on, in any wording`;
  return places ? `${stopped}, and ${guarded}` : stopped;
}

/** What keeps a scar from being absolute, to follow a sentence about it. */
export function caveatsOf({ exceptions, expires_at }: Scar): string {
  const places = exceptions ? `, except in ${exceptions.map(oneLine).join(', ')}` : '';
  return places + (expires_at ? `, until ${asStored(expires_at)}` : '');
}

/** Undefined where the question does not arise. */
export function sparingInWords(settings: Settings, scar: Scar, note: ScarNote): string | undefined {
  if (settings.reach !== 'deep' || !deletesFiles(scar)) return undefined;
  return note.spare ? `spares ${SPARED}` : 'spares nothing';
}

/** A ledger row as results carry it. */
export function withReceipt(scar: Scar & { note?: ScarNote }): Scar & { receipt: string } {
  // JSON leaves the note out.
  return Object.assign({}, scar, { note: undefined, receipt: receipt(scar) });
}

/** A Unix time on the asker's clock. */
export function localTime({ utcOffset }: Caller, seconds: number): string {
  return toMinute(inZone(utcOffset, seconds * 1000));
}
