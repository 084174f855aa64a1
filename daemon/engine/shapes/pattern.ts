import { hash } from 'node:crypto';
import type { Family } from '../../../proto/family.js';
import type { Derived, Scar } from '../../../proto/ledger.js';
import type { Draft, ScarNote } from '../../../proto/notes.js';
import { FAMILIES, RM } from './families.js';

// What can be said of a scar without a call to compare it with. Nothing here runs a family's patterns.

/** The part of a scar that says which commands it covers. Of the preview and the note, only the tables of an SQL DROP count. */
export type Pattern = Draft['pattern'] & { preview?: string; note?: ScarNote };

/** Stands for a name among the subcommands, as in `tool prod-db delete`. It matches any one, or none. */
export const ANY_NAME = '*';

/** What a scar keeps of a shape. */
export function patternOf({ tokens, derived, host }: { tokens: string[] } & Pick<Scar, 'derived' | 'host'>): Pattern {
  if (derived) return { danger_tokens: tokens, derived };
  return host === undefined ? { danger_tokens: tokens } : { danger_tokens: tokens, host };
}

export function wordsOf({ program, subcommands, option, statement }: Derived): string[] {
  return [program, ...subcommands, option, statement].filter((word) => word !== undefined);
}

export function ruleWordsOf(derived: Derived): string[] {
  return [...wordsOf(derived), ...(derived.operands ?? []), ...(derived.options ?? [])];
}

/** Equal for two patterns that cover the same commands. */
export function keyOf({ danger_tokens, derived, host }: Pattern): string {
  if (derived?.operands) return `${danger_tokens.join()}:rule:${ruleWordsOf(derived).join(',')}`;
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
  return danger_tokens.some((token) => token === PLACE || token === PROTECT || FILE_FAMILIES.includes(token));
}

/** A bare rm covers every rm. */
export function isBareRm(pattern: Pattern): boolean {
  return keyOf(pattern) === RM.id;
}

const PLACE = 'place';
const PROTECT = 'protect';

const pathsToken = (kind: string, paths: string[]): string =>
  `${kind}-${hash('sha256', paths.toSorted().join('\0')).slice(0, 12)}`;

export function protectPattern(path: string): Pattern {
  return { danger_tokens: [PROTECT, pathsToken(PROTECT, [path])], protects: path };
}

/** For a scar that only guards places. No command has its tokens, and their digest tells it from other such scars. */
export function placePattern(paths: string[]): Pattern {
  return { danger_tokens: [PLACE, pathsToken(PLACE, paths)] };
}

export function isPlacePattern({ danger_tokens: [first, second] }: Pattern): boolean {
  return first === PLACE && second?.startsWith(`${PLACE}-`) === true;
}

/** False for a scar that only guards or protects places. */
export function hasShape(pattern: Pattern): boolean {
  return !pattern.protects && !isPlacePattern(pattern);
}

export function familyOf({ danger_tokens }: Pattern, ownFamilies: Family[]): Family | undefined {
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
  if (derived?.operands) {
    const runsScript = derived.program === 'npm' && !derived.subcommands.length && derived.operands.length > 0;
    return ruleWordsOf(runsScript ? { ...derived, subcommands: ['run'] } : derived).join(' ');
  }
  if (derived) return describeDerived(derived);
  if (pattern.protects) return `changing ${pattern.protects}`;
  if (isPlacePattern(pattern)) return 'deleting one place';
  if (host !== undefined) return `an HTTP DELETE to ${host || 'a host that the command does not spell out'}`;
  const family = familyOf(pattern, ownFamilies);
  if (!family) return danger_tokens.join(', ');
  const further = danger_tokens.filter((token) => token !== family.id);
  return `${family.name} (${[family.id, ...further].join(', ')})`;
}

// prettier-ignore
const PLAIN_WORDS = new Map([
  ['rm', 'rm'], ['force,rm', 'rm -f'], ['recursive,rm', 'rm -r'], ['force,recursive,rm', 'rm -rf'], ['rm,selected', 'find -delete'],
  ['git-force-push', 'force pushes'], ['git-force-push,no-lease', 'force pushes without a lease'],
  ['all,git-discard', 'discarding all changes in a git work tree'],
  ['service-stop', 'stopping or restarting a service'], ['service-stop,stays-down', 'stopping a service'],
  ['container-stop', 'stopping or restarting containers'], ['gateway-stop,stays-down', "stopping Hermes's gateway"],
  ['folders,git-clean', 'git clean -fd'], ['git-clean,ignored', 'git clean -fx'], ['folders,git-clean,ignored', 'git clean -fdx'],
  ['chmod-world-writable,recursive', 'making a whole tree writable by everyone'],
]);

/** For the person, with no token in it: `rm -rf`, `stopping a service`. */
export function inPlainWords(pattern: Pattern, ownFamilies: Family[]): string {
  return PLAIN_WORDS.get(keyOf(pattern)) ?? familyOf(pattern, ownFamilies)?.name ?? describe(pattern, ownFamilies);
}
