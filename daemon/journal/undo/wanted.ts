import { dirname } from 'node:path/posix';
import type { Change, Version } from '../../../proto/journal.js';
import { isWithin, upFrom } from '../../disk/paths.js';
import { isSharedMemory } from '../database.js';
import { isSame } from '../version.js';

/** How the name of a file starts while an undo writes it. */
export const UNDO_TEMPORARY = '.scar-undo';

export const isUndoTemporary = (name: string): boolean => /^\.scar-undo\d{0,9}$/.test(name);

/** What an undo is to do at one path. */
export interface Wanted {
  path: string;
  /** Absent if the calls made it. */
  before?: Version;
  /** Each state that the calls left it in, oldest first. Anything else there is newer work. */
  left: (Version | undefined)[];
  /** The database or `.git` with which it goes back, all or nothing. */
  unit?: string;
  /** Something else changed it between two of the calls, and that change is to stay. */
  isPartial?: boolean;
}

/** A step lists all of a unit's files, so a path that comes again starts the next change to the unit. */
function changesOfUnits(changes: Change[]): Map<string, Map<string, Change>[]> {
  const units = new Map<string, Map<string, Change>[]>();
  for (const change of changes) {
    if (change.database === undefined) continue;
    const all = units.get(change.database) ?? [];
    if (all.at(-1)?.has(change.path) ?? true) all.push(new Map());
    all.at(-1)?.set(change.path, change);
    units.set(change.database, all);
  }
  return units;
}

/**
 * The changes to a database or `.git` that came before something else changed it. Mixed with later ones, they would
 * corrupt it.
 */
function overtakenIn(changes: Change[]): Set<Change> {
  const overtaken = [...changesOfUnits(changes)].flatMap(([unit, all]) => {
    const isBreak = (later: Map<string, Change>, at: number): boolean => {
      const earlier = all[at - 1];
      const differs = (path: string): boolean =>
        !isSharedMemory(path, unit) && !isSame(earlier?.get(path)?.after, later.get(path)?.before);
      return earlier !== undefined && [...earlier.keys(), ...later.keys()].some(differs);
    };
    return all.slice(0, Math.max(0, all.findLastIndex(isBreak))).flatMap((each) => [...each.values()]);
  });
  return new Set(overtaken);
}

/** From the changes of one or more steps, oldest step first. */
export function wantedFrom(changes: Change[]): Wanted[] {
  const overtaken = overtakenIn(changes);
  const partialUnits = new Set([...overtaken].map(({ database }) => database));
  const inOrder = changes.filter((change) => !overtaken.has(change)).sort((a, b) => a.order - b.order);
  const byPath = new Map<string, Wanted>();
  for (const { path, before, after, database } of inOrder) {
    const earlier = byPath.get(path);
    const unit = database ?? earlier?.unit;
    const goesOn = earlier && [earlier.before, ...earlier.left].some((state) => isSame(state, before));
    if (goesOn) byPath.set(path, { ...earlier, left: [...earlier.left, after], unit });
    else
      byPath.set(path, {
        path,
        before,
        left: [after],
        unit,
        isPartial: earlier !== undefined || partialUnits.has(path),
      });
  }
  return [...byPath.values()].filter(({ before, left, unit }) => before || left.at(-1) || unit);
}

/** The changes at or under some paths, with the rest of their units and the removed folders that held them. */
export function changesAt(changes: Change[], paths: string[]): Change[] {
  const isMeant = ({ path }: Change): boolean => paths.some((each) => isWithin(path, each));
  const meant = changes.filter(isMeant);
  const units = new Set(meant.flatMap(({ database }) => database ?? []));
  const folders = new Set(meant.length ? paths.flatMap((path) => upFrom(dirname(path))) : []);
  const heldThem = ({ path, before, after }: Change): boolean =>
    folders.has(path) && before?.kind === 'folder' && after?.kind !== 'folder';
  return changes.filter((change) => isMeant(change) || units.has(change.database ?? '') || heldThem(change));
}
