import { hash } from 'node:crypto';
import type { Family, Rule } from '../../../proto/family.js';
import type { Derived, Scar } from '../../../proto/ledger.js';
import { FAMILIES, familiesWith, RM } from './families.js';
import { programsLike, spellingsOf } from './vocabulary.js';

// What can be said of a scar without a call to compare it with. Nothing here runs a family's patterns.

/** The part of a scar that says which commands it covers. Of the preview, only the tables of an SQL DROP count. */
export type Pattern = Pick<Scar, 'danger_tokens' | 'derived' | 'host'> & Partial<Pick<Scar, 'preview'>>;

/** Stands for a name among the subcommands, as in `tool prod-db delete`. It matches any one, or none. */
export const ANY_NAME = '*';

/** What a scar keeps of a shape. */
export function patternOf({ tokens, derived, host }: { tokens: string[] } & Pick<Scar, 'derived' | 'host'>): Pattern {
  if (derived) return { danger_tokens: tokens, derived };
  return host === undefined ? { danger_tokens: tokens } : { danger_tokens: tokens, host };
}

function wordsOf({ program, subcommands, option, statement }: Derived): string[] {
  return [program, ...subcommands, option, statement].filter((word) => word !== undefined);
}

/** Equal for two patterns that cover the same commands. */
export function keyOf({ danger_tokens, derived, host }: Pattern): string {
  if (derived) return `${danger_tokens.join()}:${derived.statement ? 'code:' : ''}${wordsOf(derived).join(',')}`;
  return host === undefined ? danger_tokens.join() : `${danger_tokens.join()}:${host}`;
}

export function deletesFiles({ danger_tokens }: Pattern): boolean {
  return danger_tokens.includes(RM.id);
}

const FILE_FAMILIES = [
  RM.id,
  'shred',
  'dd-write',
  'chmod-world-writable',
  'chown-recursive',
  'mkfs',
  'wipefs',
  'partition-edit',
  'git-reset-hard',
  'git-clean',
  'git-discard',
  'git-stash-drop',
  'git-worktree-remove',
  'git-rewrite-history',
  'terraform-destroy',
  'db-reset',
];

/** Its targets are paths, and not branches, containers or other names. */
export function actsOnFiles({ danger_tokens }: Pattern): boolean {
  return danger_tokens.some((token) => token === PLACE || FILE_FAMILIES.includes(token));
}

/** A bare rm covers every rm. */
export function isBareRm(pattern: Pattern): boolean {
  return keyOf(pattern) === RM.id;
}

const PLACE = 'place';

/** For a scar that only guards places. No command has its tokens, and their digest tells it from other such scars. */
export function placePattern(paths: string[]): Pattern {
  return { danger_tokens: [PLACE, `${PLACE}-${hash('sha256', paths.toSorted().join('\0')).slice(0, 12)}`] };
}

export function isPlacePattern({ danger_tokens: [first, second] }: Pattern): boolean {
  return first === PLACE && second?.startsWith(`${PLACE}-`) === true;
}

function familyOf({ danger_tokens }: Pattern, ownFamilies: Family[]): Family | undefined {
  const isNamed = ({ id }: Family): boolean => danger_tokens.includes(id);
  return ownFamilies.find(isNamed) ?? FAMILIES.find(isNamed);
}

function describeDerived({ program, subcommands, option, statement }: Derived): string {
  const command = [program, ...subcommands.filter((word) => word !== ANY_NAME)].join(' ');
  if (statement) return `${statement} in code given to ${command}`;
  if (option) return `${command} with ${option}`;
  return subcommands.length ? command : `running ${program}`;
}

/** In plain words: `deleting files (rm, force, recursive)`, `gcloud sql instances delete`. */
export function describe(pattern: Pattern, ownFamilies: Family[]): string {
  const { danger_tokens, derived, host } = pattern;
  if (derived) return describeDerived(derived);
  if (isPlacePattern(pattern)) return 'deleting one place';
  if (host !== undefined) return `an HTTP DELETE to ${host || 'a host that the command does not spell out'}`;
  const family = familyOf(pattern, ownFamilies);
  if (!family) return danger_tokens.join(', ');
  const further = danger_tokens.filter((token) => token !== family.id);
  return `${family.name} (${[family.id, ...further].join(', ')})`;
}

/**
 * What a shim looks for while the daemon is down: a command is suspect if it has every word of one list. A word is a
 * run of letters, digits and `_`, so `mkfs` is in `mkfs.ext4`.
 */
export function keyWordsOf(pattern: Pattern, ownFamilies: Family[]): string[][] {
  const lists = choicesOf(pattern, ownFamilies).flatMap(combinations);
  const split = lists.map((list) => [...new Set(list.join(' ').toLowerCase().match(/\w+/g))]);
  const distinct = [...new Map(split.map((list) => [list.join(' '), list])).values()].filter((list) => list.length);
  // `git push` says all that `git push force` does.
  const isImplied = (list: string[]): boolean =>
    distinct.some((other) => other.length < list.length && other.every((word) => list.includes(word)));
  return distinct.filter((list) => !isImplied(list));
}

/** For each way to write the shape, the spellings of each of its words. */
function choicesOf(pattern: Pattern, ownFamilies: Family[]): string[][][] {
  const { danger_tokens, derived, host } = pattern;
  if (derived) return [[programsLike(derived.program), ...wordsOf(derived).slice(1).map(spellingsOf)]];
  if (host !== undefined) return httpChoices(host);
  const family = familyOf(pattern, ownFamilies);
  const isKin = ({ kin }: Rule): boolean => danger_tokens.every((token) => kin?.includes(token));
  const kinRules = familiesWith(ownFamilies).flatMap(({ rules }) => rules.filter(isKin));
  const written = [...(family?.rules ?? []), ...kinRules].map((rule) => rule.words ?? plainWordsOf(rule));
  return [...written, ...(family?.words ?? [])].map((words) => words.split(' ').map((term) => term.split('|')));
}

function httpChoices(host: string): string[][][] {
  const verb = ['delete', 'xdelete', 'sxdelete'];
  const clients = ['curl', 'wget', 'http', 'https', 'xh'];
  if (host === '') return [[verb, clients]];
  if (host === 'api.github.com') return [[verb, [host, 'gh api']]];
  if (host === 'gitlab.com') return [[verb, [host, 'glab api']]];
  return [[verb, host.startsWith('localhost') ? [host, host.replace('localhost', '127.0.0.1')] : [host]]];
}

/** The words that a rule spells out, with the first of its SQL. */
function plainWordsOf({ command, sql = '' }: Rule): string {
  const named = command.split(' ').filter((term) => !term.startsWith('/'));
  const [, statement] = /^\^?([a-z]+)(?: |\\[bs]|$)/.exec(sql) ?? [];
  return [...named, statement ?? []].flat().join(' ');
}

const MAX_LISTS = 500;

/** Where the spellings of the later words would make too many lists, the earlier words do alone. */
function combinations(choices: string[][]): string[][] {
  let lists: string[][] = [[]];
  for (const words of choices) {
    if (lists.length > 1 && lists.length * words.length > MAX_LISTS) break;
    lists = lists.flatMap((list) => words.map((word) => [...list, word]));
  }
  return lists;
}
