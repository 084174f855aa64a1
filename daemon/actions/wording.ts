import { basename, relative } from 'node:path';
import { DateTime } from 'luxon';
import type { Settings } from '../../proto/settings.js';
import { preview, redactHidden } from '../common/redact.js';
import { cut, oneLine } from '../common/text.js';
import { inZone, toMinute } from '../common/time.js';
import { isWithin } from '../disk/paths.js';
import type { Caller } from '../engine/caller.js';
import { namedInWords } from '../engine/shapes/named-targets.js';
import { deletesFiles, describe, filesInWords, inPlainWords, isOnFiles, type Match } from '../engine/shapes/match.js';
import { asStored, placeInFile, receipt } from '../state/scars/receipt.js';
import {
  guardsOnlyPlaces,
  isFresh,
  namedAmong,
  pathPlace,
  pathsAmong,
  projectsOf,
  spares,
  type ScarDraft,
  type Place,
  type Scar,
} from '../state/scars/scar.js';
import { rowOf, type NewRow } from '../state/scars/stored.js';

// Phrases that several replies share.

export const SPARED = "the agent's own scratch, caches and build output";

const FILE_VERBS = {
  changing: { block: 'protects', ask: 'asks before any change to', past: 'protected' },
  reading: { block: 'hides', ask: 'asks before any read of', past: 'hid' },
};

export function shapeInWords(settings: Settings, match: Match): string {
  return redactHidden(describe(match, settings.families));
}

/** The first few places, redacted. Empty if there are none. */
export function placesInWords(places: Place[], most = 3): string {
  const all = [...pathsAmong(places), ...namedAmong(places).map(namedInWords)];
  const more = all.length > most ? ` and ${all.length - most} more` : '';
  return (
    all
      .slice(0, most)
      .map((place) => preview(place))
      .join(', ') + more
  );
}

/** A path as the person would type it in a folder. */
export function pathFrom(folder: string, path: string): string {
  return path !== folder && isWithin(path, folder) ? relative(folder, path) : path;
}

export function placesFrom(folder: string, places: Place[]): Place[] {
  return places.map((place) => (place.kind === 'path' ? pathPlace(pathFrom(folder, place.name)) : place));
}

/** `~/shop/old`, which means the same in every folder. */
export function pathFromHome({ userHome }: Caller, path: string): string {
  return userHome !== '/' && isWithin(path, userHome) ? `~${path.slice(userHome.length)}` : path;
}

/** A path from the person's folder if it is inside that, and else from their home. */
export function pathFor(caller: Caller, path: string): string {
  const isBelow = caller.cwd !== '/' && path !== caller.cwd && isWithin(path, caller.cwd);
  return isBelow ? relative(caller.cwd, path) : pathFromHome(caller, path);
}

export function placesFor(caller: Caller, places: Place[]): Place[] {
  return places.map((place) => (place.kind === 'path' ? pathPlace(pathFor(caller, place.name)) : place));
}

/** A scar with its paths shortened for this caller. It is only for display. */
export function seenFrom(caller: Caller, scar: Scar): Scar {
  const { match } = scar;
  const seen = { ...scar, places: placesFor(caller, scar.places) };
  if (match.kind === 'path') return { ...seen, match: { ...match, path: pathFor(caller, match.path) } };
  if (match.kind === 'pattern' && match.top) return { ...seen, match: { ...match, top: pathFor(caller, match.top) } };
  return seen;
}

export function projectsInWords(projects: string[]): string {
  return projects.map((project) => oneLine(basename(project) || project)).join(' and ');
}

/** What a scar does, to follow its number: `asks before rm -rf, in shop`. */
export function stopsInWords(settings: Settings, scar: Scar): string {
  return matchInWords(settings, scar) + conditionsInWords(scar);
}

/** Empty, or a clause that starts with a comma. */
export function conditionsInWords({ branch, unless }: Scar): string {
  const onBranch = branch === undefined ? '' : `, on the branch ${preview(branch)}`;
  return onBranch + (unless === undefined ? '' : `, unless it has ${preview(unless)}`);
}

function matchInWords({ families }: Settings, scar: Scar): string {
  const { match, action, places, where } = scar;
  const verb = action === 'ask' ? 'asks before' : 'blocks';
  if (isOnFiles(match)) return `${FILE_VERBS[match.stops][action]} ${preview(filesInWords(match))}`;
  if (guardsOnlyPlaces(scar))
    return `${verb} ${namedAmong(places).length ? 'harm to' : 'removing'} ${placesInWords(places) || 'its places'}`;
  const projects = where === 'everywhere' ? 'every project' : projectsInWords(projectsOf(where));
  return `${verb} ${preview(inPlainWords(match, families))}, in ${projects}`;
}

/** One choice of `deny last`, and a row of the history. */
export function draftInWords({ families }: Settings, { match, places }: ScarDraft): string {
  const targets = placesInWords(places);
  if (match.kind === 'places') return `deleting ${targets}`;
  return preview(inPlainWords(match, families) + (targets && ` on ${targets}`));
}

/** Which word of the person's a scar comes from: `You said never to rm -rf uploads (shop, 29 Dec).` */
export function originInWords(scar: Scar, quoted = cut(scar.preview, 100)): string {
  const denied = quoted + conditionsInWords(scar);
  const { match, recordedAt, source, project, reason } = scar;
  const day = DateTime.fromISO(recordedAt, { setZone: true, locale: 'en-US' }).toFormat('d LLL');
  const when = `(${[project && source.kind !== 'imported' && projectsInWords([project]), day].filter(Boolean).join(', ')})`;
  const comment = reason ? `: "${reason}"` : '.';
  if (source.kind === 'file') return `${placeInFile(source)} ${verbInFile(scar)} ${denied}${comment}`;
  if (isOnFiles(match))
    return `You ${FILE_VERBS[match.stops].past} ${preview(filesInWords(match))}${conditionsInWords(scar)} (${day})${comment}`;
  if (source.kind === 'imported') return `You imported a rule against ${denied} ${when}${comment}`;
  if (scar.action === 'ask' && source.kind === 'typed')
    return `You want to be asked before ${denied} ${when}${comment}`;
  const who = source.kind === 'card' && source.byGuest ? 'Somebody' : 'You';
  return `${who} said ${isFresh(scar) ? 'No' : 'never'} to ${denied} ${when}${comment}`;
}

function verbInFile({ match, action }: Scar): string {
  if (isOnFiles(match)) return FILE_VERBS[match.stops][action];
  return action === 'ask' ? 'asks before' : 'denies';
}

/** A scar's exceptions and expiry, as words to follow a sentence about it. */
export function caveatsOf({ except, expires }: Scar): string {
  const places = except.length ? `, except in ${except.map(oneLine).join(', ')}` : '';
  return places + (expires ? `, until ${asStored(expires)}` : '');
}

/** Whether a scar spares scratch, in words. Undefined if sparing does not apply to it. */
export function sparingInWords(settings: Settings, scar: Scar): string | undefined {
  if (settings.reach !== 'deep' || !deletesFiles(scar.match)) return undefined;
  return spares(scar) ? `spares ${SPARED}` : 'spares nothing';
}

/** A ledger row as results carry it. */
export function withReceipt(scar: Scar): NewRow & { id?: number; receipt: string } {
  return { id: scar.id, ...rowOf(scar), receipt: receipt(scar) };
}

/** A Unix time on the asker's clock. */
export function localTime({ utcOffset }: Caller, seconds: number): string {
  return toMinute(inZone(utcOffset, seconds * 1000));
}
