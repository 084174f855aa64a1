import type { Change, Step } from '../../proto/journal.js';
import { Recent } from '../common/recent.js';
import { isWithin } from '../disk/paths.js';
import type { Steps } from './steps.js';
import { hasSameStamp, type Stamp } from './version.js';

/** What a chat's calls have made in one turn, as they last left it. It is replaced, and never changed in place. */
export type Made = ReadonlyMap<string, Stamp>;

const MAX_CHATS = 50;
const NOTHING: Made = new Map();

/** A folder's times change with what it holds. */
function isAsMade(made: Made, { path, before }: Change): boolean {
  const stamp = made.get(path);
  if (!stamp || !before) return false;
  return before.kind === 'folder'
    ? stamp.kind === 'folder' && stamp.inode === before.inode
    : hasSameStamp(stamp, before);
}

/** Marks the changes to what the chat had made, and those that leave something of its own making. */
export function markScratch(changes: Change[], made: Made, notMade: string[]): void {
  for (const change of changes) if (isAsMade(made, change)) change.isScratch = true;
  // What was moved, or copied and then removed, is still the person's.
  const theirs = changes.flatMap(({ before, after, isScratch }) =>
    before && !isScratch && before.inode !== after?.inode ? before : [],
  );
  const hashes = new Set(theirs.flatMap(({ hash, size }) => (hash && size ? hash : [])));
  const stamps = new Set(theirs.map(({ inode, mtime }) => `${inode} ${mtime}`));
  for (const change of changes) {
    const { path, before, after, isShared } = change;
    if (!after || isShared || (before && !isAsMade(made, change))) continue;
    const wasTheirs = hashes.has(after.hash ?? '') || stamps.has(`${after.inode} ${after.mtime}`);
    if (!wasTheirs && !notMade.some((folder) => isWithin(path, folder))) change.isMade = true;
  }
}

function withChanges(made: Made, changes: Change[]): Made {
  if (!changes.some(({ path, isMade }) => isMade || made.has(path))) return made;
  const next = new Map(made);
  for (const { path, after, isMade } of changes) {
    if (!isMade || !after) next.delete(path);
    else
      next.set(path, {
        kind: after.kind,
        size: after.size,
        mtime: after.mtime,
        ctime: after.ctime,
        inode: after.inode,
      });
  }
  return next;
}

/** What each chat has made in its latest turn. It follows from the steps, so it outlasts a restart. */
export class MadeByChats {
  private readonly chats = new Recent<string, { turn: string; made: Made }>(MAX_CHATS);

  constructor(private readonly steps: Steps) {}

  of(chat: string, turn: string): Made {
    const known = this.chats.get(chat);
    if (known?.turn === turn) return known.made;
    const own = turn ? this.steps.all().filter((step) => step.chat === chat && step.turn === turn) : [];
    const made = own.reduce((sofar, { id }) => withChanges(sofar, this.steps.changesOf(id).files), NOTHING);
    return this.chats.set(chat, { turn, made }).made;
  }

  note({ chat, turn }: Step, changes: Change[]): void {
    if (turn) this.chats.set(chat, { turn, made: withChanges(this.of(chat, turn), changes) });
  }
}
