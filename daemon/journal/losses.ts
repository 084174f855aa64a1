import { basename } from 'node:path/posix';
import type { Change, RefChange, Version } from '../../proto/journal.js';
import { setOf } from '../common/lists.js';
import { hasSameContent } from './version.js';

// Which of a step's changes could be a loss, going by the changes alone. git/work.ts then rules out ordinary git work.

export type Loss = 'deleted' | 'emptied' | 'discarded';

/** Swap and pid files, a Mac's folder settings, and what a database writes beside itself. */
const PASSING = /\.(sw[m-px]|pid|DS_Store)$|^\.#|\.\w{1,10}-(wal|shm|journal)$/;
/** These `.lock` files pin a project's packages. Unlike the lock of a running program, they are worth keeping. */
const PACKAGE_LOCKS = setOf(
  'bun cargo composer deno flake gemfile mix pdm pipfile pixi podfile poetry pubspec uv yarn',
);
const MAX_LOCK_BYTES = 1000;

/** Whether a change is to a file that programs make and remove as they run. */
export function isPassing({ path, before, database }: Change): boolean {
  const name = basename(path);
  if (PASSING.test(name) || (database !== undefined && path.startsWith(`${database}-`))) return true;
  const isLock = /\.(lock|lck)$/.test(name) && !PACKAGE_LOCKS.has(name.slice(0, -'.lock'.length).toLowerCase());
  return isLock && (before?.size ?? 0) <= MAX_LOCK_BYTES;
}

/** Whether something of the person's was there before. A folder counts only for an inside that was never seen. */
export function wasPersons(change: Change): boolean {
  const { path, before, isScratch } = change;
  if (!before || isScratch || isPassing(change)) return false;
  if (before.kind !== 'folder') return true;
  return before.notKept !== undefined && (before.notKept.reason !== 'not-followed' || basename(path) === '.git');
}

/** How a change would be a loss, if it is one. */
export function lossIn({ before, after, named }: Change): Loss {
  const isOtherKind = after?.kind === 'folder' || (before?.kind === 'file' && after?.kind === 'link');
  if (!after || isOtherKind || named === 'deleted') return 'deleted';
  return after.size === 0 ? 'emptied' : 'discarded';
}

/**
 * The keys by which a moved file is recognised at its new path. An inode alone would not do, since inodes are reused at
 * once, nor the hash of an empty file.
 */
function marksOf(path: string, { kind, inode, mtime, size, hash, target }: Version): string[] {
  const content = kind === 'link' ? target : hash && (size ? hash : basename(path));
  return [`${kind} ${inode} ${size} ${mtime}`, ...(content ? [`${kind} ${content}`] : [])];
}

/** The removed files that the step has put at another path. Each arrival accounts for one. */
function movedIn(changes: Change[]): Set<Change> {
  const arrivals = new Map<string, Change[]>();
  for (const change of changes) {
    if (!change.after || hasSameContent(change.before, change.after)) continue;
    for (const mark of marksOf(change.path, change.after)) {
      const alike = arrivals.get(mark) ?? [];
      arrivals.set(mark, alike);
      alike.push(change);
    }
  }

  const [moved, used] = [new Set<Change>(), new Set<Change>()];
  // The very same file is matched before any that only has the same bytes.
  for (const round of [0, 1]) {
    for (const change of changes) {
      if (!change.before || moved.has(change) || lossIn(change) === 'discarded') continue;
      const alike = arrivals.get(marksOf(change.path, change.before)[round] ?? '') ?? [];
      let arrival = alike.pop();
      while (arrival && used.has(arrival)) arrival = alike.pop();
      if (!arrival) continue;
      used.add(arrival);
      moved.add(change);
    }
  }
  return moved;
}

export interface PossibleLosses {
  /** Deleted or emptied: a loss, unless it is ordinary git work. */
  taken: Change[];
  /** A loss only if uncommitted changes were discarded. */
  rewritten: Change[];
}

export function suspectsIn(changes: Change[]): PossibleLosses {
  const moved = movedIn(changes);
  const altered = changes.filter(
    (change) =>
      wasPersons(change) &&
      change.before?.notKept?.reason !== 'setting' &&
      !hasSameContent(change.before, change.after) &&
      !moved.has(change) &&
      change.named !== 'moved',
  );
  const isTaken = (change: Change): boolean =>
    lossIn(change) === 'deleted' || (lossIn(change) === 'emptied' && change.before?.size !== 0);
  return { taken: altered.filter(isTaken), rewritten: altered.filter((change) => !isTaken(change)) };
}

export function isLostRef({ kind, unshared, pruned }: RefChange): boolean {
  return kind === 'history' || Boolean(unshared) || pruned === true;
}
