import { EMPTY, isFixed, isKnown, UNKNOWN } from '../../common/unknown.js';
import { hasWildcard } from '../../common/wildcard.js';
import type { Allowance, Disk, Entry, Spot } from '../../disk/disk.js';
import { pathIn } from '../../disk/paths.js';
import { picks, type FileEffect } from '../../engine/effects.js';
import type { Invocation } from '../../engine/invocation.js';
import { foldersListedBy } from '../../programs/table.js';
import type { GuardInput } from '../input.js';

/** What a call would take from this disk, as far as it can be placed. */
export function lossesOf({ analysis, disk }: GuardInput, losses = analysis.effects.losses): FileEffect[] {
  let listed: Spot[] | undefined;
  return losses.flatMap((loss) => {
    const [unresolved] = loss.rest;
    if (unresolved === undefined) return loss;
    const isTemporary = !isKnown(unresolved) && isFixed(unresolved);
    if (isTemporary || loss.rest.includes(EMPTY)) return [];
    if (!isWhollyUnknown(loss)) return loss;
    listed ??= analysis.deep.invocations.flatMap(listedBy).flatMap((path) => spotsListedAt(path, disk));
    return listed.map((spot) => ({ ...loss, ...spot }));
  });
}

/** `rm "$file"` could be anything, so it counts only against what the same call lists. */
export function isWhollyUnknown({ real, rest, invocation }: FileEffect): boolean {
  return rest.length === 1 && rest[0] === UNKNOWN && (real === '/' || invocation.args.includes(UNKNOWN));
}

/** Anything in a folder, or each name that a glob matches. */
function spotsListedAt(path: string, disk: Disk): Spot[] {
  return hasWildcard(path) ? disk.locate(path, false) : [{ real: disk.real(path), rest: [UNKNOWN] }];
}

function listedBy(invocation: Invocation): string[] {
  const folders = invocation.remote ? [] : foldersListedBy(invocation);
  return folders.map((path) => pathIn(invocation.cwd, path)).filter(isKnown);
}

/** Whether a loss takes a path that lies at or under its real part. */
export function takes(loss: FileEffect, path: string): boolean {
  return picks({ ...loss, tree: loss.tree && loss.kind === 'remove' }, path) && !loss.leaves?.(path);
}

/** How many names one call may have looked at, to tell what it would take from the guarded places. */
export const placesAllowance = (): Allowance => ({ left: 50_000 });

export class TooManyFiles extends Error {}

/** The files at or under a path, less what `skips` leaves out. A symlink is a file. */
export function* filesAt(
  path: string,
  disk: Disk,
  allowance: Allowance,
  skips: (path: string) => boolean,
): Generator<Entry> {
  for (const entry of disk.tree(path, allowance, skips)) {
    if (entry.kind === 'unchecked') throw new TooManyFiles();
    if (entry.kind !== 'folder' && entry.kind !== 'missing') yield entry;
  }
}
