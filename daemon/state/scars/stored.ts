import type { Row } from '../../../proto/ledger.js';
import type { ScarNote, StoredDraft } from '../../../proto/notes.js';
import { deletesFiles, keyOf, matchOf, tokensOf, type Match } from '../../engine/shapes/match.js';
import { droppedTablesIn } from '../../engine/shapes/sql.js';
import {
  isFresh,
  namedAmong,
  pathPlace,
  pathsAmong,
  projectsOf,
  SHELL_KEY,
  SHELL_TOOL,
  type ScarDraft,
  type Place,
  type Scar,
  type ScarScope,
} from './scar.js';

// A scar is stored as a row of the ledger and a note beside it. Each version of the ledger only adds keys to the one
// before, so one function opens them all, and exports too.

export type NewRow = Omit<Row, 'id'>;
type StoredMatch = StoredDraft['pattern'];

export function matchIn(stored: StoredMatch): Match {
  const { danger_tokens: tokens, derived, host, protects, patterns, top, stops = 'changing' } = stored;
  if (patterns) return { kind: 'pattern', stops, patterns, top };
  if (protects) return { kind: 'path', stops, path: protects };
  if (derived?.operands)
    return { kind: 'words', ...derived, options: derived.options ?? [], operands: derived.operands };
  const [first, second = ''] = tokens;
  if (first === 'place' && second.startsWith('place-'))
    return { kind: 'places', digest: second.slice('place-'.length) };
  return matchOf({ tokens, derived, host });
}

function storedMatch(match: Match): StoredMatch {
  const danger_tokens = tokensOf(match);
  if (match.kind === 'places') return { danger_tokens };
  if (match.kind === 'shape') return { danger_tokens, derived: match.derived, host: match.host };
  if (match.kind === 'words') {
    const { program, subcommands, options, operands } = match;
    return { danger_tokens, derived: { program, subcommands, options, operands } };
  }
  const stops = match.stops === 'reading' ? match.stops : undefined;
  return match.kind === 'path'
    ? { danger_tokens, protects: match.path, stops }
    : { danger_tokens, patterns: match.patterns, top: match.top, stops };
}

/** The key of a row's note. Somebody who edits a protected path in the file leaves its tokens as they were. */
export function noteKeyOf(row: Row): string {
  const key = row.protects || row.patterns ? row.danger_tokens.join() : keyOf(matchIn(row));
  return `${row.id} ${row.recorded_at} ${key}`;
}

function scopeIn({ projects }: NewRow): ScarScope {
  if (!projects) return 'everywhere';
  return projects.length ? { projects } : 'its places';
}

/** A scar from before notes had named places shows its tables only in its preview. */
function tablesInPreview({ danger_tokens, preview }: NewRow): Place[] {
  return danger_tokens.includes('sql-drop') ? droppedTablesIn(preview).map((name) => ({ kind: 'table', name })) : [];
}

export function scarIn(row: NewRow & { id?: number }, note: ScarNote = {}): Scar {
  const isPlainShell = row.tool === SHELL_TOOL && row.arg_keys.join() === SHELL_KEY;
  return {
    id: row.id,
    match: matchIn(row),
    action: row.fresh || note.soft ? 'ask' : 'block',
    places: [...(note.places ?? []).map(pathPlace), ...(note.named ?? tablesInPreview(row))],
    targets: note.targets ?? [],
    where: scopeIn(row),
    branch: row.branch,
    unless: row.unless,
    until: row.fresh ? 'a yes' : 'forgotten',
    expires: row.expires_at,
    except: row.exceptions ?? [],
    sparing: note.spare === true,
    reason: note.reason,
    source: row.source
      ? { kind: row.source }
      : { kind: 'card', host: note.denied_in, turnOf: note.turn_of, byGuest: note.by_guest },
    recordedAt: row.recorded_at,
    project: note.project,
    preview: row.preview,
    tool: isPlainShell ? undefined : { name: row.tool, keys: row.arg_keys },
  };
}

const unlessEmpty = <T>(list: T[]): T[] | undefined => (list.length ? list : undefined);

/** A key that says nothing is left out, so that the oldest version which can hold the scar does. */
export function rowOf(scar: Scar): NewRow {
  const { match, source, where, tool } = scar;
  const { kind } = source;
  return {
    decision: 'deny',
    recorded_at: scar.recordedAt,
    tool: tool?.name ?? SHELL_TOOL,
    arg_keys: tool?.keys ?? [SHELL_KEY],
    ...storedMatch(match),
    preview: scar.preview,
    source: kind === 'typed' || kind === 'agent' || kind === 'imported' ? kind : undefined,
    exceptions: unlessEmpty(scar.except),
    expires_at: scar.expires,
    fresh: isFresh(scar) || undefined,
    projects: where === 'everywhere' ? undefined : projectsOf(where),
    branch: scar.branch,
    unless: scar.unless,
  };
}

export function noteOf(scar: Scar): ScarNote {
  const { match, places, source } = scar;
  const named = namedAmong(places);
  const card = source.kind === 'card' ? source : undefined;
  return {
    places: unlessEmpty(pathsAmong(places)),
    // An empty list says that a Yes has freed the tables in the preview.
    named: tokensOf(match).includes('sql-drop') ? named : unlessEmpty(named),
    targets: unlessEmpty(scar.targets),
    spare: deletesFiles(match) ? scar.sparing : undefined,
    reason: scar.reason,
    soft: (scar.action === 'ask' && !isFresh(scar)) || undefined,
    denied_in: card?.host,
    turn_of: card?.turnOf,
    by_guest: card?.byGuest,
    project: scar.project,
  };
}

export function draftIn({ pattern, places, named, targets, unsparing }: StoredDraft): ScarDraft {
  return { match: matchIn(pattern), places: [...places.map(pathPlace), ...named], targets, unsparing };
}

export function storedDraftOf({ match, places, targets, unsparing }: ScarDraft): StoredDraft {
  return { pattern: storedMatch(match), places: pathsAmong(places), named: namedAmong(places), targets, unsparing };
}
