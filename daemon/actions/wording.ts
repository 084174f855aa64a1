import { basename, relative } from 'node:path';
import { DateTime } from 'luxon';
import type { Scar } from '../../proto/ledger.js';
import type { Draft, ScarNote } from '../../proto/notes.js';
import type { Settings } from '../../proto/settings.js';
import { preview } from '../common/redact.js';
import { cut, oneLine } from '../common/text.js';
import { inZone, toMinute } from '../common/time.js';
import { isWithin } from '../disk/paths.js';
import type { Caller } from '../engine/caller.js';
import { namedInWords } from '../engine/shapes/named-targets.js';
import {
  deletesFiles,
  describe,
  familyOf,
  hasShape,
  inPlainWords,
  isPlacePattern,
  type Pattern,
} from '../engine/shapes/pattern.js';
import { nearMissOf } from '../engine/shapes/typed-rules.js';
import { isMcpName } from '../programs/mcp.js';
import { spares, type NotedScar } from '../state/home.js';
import { asStored, receipt } from '../state/scars/receipt.js';

// Phrases that several replies share.

export const SPARED = "the agent's own scratch, caches and build output";

export function shapeInWords(settings: Settings, pattern: Pattern): string {
  return describe(pattern, settings.families);
}

/** The first few places, redacted. Empty if there are none. */
export function placesInWords({ places = [], named = [] }: Pick<ScarNote, 'places' | 'named'>, most = 3): string {
  const all = [...places, ...named.map(namedInWords)];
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

export function projectsInWords(projects: string[]): string {
  return projects.map((project) => oneLine(basename(project) || project)).join(' and ');
}

/** What a scar does, to follow its number: `asks before rm -rf, in shop`. */
export function stopsInWords({ families }: Settings, scar: Scar & { note?: ScarNote }): string {
  const { fresh, projects, protects, note = {} } = scar;
  const verb = fresh || note.soft ? 'asks before' : 'blocks';
  if (protects) return note.soft ? `asks before any change to ${preview(protects)}` : `protects ${preview(protects)}`;
  const places = placesInWords(note) || 'its places';
  if (guardsOnlyPlaces(scar)) return `${verb} ${note.named?.length ? 'harm to' : 'removing'} ${places}`;
  return `${verb} ${preview(inPlainWords(scar, families))}, in ${projects ? projectsInWords(projects) : 'every project'}`;
}

/** It has no shape, or its shape holds in no project. */
export function guardsOnlyPlaces(scar: Scar): boolean {
  return !scar.protects && (!hasShape(scar) || scar.projects?.length === 0);
}

/** One choice of `deny last`, and a row of the history. */
export function draftInWords({ families }: Settings, { pattern, places, named }: Draft): string {
  const targets = placesInWords({ places, named });
  if (isPlacePattern(pattern)) return `deleting ${targets}`;
  return preview(inPlainWords(pattern, families) + (targets && ` on ${targets}`));
}

/** Which word of the person's a scar comes from: `You said never to rm -rf uploads (shop, 29 Dec).` */
export function originInWords(scar: NotedScar, denied = cut(scar.preview, 100)): string {
  const { fresh, protects, recorded_at, source, note } = scar;
  const day = DateTime.fromISO(recorded_at, { setZone: true, locale: 'en-US' }).toFormat('d LLL');
  const when = `(${[note.project && source !== 'imported' && projectsInWords([note.project]), day].filter(Boolean).join(', ')})`;
  const comment = note.reason ? `: "${note.reason}"` : '.';
  if (protects) return `You protected ${preview(protects)} ${when}${comment}`;
  if (source === 'imported') return `You imported a rule against ${denied} ${when}${comment}`;
  return `You said ${fresh ? 'No' : 'never'} to ${denied} ${when}${comment}`;
}

/** For the model, with the denied call's result. */
export function noteOnKept(settings: Settings, { scarCommand }: Caller, scar: NotedScar): string {
  const places = placesInWords(scar.note);
  const guarded = `${places} ${/, /.test(places) ? 'are' : 'is'} guarded against removal by any command`;
  const stopped = `${shapeInWords(settings, scar)} ${scar.fresh ? "needs the person's Yes" : 'is stopped'} from now on, in any wording`;
  const effect = hasShape(scar) ? [stopped, ...(places ? [guarded] : [])].join(', and ') : guarded;
  const sparing = sparingInWords(settings, scar);
  return `scar kept this denial as scar #${scar.id}: ${effect}${caveatsOf(scar)}.${sparing ? ` It ${sparing}.` : ''} The person can undo that with ${scarCommand} forget ${scar.id}.`;
}

/** For the person, after a No. `shapes` is how many the call had. */
export function announcement(
  settings: Settings,
  { scarCommand, hostAsks, cwd }: Caller,
  scars: NotedScar[],
  shapes: number,
): string {
  const lines = scars.map((scar) => {
    const { id, fresh, projects = [], note } = scar;
    const places = placesInWords({ ...note, places: note.places?.map((path) => pathFrom(cwd, path)) });
    if (!fresh) {
      const effect = hasShape(scar)
        ? stopsInWords(settings, scar) + (places && `, and guards ${places}`)
        : `guards ${places}`;
      return `scar #${id} kept from your Deny of ${cut(scar.preview, 60)}: it ${effect}${caveatsOf(scar)}.\nTo undo: ${scarCommand} forget ${id}`;
    }
    const what = hasShape(scar)
      ? `${inPlainWords(scar, settings.families)} in ${projectsInWords(projects)}`
      : `removing ${places}`;
    return `scar #${id}: agents will ${hostAsks ? 'ask' : 'need your Yes'} before ${what}.`;
  });
  const offer = `To block ${shapes > 1 ? 'them' : 'it'} for good: ${scarCommand} deny last${shapes > 1 ? ' all' : ''}`;
  return [...lines, ...(scars.some(({ fresh }) => fresh) ? [offer] : [])].join('\n');
}

/** The reply to `deny` and `protect`, with a call that is now stopped and one that still runs. */
export function keptByWord(settings: Settings, scar: NotedScar, isNew: boolean, typed: string): string {
  const places = settings.reach === 'deep' && !guardsOnlyPlaces(scar) ? placesInWords(scar.note) : '';
  const missing = deletesFiles(scar) && !scar.note.places?.length && placesInWords({ places: scar.note.targets });
  const examples = scar.protects
    ? ['Agents may still read it. In a folder, they may also add files.']
    : [`Stopped: ${cut(typed, 200)}`, `Still runs: ${stillRuns(scar, settings)}`];
  return [
    `${isNew ? 'Kept' : 'Already kept as'} scar #${scar.id}: it ${stopsInWords(settings, scar)}${caveatsOf(scar)}.`,
    ...(places ? [`It also guards ${places}`] : []),
    ...(missing ? [`It guards no place, since there is no ${missing} now.`] : []),
    ...examples,
    ...(scar.note.reason ? [`Agents are told: ${scar.note.reason}`] : []),
  ].join('\n');
}

function stillRuns(scar: Scar, { families }: Settings): string {
  const { derived, host, danger_tokens: tokens } = scar;
  if (derived)
    return isMcpName(derived.program) && !derived.options?.length ? "the server's other tools" : nearMissOf(derived);
  if (host !== undefined) return `curl https://${host || 'example.org'}`;
  if (tokens.includes('no-lease')) return 'git push --force-with-lease origin topic';
  if (!hasShape(scar) || deletesFiles(scar)) return 'rm notes.tmp';
  return familyOf(scar, families)?.examples?.no_match[0] ?? 'any command of another kind';
}

/** What keeps a scar from being absolute, to follow a sentence about it. */
export function caveatsOf({ exceptions, expires_at }: Scar): string {
  const places = exceptions ? `, except in ${exceptions.map(oneLine).join(', ')}` : '';
  return places + (expires_at ? `, until ${asStored(expires_at)}` : '');
}

/** Undefined where the question does not arise. */
export function sparingInWords(settings: Settings, scar: NotedScar): string | undefined {
  if (settings.reach !== 'deep' || !deletesFiles(scar)) return undefined;
  return spares(scar) ? `spares ${SPARED}` : 'spares nothing';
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
