import type { Change, Version } from '../../proto/journal.js';
import { isWithin, upFrom } from '../disk/paths.js';
import type { CallEnd } from './calls.js';
import type { CallRecord } from './followed-call.js';
import { lossIn, wasPersons } from './losses.js';
import type { Made, MadeFile } from './made.js';
import type { CreationFacts } from './plan.js';
import { hasSameContent } from './version.js';

// Marks which of a call's changes are to the chat's own files, and which create files that count as the chat's own.

const MAKES_NOTHING: CreationFacts = { isUnread: false, written: [], visited: [], except: ['/'], removedAt: 0 };

/** If a host does not say when a card closed, only this last part of the call surely came after the card. */
const LAST_MOMENT_MS = 300;

/** File times lag the clock by up to a tick of the kernel, and some disks count in whole seconds. */
export function isSince(fileTime: number, time: number): boolean {
  return fileTime + (fileTime % 1000 ? 10 : 2000) >= time;
}

/** What a file is known by after a move. */
const identityOf = ({ inode, mtime, size }: Version): string => `${inode} ${mtime} ${size}`;

function isGone(change: Change): boolean {
  const loss = lossIn(change);
  return loss === 'deleted' || (loss === 'emptied' && change.before?.size !== 0);
}

/** The record of the chat having made what was at a path. Undefined if somebody else had changed the file since. */
function rowBefore({ path, before }: Change, made: Made): MadeFile | undefined {
  const row = made.files.get(path);
  const isSameFolder = row?.kind !== 'folder' || row.inode === before?.inode;
  return row && isSameFolder && hasSameContent(row, before) ? row : undefined;
}

/** Sets `isScratch` and `isMade`. Returns whether an unread program has removed something of the person's. */
export function markScratch(changes: Change[], made: Made, call: CallRecord, { card }: CallEnd): boolean {
  const { isUnread, written, except, removedAt } = call.making ?? MAKES_NOTHING;
  for (const change of changes) {
    const row = rowBefore(change, made);
    if (row?.turn === call.origin.turn && row.madeAt >= removedAt) change.isScratch = true;
  }

  const waitedUntil = card ? (card.closedAt ?? Date.now() - LAST_MOMENT_MS) : call.mayHaveWaitedUntil;
  const start = waitedUntil ?? call.beganAt;
  const versionsBefore = (isOwn: boolean): Version[] =>
    changes.flatMap(({ before, isScratch = false }) => (before && isScratch === isOwn ? before : []));
  const theirs = new Set(versionsBefore(false).map(identityOf));
  // A file keeps this time when it is moved or packed.
  const timesOfScratch = new Set(versionsBefore(true).map(({ mtime }) => mtime));
  const [writes, onTheWay] = [new Set(written), new Set(written.flatMap(upFrom))];
  // After `gzip log; echo > log`, the new `log.gz` is the only copy.
  const rotated = changes.filter((change) => {
    const { named, before, after } = change;
    return !named && wasPersons(change) && after && before && after.size < before.size;
  });
  // The person may have written to a file on the card, just before the call changed it or packed it away.
  const isInDoubt = ({ before }: Change): boolean => waitedUntil !== undefined && before?.kind === 'file';
  const mayHoldTheirs = changes.some((change) => isInDoubt(change) && !change.after);

  const isOwnWork = (change: Change, after: Version): boolean => {
    const { path, before, isShared } = change;
    const isWritten = onTheWay.has(path) || upFrom(path).some((each) => writes.has(each));
    if (isShared || !(isUnread || isWritten) || except.some((each) => isWithin(path, each))) return false;
    if (mayHoldTheirs || isInDoubt(change) || after.links || theirs.has(identityOf(after))) return false;
    if (before) return rowBefore(change, made) !== undefined;
    if (rotated.some((log) => path.startsWith(`${log.path}.`) || path.startsWith(`${log.path}-`))) return false;
    // An old file that an unread program has brought may have been moved from where nothing is followed.
    const isNew = isSince(after.ctime, start) && (isWritten || isSince(after.mtime, start));
    return isNew || timesOfScratch.has(after.mtime);
  };
  for (const change of changes) if (change.after && isOwnWork(change, change.after)) change.isMade = true;
  return isUnread && changes.some((change) => !change.named && wasPersons(change) && isGone(change));
}
