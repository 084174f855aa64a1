import type { Family } from '../../../proto/family.js';
import type { Scar } from '../../../proto/ledger.js';
import { FAMILIES, RM } from './families.js';

// What can be said of a scar without a call to compare it with. Nothing here runs a family's patterns.

/** The part of a scar that says which commands it covers. */
export type Pattern = Pick<Scar, 'danger_tokens'>;

/** Equal for two patterns that cover the same commands. */
export function keyOf({ danger_tokens }: Pattern): string {
  return danger_tokens.join();
}

export function deletesFiles({ danger_tokens }: Pattern): boolean {
  return danger_tokens.includes(RM.id);
}

const FILE_FAMILIES = [RM.id, 'shred', 'dd-write', 'chmod-world-writable', 'chown-recursive'];

/** Its targets are paths, and not branches, containers or other names. */
export function actsOnFiles({ danger_tokens }: Pattern): boolean {
  return danger_tokens.some((token) => FILE_FAMILIES.includes(token));
}

/** A bare rm covers every rm. */
export function isBareRm(pattern: Pattern): boolean {
  return keyOf(pattern) === RM.id;
}

function familyOf({ danger_tokens }: Pattern, ownFamilies: Family[]): Family | undefined {
  return [...FAMILIES, ...ownFamilies].find(({ id }) => danger_tokens.includes(id));
}

/** In plain words: `deleting files (rm, force, recursive)`. */
export function describe(pattern: Pattern, ownFamilies: Family[]): string {
  const family = familyOf(pattern, ownFamilies);
  if (!family) return pattern.danger_tokens.join(', ');
  const further = pattern.danger_tokens.filter((token) => token !== family.id);
  return `${family.name} (${[family.id, ...further].join(', ')})`;
}

/** What a shim looks for while the daemon is down: a command is suspect if it has every word of one list. */
export function keyWordsOf(pattern: Pattern, ownFamilies: Family[]): string[][] {
  const rules = familyOf(pattern, ownFamilies)?.rules ?? [];
  return rules.flatMap(({ command }) => {
    const positions = command.split(' ').filter((term) => !term.startsWith('/'));
    return positions.length ? combinations(positions.map((term) => term.split('|'))) : [];
  });
}

function combinations([choices, ...others]: string[][]): string[][] {
  if (!choices) return [[]];
  return combinations(others).flatMap((later) => choices.map((word) => [word, ...later]));
}
