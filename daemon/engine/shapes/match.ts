import { hash } from 'node:crypto';
import type { Family } from '../../../proto/family.js';
import type { Derived } from '../../../proto/ledger.js';
import { DERIVED, FAMILIES, familyRowOf, RM } from './families.js';
import { FILE_TARGETS } from './family-row.js';

// What a scar is compared with in a call. Nothing here runs a family's patterns.

/** What is dangerous in a command, whatever its targets. */
export interface ShapeMatch {
  kind: 'shape';
  /** Sorted, and including a family's id, `derived` or `http-delete`. */
  tokens: string[];
  derived?: Derived;
  /** Of an HTTP DELETE. Empty if the command did not spell it out. */
  host?: string;
}

/** A typed command with no shape. A call must have all of its words. */
export interface WordsMatch {
  kind: 'words';
  program: string;
  subcommands: string[];
  /** Each as `--name` or `--name=value`. */
  options: string[];
  operands: string[];
}

export type FileUse = 'changing' | 'reading';

/** One file or folder. A relative path starts at the top of each project. */
export interface PathMatch {
  kind: 'path';
  stops: FileUse;
  path: string;
}

/** The files that some patterns in gitignore's syntax match, whether they exist or not. */
export interface PatternMatch {
  kind: 'pattern';
  stops: FileUse;
  patterns: string[];
  /** The folder that they start from. Without it, the top of each project. */
  top?: string;
}

/** Matches no command: the scar only guards its places. */
export interface PlacesMatch {
  kind: 'places';
  /** A digest of the places that the scar began with, so that a second No on them finds the same scar. */
  digest: string;
}

export type CommandMatch = ShapeMatch | WordsMatch;
export type FileMatch = PathMatch | PatternMatch;
export type Match = CommandMatch | FileMatch | PlacesMatch;

export function isOnCommands(match: Match): match is CommandMatch {
  return match.kind === 'shape' || match.kind === 'words';
}

export function isOnFiles(match: Match): match is FileMatch {
  return match.kind === 'path' || match.kind === 'pattern';
}

export function hidesFiles(match: Match): boolean {
  return isOnFiles(match) && match.stops === 'reading';
}

/** Stands for a name among the subcommands, as in `tool prod-db delete`. It matches any one, or none. */
export const ANY_NAME = '*';

/** What a scar keeps of a shape. */
export function matchOf({ tokens, derived, host }: Omit<ShapeMatch, 'kind'>): ShapeMatch {
  if (derived) return { kind: 'shape', tokens, derived };
  return host === undefined ? { kind: 'shape', tokens } : { kind: 'shape', tokens, host };
}

const digestOfPaths = (paths: string[]): string => hash('sha256', paths.join('\0')).slice(0, 12);

export function placesMatch(paths: string[]): PlacesMatch {
  return { kind: 'places', digest: digestOfPaths(paths.toSorted()) };
}

export function wordsOf({ program, subcommands, option, statement }: Derived): string[] {
  return [program, ...subcommands, option, statement].filter((word) => word !== undefined);
}

export function ruleWordsOf(rule: WordsMatch): string[] {
  return [...wordsOf(rule), ...rule.operands, ...rule.options];
}

/** The ledger needs tokens for every scar. A match that is not on commands gets tokens that no command can have. */
export function tokensOf(match: Match): string[] {
  if (match.kind === 'shape') return match.tokens;
  if (match.kind === 'words') return [DERIVED];
  if (match.kind === 'places') return ['place', `place-${match.digest}`];
  const verb = match.stops === 'changing' ? 'protect' : 'hide';
  const paths = match.kind === 'path' ? [match.path] : [match.top ?? '', ...match.patterns];
  return [verb, `${verb}-${digestOfPaths(paths)}`];
}

/** Equal for two matches that cover the same calls. Stored files name a scar by it, so its form is fixed. */
export function keyOf(match: Match): string {
  const tokens = tokensOf(match).join();
  if (match.kind === 'words') return `${tokens}:rule:${ruleWordsOf(match).join(',')}`;
  if (match.kind !== 'shape') return tokens;
  const { derived, host } = match;
  if (derived) return `${tokens}:${derived.statement ? 'code:' : ''}${wordsOf(derived).join(',')}`;
  return host === undefined ? tokens : `${tokens}:${host}`;
}

export function deletesFiles(match: Match): boolean {
  return match.kind === 'shape' && match.tokens.includes(RM.id);
}

export function discardsFiles(match: Match): boolean {
  return match.kind === 'shape' && familyRowOf(match.tokens)?.targets === 'discarded paths';
}

/** Whether a match's targets are paths, and not branches, containers or other names. */
export function actsOnFiles(match: Match): boolean {
  return !isOnCommands(match) || FILE_TARGETS.some((kind) => kind === familyRowOf(tokensOf(match))?.targets);
}

/** Whether a match is rm with no options, which covers every rm. */
export function isBareRm(match: Match): boolean {
  return keyOf(match) === RM.id;
}

export function familyOf(match: Match, ownFamilies: Family[]): Family | undefined {
  if (match.kind !== 'shape') return undefined;
  const isNamed = ({ id }: Family): boolean => match.tokens.includes(id);
  return ownFamilies.find(isNamed) ?? FAMILIES.find(isNamed);
}

export function filesInWords(match: FileMatch): string {
  if (match.kind === 'path') return match.path;
  return `${match.patterns.join(' ')} in ${match.top ?? 'every project'}`;
}

function describeDerived({ program, subcommands, option, statement }: Derived): string {
  const command = [program, ...subcommands.filter((word) => word !== ANY_NAME)].join(' ');
  if (statement) return `${statement} in code given to ${command}`;
  if (option) return `${command} with ${option}`;
  return subcommands.length ? command : `running ${program}`;
}

/** In plain words: `deleting files (rm, force, recursive)`, `gcloud sql instances delete`. */
export function describe(match: Match, ownFamilies: Family[]): string {
  if (match.kind === 'words') {
    const runsScript = match.program === 'npm' && !match.subcommands.length && match.operands.length > 0;
    return ruleWordsOf(runsScript ? { ...match, subcommands: ['run'] } : match).join(' ');
  }
  if (isOnFiles(match)) return `${match.stops} ${filesInWords(match)}`;
  if (match.kind === 'places') return 'deleting one place';
  const { tokens, derived, host } = match;
  if (derived) return describeDerived(derived);
  if (host !== undefined) return `an HTTP DELETE to ${host || 'a host that the command does not spell out'}`;
  const family = familyOf(match, ownFamilies);
  if (!family) return tokens.join(', ');
  const further = tokens.filter((token) => token !== family.id);
  return `${family.name} (${[family.id, ...further].join(', ')})`;
}

/** For the person, with no token in it: `rm -rf`, `stopping a service`. */
export function inPlainWords(match: Match, ownFamilies: Family[]): string {
  const row = familyRowOf(tokensOf(match));
  const further = tokensOf(match)
    .filter((token) => token !== row?.id)
    .join(' ');
  const plainly = row?.plainly && Object.hasOwn(row.plainly, further) ? row.plainly[further] : undefined;
  return plainly ?? familyOf(match, ownFamilies)?.name ?? describe(match, ownFamilies);
}
