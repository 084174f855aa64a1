import { dirname } from 'node:path/posix';
import type { ChatChanges, ChatNotes, Span } from '../../proto/notes.js';
import { matchesPath } from '../common/wildcard.js';
import type { Allowance, Disk, Entry } from '../disk/disk.js';
import { child, isWithin, upFrom } from '../disk/paths.js';
import type { Call } from '../engine/call.js';

export type Made = ChatNotes['made'][string];

/** Each is worded to follow a path. */
export const DOUBTS = {
  theirs: 'was there before this chat, or somebody else made it',
  theirsOrCopy: 'was there before this chat, or may be the only copy of a file that the chat has deleted',
  handedOver: 'was made before the latest prompt, so it no longer counts as scratch',
  changed: 'holds something that this chat did not make, or that somebody else has changed',
  unchecked: 'is too large to check, or cannot be read',
  moved: 'has had something moved into it that this chat did not make',
  copy: 'may be the only copy of something that this chat removed',
  proof: 'looks like a cache only because of what this chat added',
} as const;

export type Doubt = keyof typeof DOUBTS;

export function isDuring(time: number, spans: Span[]): boolean {
  return spans.some(([from, to]) => from <= time && time <= to);
}

/** An entry is the agent's if it was born during one of the calls that worked on its tree, and last changed during one. */
export function isAgents(entry: Entry, { spans }: Made): boolean {
  if (isGitsToRedo(entry)) return true;
  return isDuring(entry.born, spans) && (isGitFolder(entry) || isDuring(entry.changed, spans));
}

/** `git status` rewrites the index, which holds no file's content. A local clone links to objects that stay elsewhere. */
function isGitsToRedo({ path, kind, links }: Entry): boolean {
  return kind === 'file' && (path.endsWith('/.git/index') || (links > 1 && path.includes('/.git/objects/')));
}

/** It changes whenever git takes a lock in it. What it holds is checked on its own. */
function isGitFolder({ path, kind }: Entry): boolean {
  return kind === 'folder' && path.endsWith('/.git');
}

export function temporaryFolders({ variables }: Call, disk: Disk): string[] {
  const folders = ['/tmp', '/var/tmp', '/dev/shm', variables.TMPDIR, process.env.TMPDIR];
  return [...new Set(folders.flatMap((folder) => (folder?.startsWith('/') ? disk.real(folder) : [])))];
}

/** What a chat has made, as the disk shows it now. */
export class Scratch {
  private lost?: boolean;

  constructor(
    private readonly call: Call,
    private readonly chat: ChatNotes,
    private readonly disk: Disk,
    private readonly keepsCopies: boolean,
  ) {}

  /** Whether a call whose end was not reported has removed something of the person's after all. */
  get hasUnnotedLoss(): boolean {
    const isGone = ([path, { changed }]: [string, { changed: number }]): boolean =>
      this.disk.entry(path).changed !== changed;
    return (this.lost ??= Object.entries(this.chat.doomed).some(isGone));
  }

  /** The nearest thing that the chat made at or above a path. */
  rootOf(path: string): string | undefined {
    return upFrom(path).find((each) => Object.hasOwn(this.chat.made, each));
  }

  /** What was made before the person last spoke is theirs, unless it lies directly in a temporary folder. */
  isFromEarlierTurn(root: string): boolean {
    if (this.chat.made[root]?.turn === this.call.turn) return false;
    return !temporaryFolders(this.call, this.disk).includes(dirname(root));
  }

  /** In the host's own scratch folder it stays the agent's, for as long as a copy is kept. */
  isHandedOver(root: string): boolean {
    return this.isFromEarlierTurn(root) && !(this.keepsCopies && this.isInHostsScratch(root));
  }

  private isInHostsScratch(path: string): boolean {
    const { call, disk } = this;
    const folders = (call.caller.scratchFolders ?? []).flatMap((folder) =>
      folder.startsWith('/')
        ? disk.real(folder)
        : temporaryFolders(call, disk).map((temporary) => child(temporary, folder)),
    );
    return folders.some((folder) => matchesPath(folder.split('/'), path.split('/'), true));
  }

