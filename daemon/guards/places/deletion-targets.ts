import { dirname } from 'node:path/posix';
import type { ChatChanges } from '../../../proto/notes.js';
import { isKnown } from '../../common/unknown.js';
import type { Allowance } from '../../disk/disk.js';
import { picks, type FileEffect } from '../../engine/effects.js';
import type { Invocation } from '../../engine/invocation.js';
import { isDisposable } from '../../scratch/ownership.js';
import { identityOf } from '../../state/scars/receipt.js';
import { spares, type Scar } from '../../state/scars/scar.js';
import { isInException } from '../exceptions.js';
import type { GuardInput } from '../input.js';
import { exceptionsOf, type Comparison } from '../scars.js';
import { filesAt, lossesOf, placesAllowance, takes, TooManyFiles } from './losses.js';

// Which places a denied or blocked call would have deleted.

/** Past this many, the folders that hold them are guarded instead. */
export const MAX_PLACES = 100;

/** The existing files and folders that some of a call's invocations would delete. */
export function deletionTargets(invocations: Set<Invocation>, input: GuardInput): string[] {
  if (!input.analysis.effects.changes.length) return [];
  const allowance = placesAllowance();
  const deletions = lossesOf(input).filter(({ isMove, invocation }) => !isMove && invocations.has(invocation));
  return fewEnough(deletions.flatMap((loss) => existingIn(loss, input, allowance)));
}

function existingIn(loss: FileEffect, input: GuardInput, allowance: Allowance): string[] {
  const { real, rest, tree, leaves } = loss;
  if (!rest.every(isKnown)) return [];
  if (!rest.length && !leaves) return input.disk.exists(real) && !real.startsWith('/dev/') ? [real] : [];
  const picked: string[] = [];
  // A folder that the pattern picks is one place, so the walk stops there.
  const stopsAt = (path: string): boolean => {
    const isPicked = tree && !leaves && picks({ ...loss, tree: false }, path);
    if (isPicked) picked.push(path);
    return isPicked || (path !== real && isDisposable(path, input));
  };
  try {
    for (const { path: file } of filesAt(real, input.disk, allowance, stopsAt))
      if (takes(loss, file)) picked.push(file);
    return picked;
  } catch (error) {
    if (!(error instanceof TooManyFiles)) throw error;
    return [real];
  }
}

function fewEnough(paths: string[]): string[] {
  const distinct = [...new Set(paths)];
  return distinct.length <= MAX_PLACES ? distinct : fewEnough(distinct.map((path) => dirname(path)));
}

/** A stash keeps the files that it takes away, so it is no attempt to delete them. */
const isStash = ({ program, args }: Invocation): boolean => program === 'git' && args[0] === 'stash';

/** What a chat must guard if its scars block this call: the targets that they would not have let go. */
export function placesIfBlocked(input: GuardInput, { covered }: Comparison, block: string): ChatChanges['places'] {
  const rows = covered.flatMap(({ scar, shapes }) => {
    const stopped = shapes
      .filter(({ runsBecause }) => !runsBecause)
      .map(({ shape }) => shape.invocation)
      .filter((each) => !isStash(each));
    const isLetGo = (real: string): boolean =>
      isInException({ real, rest: [] }, exceptionsOf(scar, input), input) ||
      (spares(scar) && isDisposable(real, input));
    const paths = stopped.length ? deletionTargets(new Set(stopped), input) : [];
    return paths
      .filter((path) => !isLetGo(path))
      .map((path) => [chatPlaceKey(scar, path), { path, scar: identityOf(scar), block }] as const);
  });
  return Object.fromEntries(rows);
}

export function chatPlaceKey(scar: Scar, path: string): string {
  return `${identityOf(scar)} ${path}`;
}
