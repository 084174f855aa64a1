import { join } from 'node:path/posix';
import type { NamedPlace } from '../../../proto/notes.js';
import type { RuleKind } from '../../../proto/rules.js';
import { distinctBy } from '../../common/lists.js';
import { hasWildcard } from '../../common/wildcard.js';
import { deletesFiles, isOnCommands, keyOf, type FileUse, type Match } from '../../engine/shapes/match.js';

// The one record for all that the person has refused. stored.ts alone knows how files hold it.

export const MAX_REASON = 300;

/** A target that a scar guards: a real path, or a branch, a table or the like. */
export type Place = { kind: 'path'; name: string } | NamedPlace;

/** Where a scar's match holds. Its places are guarded wherever a call comes from. */
export type ScarScope = 'everywhere' | 'its places' | { projects: string[] };

/** The source of a scar that came from a No on a card. */
interface CardSource {
  kind: 'card';
  host?: string;
  /** In whose turn it was given, as `platform:id`. */
  turnOf?: string;
  /** That person was not the owner, or others could answer the card. */
  byGuest?: boolean;
}

export type ScarSource =
  | CardSource
  | { kind: 'typed' | 'agent' | 'imported' }
  | { kind: 'file'; file: string; line: number }
  | { kind: 'profile'; home: string; id: number };

export interface Scar {
  /** Absent unless it is in this home's ledger. */
  id?: number;
  match: Match;
  action: 'ask' | 'block';
  places: Place[];
  /** The paths that were denied, whether they existed or not. No block offers an exception for one. */
  targets: string[];
  where: ScarScope;
  /** The scar holds only on this branch, or on those that this glob matches. */
  branch?: string;
  /** The scar lets a command run that has all of these words. */
  unless?: string;
  until: 'forgotten' | 'a yes';
  /** The scar also ends at this time. */
  expires?: string;
  except: string[];
  /** Whether the scar lets scratch be deleted. A fresh scar always does. */
  sparing: boolean;
  reason?: string;
  source: ScarSource;
  recordedAt: string;
  /** The project in which it was made. */
  project?: string;
  /** What was denied, redacted. */
  preview: string;
  /** The tool whose arguments are read as commands, if that is not just the shell. Only a hand-written row has it. */
  tool?: { name: string; keys: string[] };
}

export type StoredScar = Scar & { id: number };

/** The part of a scar that comes from the call or the command that is refused. */
export interface ScarDraft extends Pick<Scar, 'match' | 'places' | 'targets'> {
  /** The denied call deleted only scratch, so the person meant scratch too, and the scar must not spare it. */
  unsparing?: boolean;
}

/** The part of a scar that the person chooses. */
export type Terms = Pick<Scar, 'action' | 'where' | 'source' | 'recordedAt' | 'preview'> &
  Partial<Pick<Scar, 'branch' | 'unless' | 'expires' | 'sparing' | 'reason' | 'project'>>;

/** The scar for a typed rule, or for one in a file. */
export function scarOfRule({ match, places, targets, unsparing }: ScarDraft, terms: Terms): Scar {
  return {
    ...terms,
    match,
    places,
    targets,
    // A rule about a path needs no scope, since the path already says where it holds.
    where: isOnCommands(match) ? terms.where : 'everywhere',
    until: 'forgotten',
    except: [],
    sparing: deletesFiles(match) && terms.sparing === true && !unsparing,
  };
}

export function bareDraft(match: Match, places: Place[] = []): ScarDraft {
  return { match, places, targets: [] };
}

export function isPattern(word: string): boolean {
  return hasWildcard(word) || word.startsWith('!');
}

/** Which use of a file a kind of rule stops. */
export function useStoppedBy(kind: RuleKind): FileUse {
  return kind === 'hide' ? 'reading' : 'changing';
}

/** A word with no wildcard is a path below `top`. The patterns stay together, since a `!` undoes those before it. */
export function pathDrafts(words: string[], top: string | undefined, stops: FileUse): ScarDraft[] {
  const patterns = words.filter(isPattern);
  const paths = words.filter((word) => !isPattern(word)).map((word) => join(top ?? '', word).replace(/(?<=.)\/$/, ''));
  return [
    ...paths.map((path) => bareDraft({ kind: 'path', stops, path })),
    ...(patterns.length ? [bareDraft({ kind: 'pattern', stops, patterns, top })] : []),
  ];
}

export function isFresh({ until }: Scar): boolean {
  return until === 'a yes';
}

/** Whether the person has limited a scar to its places. */
export function isNarrowed(scar: Scar): boolean {
  return scar.where === 'its places' && !isFresh(scar);
}

export function spares(scar: Scar): boolean {
  return scar.sparing || isFresh(scar);
}

function hasConditions({ branch, unless }: Scar): boolean {
  return branch !== undefined || unless !== undefined;
}

/** Whether a scar matches a whole shape in every project. Classic reach knows no other kind. */
export function isWhole(scar: Scar): boolean {
  return scar.match.kind === 'shape' && scar.where === 'everywhere' && !isFresh(scar) && !hasConditions(scar);
}

export function guardsOnlyPlaces({ match, where }: Scar): boolean {
  return match.kind === 'places' || (isOnCommands(match) && where === 'its places');
}

/** The projects in a scope. There are none if the scar holds everywhere, or on its places alone. */
export function projectsOf(where: ScarScope): string[] {
  return typeof where === 'object' ? where.projects : [];
}

/** The scope that takes in both. */
export function bothScopes(one: ScarScope, other: ScarScope): ScarScope {
  if (one === 'everywhere' || other === 'everywhere') return 'everywhere';
  const projects = [...new Set([...projectsOf(one), ...projectsOf(other)])];
  return projects.length ? { projects } : 'its places';
}

export function takesIn(outer: ScarScope, inner: ScarScope): boolean {
  if (outer === 'everywhere' || inner === 'everywhere') return outer === 'everywhere';
  return projectsOf(inner).every((project) => projectsOf(outer).includes(project));
}

export const pathPlace = (name: string): Place => ({ kind: 'path', name });

export function pathsAmong(places: Place[]): string[] {
  return places.filter(({ kind }) => kind === 'path').map(({ name }) => name);
}

export function namedAmong(places: Place[]): NamedPlace[] {
  return places.filter((place) => place.kind !== 'path');
}

export function keyOfPlace(place: Place): string {
  return [place.kind, place.name, place.kind === 'path' ? '' : (place.within ?? '')].join('\0');
}

/** The same scar, with the places and targets of another too. */
export function withTargets<Kept extends Scar>(scar: Kept, more: Pick<Scar, 'places' | 'targets'>): Kept {
  return {
    ...scar,
    places: distinctBy([...scar.places, ...more.places], keyOfPlace),
    targets: [...new Set([...scar.targets, ...more.targets])],
  };
}

/** Equal for two scars that are compared with the same calls, on the same conditions. */
export function coverageOf({ match, tool, branch, unless }: Scar): string {
  return JSON.stringify([keyOf(match), tool, branch, unless]);
}

/** How the ledger names the shell, in whichever host. */
export const SHELL_TOOL = 'terminal';
export const SHELL_KEY = 'command';

export function isOnShell({ tool }: Scar): boolean {
  return !tool || (tool.name === SHELL_TOOL && tool.keys.includes(SHELL_KEY));
}

/** A tool's other arguments that a scar says to read as commands. */
export function fieldsNamedBy({ tool }: Scar, calledTool: string): string[] {
  if (tool?.name !== calledTool) return [];
  return calledTool === SHELL_TOOL ? tool.keys.filter((key) => key !== SHELL_KEY) : tool.keys;
}