  /** Why a real path is not wholly scratch. Undefined if it is. */
  doubtAbout(path: string, allowance: Allowance): Doubt | undefined {
    const made = this.madeAround(path);
    if (typeof made === 'string') return made;
    const unfit = this.personsFilesWithin(path);
    if (unfit) return unfit;
    const { device } = this.disk.entry(dirname(path));
    for (const entry of this.disk.tree(path, allowance)) {
      if (entry.kind === 'unchecked') return 'unchecked';
      if (!isAgents(entry, made) || (entry.kind === 'folder' && entry.device !== device)) return 'changed';
    }
    return undefined;
  }

  /** Whether the chat made this folder itself, whatever it holds now. */
  isOwnFolder(path: string): boolean {
    const made = this.madeAround(path);
    const entry = this.disk.entry(path);
    return typeof made !== 'string' && entry.kind === 'folder' && isDuring(entry.born, made.spans);
  }

  /** Why something at or under a path must not be spared. */
  personsFilesWithin(path: string): Doubt | undefined {
    const { unfit } = this.chat;
    const marked = Object.keys(unfit).find((each) => each === '/' || (isWithin(each, path) && this.disk.exists(each)));
    return marked === undefined ? undefined : unfit[marked]?.why;
  }

  /** The row that speaks for a path, if every folder between the two is the agent's. */
  private madeAround(path: string): Made | Doubt {
    const root = this.rootOf(path);
    const made = root === undefined ? undefined : this.chat.made[root];
    const above = upFrom(path).filter((each) => isWithin(each, root ?? '/'));
    const marked = above.map((each) => this.chat.unfit[each]?.why).find(Boolean);
    if (root === undefined || !made) return Object.keys(this.chat.losses).length ? 'theirsOrCopy' : 'theirs';
    if (marked) return marked;
    if (this.hasUnnotedLoss) return 'copy';
    if (this.isHandedOver(root)) return 'handedOver';
    return above.slice(1).every((folder) => isDuring(this.disk.entry(folder).born, made.spans)) ? made : 'changed';
  }
}

type Unfit = ChatNotes['unfit'][string];

/** Well short of the size at which a chat's table drops rows. */
const MAX_UNFIT_CHARACTERS = 400_000;
const ROW_CHARACTERS = 60;

/** Gathers changes to the tables that sparing keeps. */
export class ChatUpdate {
  readonly changes: Required<Pick<ChatChanges, 'made' | 'unfit' | 'doomed' | 'losses'>> = {
    made: {},
    unfit: {},
    doomed: {},
    losses: {},
  };

  private unfitCharacters?: number;

  constructor(private readonly chat: ChatNotes) {}

  /** A dropped row would make scar lenient, so past the bound one row at `/` marks everything. */
  markAsPersons(path: string, why: Unfit['why']): void {
    const sizeOf = (key: string): number => key.length + ROW_CHARACTERS;
    this.unfitCharacters ??= Object.keys(this.chat.unfit).reduce((sum, key) => sum + sizeOf(key), 0);
    this.unfitCharacters += sizeOf(path);
    this.changes.unfit[this.unfitCharacters > MAX_UNFIT_CHARACTERS ? '/' : path] = { why, at: Date.now() };
  }

  /** The chat has removed something of the person's, so all that it has made may be the only copy. */
  noteLoss(kind: 'named' | 'unseen', [from, to]: Span): void {
    const { chat, changes } = this;
    for (const [path, { filled }] of Object.entries(chat.made)) {
      changes.made[path] = null;
      // It may be a cache, or lie in one.
      if (filled) this.markAsPersons(path, 'copy');
    }
    for (const path of Object.keys(chat.doomed)) changes.doomed[path] = null;
    changes.losses[kind] = [chat.losses[kind]?.[0] ?? from, to];
  }
}
