import { hash } from 'node:crypto';
import type { Family } from '../../../proto/family.js';
import type { Derived, Scar } from '../../../proto/ledger.js';
import { FAMILIES, RM } from './families.js';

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

export function wordsOf({ program, subcommands, option, statement }: Derived): string[] {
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
  if (derived) return describeDerived(derived);
  if (isPlacePattern(pattern)) return 'deleting one place';
  if (host !== undefined) return `an HTTP DELETE to ${host || 'a host that the command does not spell out'}`;
  const family = familyOf(pattern, ownFamilies);
  if (!family) return danger_tokens.join(', ');
  const further = danger_tokens.filter((token) => token !== family.id);
  return `${family.name} (${[family.id, ...further].join(', ')})`;
}
