import { basename, isAbsolute } from 'node:path';
import type { Settings } from '../../../proto/settings.js';
import { preview } from '../../common/redact.js';
import { cut, oneLine } from '../../common/text.js';
import type { Caller } from '../../engine/caller.js';
import { inPlainWords, isOnFiles, type FileMatch } from '../../engine/shapes/match.js';
import { guardsOnlyPlaces, isFresh, namedAmong, projectsOf, type Scar } from '../../state/scars/scar.js';
import { stopsForOutsider } from '../outsiders.js';
import { conditionsInWords, pathFor, placesInWords, projectsInWords, seenFrom } from '../wording.js';

// One line a scar: `3  blocks  pip install  everywhere  "use uv add"`.

/** A cell that is longer than this does not widen its column. */
const MAX_ALIGNED = 30;
const SHOWN_PLACES = 2;
export const SHOWN_REASON = 60;

/** The cells of each row in columns, two blanks apart. */
export function inColumns(rows: string[][]): string[] {
  const widthOf = (at: number): number =>
    Math.max(0, ...rows.map((row) => row[at]?.length ?? 0).filter((length) => length <= MAX_ALIGNED));
  const widths = (rows[0] ?? []).map((_, at) => widthOf(at));
  const padded = rows.map((row) => row.map((cell, at) => cell.padEnd(widths[at] ?? 0)));
  return padded.map((row) => row.filter(Boolean).join('  ').trimEnd());
}

function verbOf({ match, action }: Scar): string {
  if (action === 'ask') return 'asks';
  if (!isOnFiles(match)) return 'blocks';
  return match.stops === 'reading' ? 'hides' : 'protects';
}

function filesAndFolder(caller: Caller, match: FileMatch): [what: string, where: string] {
  const inFolder = (folder: string): string => `in ${oneLine(basename(folder) || folder)}`;
  if (match.kind === 'pattern') return [match.patterns.join(' '), match.top ? inFolder(match.top) : 'everywhere'];
  if (!isAbsolute(match.path)) return [match.path, 'everywhere'];
  const path = pathFor(caller, match.path);
  return [path, /^[~/]/.test(path) ? '' : inFolder(caller.cwd)];
}

function whatAndWhere({ families }: Settings, caller: Caller, scar: Scar): [what: string, where: string] {
  const { match, action, where } = scar;
  if (isOnFiles(match)) {
    const [files, folder] = filesAndFolder(caller, match);
    return [action === 'ask' ? `${match.stops} ${files}` : files, folder];
  }
  const places = placesInWords(seenFrom(caller, scar).places, SHOWN_PLACES);
  if (guardsOnlyPlaces(scar))
    return [`${namedAmong(scar.places).length ? 'harm to' : 'removing'} ${places || 'its places'}`, ''];
  const projects = where === 'everywhere' ? where : `in ${projectsInWords(projectsOf(where))}`;
  return [inPlainWords(match, families), projects + (places && `, and guards ${places}`)];
}

/** The person's reason, or else the command that they refused, unless the line has it already. */
function whyOf({ reason, match, preview: refused }: Scar, what: string): string {
  if (reason) return `"${cut(oneLine(reason), SHOWN_REASON)}"`;
  return isOnFiles(match) || refused === what ? '' : `from: ${cut(oneLine(refused), SHOWN_REASON)}`;
}

function cellsOf(settings: Settings, caller: Caller, scar: Scar): string[] {
  const { id, except, expires, source } = scar;
  if (caller.outsider) return [String(id), stopsForOutsider(settings, scar)];
  const [what, where] = whatAndWhere(settings, caller, scar);
  const exceptions = except.map((place) => oneLine(pathFor(caller, place))).join(', ');
  const terms = [
    where,
    conditionsInWords(scar).replace(/^, /, ''),
    exceptions && `except in ${cut(exceptions, MAX_ALIGNED)}`,
    isFresh(scar) && 'until you say Yes',
    expires && `until ${expires.slice(0, 16).replace('T', ' ')}`,
    source.kind === 'card' && source.byGuest && source.turnOf && `from a No in the turn of ${source.turnOf}`,
  ];
  return [String(id), verbOf(scar), preview(what), terms.filter(Boolean).join(', '), whyOf(scar, what)];
}

export function scarLines(settings: Settings, caller: Caller, scars: Scar[]): string[] {
  return inColumns(scars.map((scar) => cellsOf(settings, caller, scar)));
}
