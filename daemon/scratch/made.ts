import { dirname } from 'node:path/posix';
import type { ChatNotes } from '../../proto/notes.js';
import { matchesPath } from '../common/wildcard.js';
import type { Allowance, Disk, Entry } from '../disk/disk.js';
import { child, isWithin, upFrom } from '../disk/paths.js';
import type { Call } from '../engine/call.js';
import { hashOf } from '../journal/contents.js';
import type { Made, MadeFile } from '../journal/made.js';
import { hasSameStamp, versionOf } from '../journal/version.js';
import { TAG } from '../journal/unfollowed.js';
import { foldersProvenBy } from './caches.js';

/** Why a path is not the chat's scratch. */
export type Doubt = 'theirs' | 'theirsOrCopy' | 'handedOver' | 'changed' | 'unchecked' | 'moved' | 'copy' | 'proof';

/** A commit or a stash changes one of these, and `git status` changes neither. */
const SIGNS_OF_A_COMMIT = ['logs/HEAD', 'refs/heads'];
/** Comparing this many bytes of a file costs as much of the allowance as looking at one name. */
const BYTES_A_NAME = 2000;

export function temporaryFolders({ variables }: Call, disk: Disk): string[] {
  const folders = ['/tmp', '/var/tmp', '/dev/shm', variables.TMPDIR, process.env.TMPDIR];
  return folders.flatMap((folder) => (folder?.startsWith('/') ? disk.real(folder) : []));
}

/** What a chat has made, by the journal, as far as the disk still shows it so. */
export class Scratch {
  private lost?: boolean;

  constructor(
    private readonly call: Call,
    private readonly chat: ChatNotes,
    private readonly made: Made,
    private readonly disk: Disk,
    private readonly keepsCopies: boolean,
  ) {}

  /**
   * Whether an earlier call has removed a file of the person's that it named, and the chat's notes do not say so yet.
   */
  get hasUnnotedRemoval(): boolean {
    const isGone = ([path, { changed }]: [string, { changed: number }]): boolean =>
      this.disk.entry(path).changed !== changed;
    return (this.lost ??= Object.entries(this.chat.doomed).some(isGone));
  }

  /** When the chat last removed something of the person's. What it made before may be the only copy. */
  get removedAt(): number {
    if (this.hasUnnotedRemoval) return Date.now();
    return Math.max(this.chat.removed.last ?? 0, this.made.removals?.to ?? 0);
  }

  /** The chat's own `.git` folders in which somebody has committed since its latest call. */
  committedIn(): string[] {
    const isLater = (path: string): boolean => this.disk.entry(path).changed > this.made.endedAt + 1;
    return this.made.repositories.filter((folder) => SIGNS_OF_A_COMMIT.some((name) => isLater(child(folder, name))));
  }

  /** What was made before the person last spoke is theirs, unless it lies directly in a temporary folder. */
  isFromEarlierTurn(path: string): boolean {
    if (this.rowFor(path)?.turn === this.call.turn) return false;
    return !temporaryFolders(this.call, this.disk).includes(dirname(this.topOf(path) ?? path));
  }

  /** The folder round a path that the chat made in an earlier turn, if that is still its own. */
  outlastingFolderAround(path: string): string | undefined {
    const top = this.topOf(path);
    return top && this.rowFor(top)?.turn !== this.call.turn && this.isOwnFolder(top) ? top : undefined;
  }

  /** Why a real path is not wholly scratch. Undefined if it is. */
  doubtAbout(path: string, allowance: Allowance): Doubt | undefined {
    const mark = this.markWithin(path);
    if (!this.rowFor(path) && mark !== 'moved') return this.removedAt ? 'theirsOrCopy' : 'theirs';
    const doubt = mark ?? this.markAbove(path) ?? this.doubtAboutAge(path);
    if (doubt) return doubt;
    if (this.committedIn().some((folder) => isWithin(folder, path) || isWithin(path, folder))) return 'changed';

    const { device } = this.disk.entry(dirname(path));
    // The journal does not follow the inside of a cache or a `.git`, so the folder's own row speaks for it.
    const isUnfollowed = (each: string): boolean => each !== path && this.isInUnfollowed(each);
    for (const entry of this.disk.tree(path, allowance, isUnfollowed)) {
      if (entry.kind === 'unchecked') return 'unchecked';
      const isOwn = this.isInUnfollowed(entry.path) || this.isAsMade(entry, allowance);
      if (!isOwn || (entry.kind === 'folder' && entry.device !== device)) return 'changed';
      const age = this.doubtAboutAge(entry.path);
      if (age) return age;
    }
    return undefined;
  }

