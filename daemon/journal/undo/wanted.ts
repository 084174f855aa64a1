import { dirname } from 'node:path/posix';
import type { Change, Version } from '../../../proto/journal.js';
import { isWithin, upFrom } from '../../disk/paths.js';
import { isSame } from '../version.js';

/** How the name of a file starts while an undo writes it. */
export const UNDO_DRAFT = '.scar-undo';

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

/** From the changes of one or more steps, in any order. */
export function wantedFrom(changes: Change[]): Wanted[] {
  const byPath = new Map<string, Wanted>();
  for (const { path, before, after, database } of changes.toSorted((a, b) => a.order - b.order)) {
    const earlier = byPath.get(path);
    const unit = database ?? earlier?.unit;
    const goesOn = earlier && [earlier.before, ...earlier.left].some((state) => isSame(state, before));
    if (goesOn) byPath.set(path, { ...earlier, left: [...earlier.left, after], unit });
    else byPath.set(path, { path, before, left: [after], unit, isPartial: earlier && true });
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
