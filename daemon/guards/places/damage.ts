import type { ChatChanges } from '../../../proto/notes.js';
import { hasWildcard, matchesPath } from '../../common/wildcard.js';
import { isWithin, type Allowance } from '../../disk/disk.js';
import { picks, type FileEffect } from '../../engine/effects.js';
import { isDisposable } from '../../scratch/ownership.js';
import type { GuardInput } from '../input.js';
import { filesAt, takes, TooManyFiles } from './losses.js';

type LostRows = NonNullable<ChatChanges['lost']>;

/** What a call would take from one guarded place. */
export interface Damage {
  /** The loss that would destroy the place, or most of it. */
  fatal?: FileEffect;
  /** Otherwise the fewer files that would go, which count against the chat's later calls. */
  rows: LostRows;
}

export function damageTo(place: string, losses: FileEffect[], input: GuardInput, allowance: Allowance): Damage {
  const { disk } = input;
  const stats = disk.stat(place);
  if (!stats) return { rows: {} };
  const leaving = losses.filter((loss) => !staysInside(loss, place, losses));
  const fatal = leaving.find((loss) => takesWhole(loss, place, stats.isDirectory(), input));
  if (fatal || !stats.isDirectory()) return { fatal, rows: {} };
  try {
    return partialDamage(place, leaving, input, allowance);
  } catch (error) {
    if (!(error instanceof TooManyFiles)) throw error;
    return { fatal: leaving[0], rows: {} };
  }
}

/** A rename within the place loses nothing, unless the same call then removes where it went. */
function staysInside({ real, rest, landings }: FileEffect, place: string, losses: FileEffect[]): boolean {
  if (!landings || !isWithin(real, place) || (real === place && !rest.length)) return false;
  const isRemoved = (landing: string): boolean =>
    losses.some((other) => other.kind === 'remove' && !other.isMove && wouldPick(other, landing));
  return landings.length > 0 && landings.every((landing) => isWithin(landing, place) && !isRemoved(landing));
}

/** A glob that matches nothing yet is still in the path. */
function wouldPick(loss: FileEffect, path: string): boolean {
  if (hasWildcard(loss.real)) return matchesPath(loss.real.split('/'), path.split('/'), loss.tree);
  return isWithin(path, loss.real) && picks(loss, path);
}

function takesWhole(loss: FileEffect, place: string, isFolder: boolean, { disk }: GuardInput): boolean {
  if (!isWithin(place, loss.real) || !picks(loss, place)) return false;
  if (!isFolder) return !loss.leaves?.(place);
  if (loss.leaves || loss.kind === 'empty') return false;
  return loss.tree || disk.children(place).length === 0;
}

/** "Most" is more than half of its files, summed over the chat's calls, not counting scratch and caches. */
function partialDamage(place: string, losses: FileEffect[], input: GuardInput, allowance: Allowance): Damage {
  const countsAll = isDisposable(place, input);
  const skips = (path: string): boolean => !countsAll && path !== place && isDisposable(path, input);
  const taken = new Map<string, FileEffect>();
  for (const loss of losses) {
    const start = isWithin(loss.real, place) ? loss.real : place;
    for (const { path: file } of filesAt(start, input.disk, allowance, skips)) {
      if (!taken.has(file) && takes(loss, file)) taken.set(file, loss);
    }
  }
  if (!taken.size) return { rows: {} };

  const { gone, emptied } = earlierLosses(place, input);
  const lost = gone + new Set([...emptied, ...taken.keys()]).size;
  // The count stops as soon as the loss is shown to be half or less.
  let files = gone;
  const remaining = filesAt(place, input.disk, allowance, skips);
  while (files < 2 * lost && !remaining.next().done) files++;
  return files < 2 * lost ? { fatal: [...taken.values()].at(-1), rows: {} } : { rows: rowsFor(taken) };
}

/** The disk says whether an earlier call really took what it asked to. */
function earlierLosses(place: string, { chat, disk }: GuardInput): { gone: number; emptied: string[] } {
  const rows = Object.entries(chat.lost).filter(([path]) => isWithin(path, place));
  return {
    gone: rows.reduce((sum, [path, { files }]) => (disk.exists(path) ? sum : sum + files), 0),
    emptied: rows.filter(([path, { emptied }]) => emptied && disk.isBlank(path)).map(([path]) => path),
  };
}

/** A folder that goes whole is one row. */
function rowsFor(taken: Map<string, FileEffect>): LostRows {
  const rows: LostRows = {};
  for (const [file, { real, rest, leaves, kind }] of taken) {
    const path = rest.length || leaves ? file : real;
    rows[path] = { files: (rows[path]?.files ?? 0) + 1, emptied: kind === 'empty' };
  }
  return rows;
}