  /** Whether the chat made this folder itself, whatever it holds now. */
  isOwnFolder(path: string): boolean {
    const entry = this.disk.entry(path);
    return entry.kind === 'folder' && this.isAsMade(entry, { left: 0 }) && !this.doubtAboutAge(path);
  }

  /** Why a folder that looks like a cache must not be spared. */
  personsFilesWithin(cache: string): Doubt | undefined {
    const { removedAt } = this;
    const isOnlyCopy = (path: string, { isNamed, madeAt }: MadeFile): boolean =>
      isNamed && madeAt < removedAt && isWithin(path, cache) && this.disk.exists(path);
    const isOlderThan = (path: string, { ctime }: MadeFile): boolean =>
      !this.made.files.has(cache) && (path.endsWith(TAG) || this.disk.entry(cache).changed < ctime);
    for (const [path, row] of this.made.files) {
      if (isOnlyCopy(path, row)) return 'copy';
      if (foldersProvenBy(path).includes(cache) && isOlderThan(path, row)) return 'proof';
    }
    return this.markWithin(cache);
  }

  private topOf(path: string): string | undefined {
    return upFrom(path).findLast((each) => this.made.files.has(each));
  }

  private doubtAboutAge(path: string): Doubt | undefined {
    if ((this.rowFor(path)?.madeAt ?? 0) < this.removedAt) return 'copy';
    // In the host's own scratch folder a file stays the agent's after the turn, provided that the journal keeps a copy.
    const isHandedOver = this.isFromEarlierTurn(path) && !(this.keepsCopies && this.isInHostsScratch(path));
    return isHandedOver ? 'handedOver' : undefined;
  }

  /**
   * Whether a file is still as the chat left it. Touching it, or writing the same bytes again, does not count as a
   * change.
   */
  private isAsMade({ path, kind }: Entry, allowance: Allowance): boolean {
    const [row, stats] = [this.made.files.get(path), this.disk.stat(path)];
    if (!row || !stats || row.kind !== kind) return false;
    if (kind === 'folder') return row.inode === stats.ino;
    if (hasSameStamp(row, versionOf(stats))) return true;
    if (!row.hash || row.size !== stats.size || (allowance.left -= row.size / BYTES_A_NAME) < 0) return false;
    const bytes = this.disk.bytes(path, row.size);
    return bytes !== undefined && hashOf([bytes]) === row.hash;
  }

  /** A path's own row, or that of the unfollowed folder which it lies in. */
  private rowFor(path: string): MadeFile | undefined {
    return this.made.files.get(path) ?? this.unfollowedAround(path);
  }

  private isInUnfollowed(path: string): boolean {
    return !this.made.files.has(path) && this.unfollowedAround(path) !== undefined;
  }

  private unfollowedAround(path: string): MadeFile | undefined {
    const folder = upFrom(path).find((each) => this.made.files.get(each)?.notKept?.reason === 'not-followed');
    const row = this.made.files.get(folder ?? '');
    return folder !== undefined && row?.inode === this.disk.stat(folder)?.ino ? row : undefined;
  }

  private markWithin(path: string): Doubt | undefined {
    return this.mark((marked) => isWithin(marked, path));
  }

  /** Why a folder above a path is unfit to be spared. That does not affect a path that the chat itself made there. */
  private markAbove(path: string): Doubt | undefined {
    return this.made.files.has(path) ? undefined : this.mark((marked) => isWithin(path, marked));
  }

  /** Why a marked path is unfit to be spared. A mark ends when its path goes, or is made anew. */
  private mark(isMeant: (path: string) => boolean): Doubt | undefined {
    const holds = ([path, { at }]: [string, { at: number }]): boolean =>
      path === '/' || (isMeant(path) && this.disk.exists(path) && (this.made.files.get(path)?.madeAt ?? 0) < at);
    return Object.entries(this.chat.unfit).find(holds)?.[1].why;
  }

  private isInHostsScratch(path: string): boolean {
    const folders = (this.call.caller.scratchFolders ?? []).flatMap((folder) =>
      folder.startsWith('/')
        ? this.disk.real(folder)
        : temporaryFolders(this.call, this.disk).map((temporary) => child(temporary, folder)),
    );
    return folders.some((folder) => matchesPath(folder.split('/'), path.split('/'), true));
  }
}
