import { basename, dirname, resolve } from 'node:path/posix';
import type { ChatChanges, ChatNotes, Span } from '../../proto/notes.js';
import { isKnown } from '../common/unknown.js';
import { Disk, type Entry } from '../disk/disk.js';
import { child, isWithin, upFrom } from '../disk/paths.js';
import type { DiskSnapshot, Intact } from './before.js';
import { foldersProvenBy, TAG } from './caches.js';
import { namesIn } from './listings.js';
import { ChatUpdate, isAgents, isDuring } from './made.js';

// What a call that has ended can claim as the agent's.

/** File times lag the clock by up to one tick of the kernel. */
const TICK_MS = 10;
const MAX_NAMES = 30_000;
const MAX_CLAIMS = 2000;
const PRINTED_AT_EACH_END = 12;
const PRINTED_WORD = /[^\s'"`<>()[\]{},;:=]+/g;

export interface Run {
  /** False if it was refused after all. */
  ran: boolean;
  output: string;
  /** In Unix milliseconds, without the time on a card. Absent if that is not known. */
  startedAt?: number;
  endedAt: number;
  /** It waited on a card first. */
  waited: boolean;
  /** Another call that may write has overlapped it. */
  crowded: boolean;
}

export function claimsAfter(snapshot: DiskSnapshot, run: Run, chat: ChatNotes): ChatChanges {
  const update = new ChatUpdate(chat);
  if (!run.ran) {
    for (const path of snapshot.doomed) update.changes.doomed[path] = null;
    return update.changes;
  }
  new LookAfter(snapshot, run, chat, update).note();
  return update.changes;
}

class LookAfter {
  private readonly disk = new Disk();
  private readonly allowance = { left: MAX_NAMES };
  private readonly span: Span;
  /** What nobody names may be claimed. */
  private readonly isOpen: boolean;

  constructor(
    private readonly snapshot: DiskSnapshot,
    private readonly run: Run,
    private readonly chat: ChatNotes,
    private readonly update: ChatUpdate,
  ) {
    this.span = [(run.startedAt ?? snapshot.at) - TICK_MS, run.endedAt + 1];
    this.isOpen = snapshot.isOpaque && !run.crowded;
  }

  note(): void {
    const { snapshot, run, chat, update } = this;
    const { appeared, hasVanished } = this.compareListings();
    for (const path of appeared) this.markIfPersons(path);
    if (snapshot.loses || hasVanished || (run.waited && snapshot.repacks)) {
      update.noteLoss(hasVanished ? 'unseen' : 'named', [this.span[0], run.endedAt]);
      for (const path of snapshot.touched.filter((each) => this.disk.exists(each))) update.markAsPersons(path, 'copy');
      return;
    }
    // A nested or parallel call may have removed something of the person's meanwhile.
    const hasLost = Object.values(chat.losses).some(([, to]) => to > snapshot.at);
    if (hasLost || snapshot.bringsBack || run.startedAt === undefined) return;

    const extended = snapshot.intact.filter((intact) => this.extend(intact)).map(({ root }) => root);
    const candidates = new Set([...snapshot.absent, ...(this.isOpen ? appeared : []), ...this.printed()]);
    for (const path of [...candidates].slice(0, MAX_CLAIMS)) {
      if (!extended.some((root) => isWithin(path, root))) this.claim(path);
    }
  }

  private compareListings(): { appeared: string[]; hasVanished: boolean } {
    const { disk, snapshot } = this;
    const appeared: string[] = [];
    let hasVanished = false;
    for (const [path, listing] of Object.entries(snapshot.listings)) {
      const folder = disk.entry(path);
      if (folder.kind === 'folder' && folder.changed < snapshot.at - TICK_MS) continue;
      const before = new Set(namesIn(listing));
      const now = new Set(disk.list(folder, this.allowance)?.map(({ name }) => name));
      const added = [...now].filter((name) => !before.has(name));
      appeared.push(...added.map((name) => child(path, name)));
      // After `gzip log; touch log` no name is missing, yet `log.gz` is the only copy.
      const rotated = added.flatMap(stemsOf).filter((name) => before.has(name) && this.isReplaced(child(path, name)));
      const gone = [...before].filter((name) => !now.has(name));
      hasVanished ||= [...gone, ...rotated].some((name) => !this.wasMeantToGo(child(path, name)));
    }
    return { appeared, hasVanished };
  }

  private isReplaced(path: string): boolean {
    return !this.snapshot.touched.includes(path) && isDuring(this.disk.entry(path).born, [this.span]);
  }

  /** What it removed or moved by name has been weighed already. */
  private wasMeantToGo(path: string): boolean {
    const { taken, intact } = this.snapshot;
    return [...taken, ...intact.map(({ root }) => root)].some((each) => isWithin(path, each));
  }

  private markIfPersons(path: string): void {
    const { disk, update } = this;
    for (const folder of foldersProvenBy(path).filter((each) => this.isOlder(disk.entry(each)))) {
      update.markAsPersons(basename(path) === TAG ? path : folder, 'proof');
    }
    const entry = disk.entry(path);
    const isCarried = this.snapshot.carried.some(({ landing }) => landing === path);
    if (entry.born && entry.born < this.snapshot.at - TICK_MS && !isCarried) update.markAsPersons(path, 'moved');
  }

  /** On a kernel that gives no birth times, Node repeats the change time. Then no folder shows two different times. */
  private hasBirthTimes({ path }: Entry): boolean {
    return upFrom(path).some((each) => {
      const { born, changed } = this.disk.entry(each);
      return born !== changed;
    });
  }

  private isOlder({ kind, born }: Entry): boolean {
    return kind === 'folder' && born < this.span[0];
  }

  /** Lets a tree of earlier scratch take in this call's changes. Returns whether it has. */
  private extend({ root, held }: Intact): boolean {
    const made = this.chat.made[root];
    if (!made) return false;
    const entries = [...this.disk.tree(root, this.allowance)];
    if (entries[0]?.kind === 'missing') {
      this.update.changes.made[root] = null;
      return false;
    }
    const changed = entries.filter((entry) => !isDuring(entry.changed, made.spans) && !isAgents(entry, made));
    if (!changed.length) return true;
    const before = new Set(this.run.waited ? held : []);
    // The person may have edited it on the card, just before the call did.
    const isInDoubt = (entry: Entry): boolean => entry.kind !== 'folder' && before.has(entry.path);
    if (changed.some((entry) => isInDoubt(entry) || !this.mayHaveChanged(entry))) return false;

    const isUsed = (span: Span): boolean =>
      entries.some((entry) => isDuring(entry.born, [span]) || isDuring(entry.changed, [span]));
    const spans = [...made.spans, ...this.spansFor(root)].filter(isUsed);
    this.setRow(root, { ...made, spans, filled: made.filled || this.isFilled(root) });
    return true;
  }

  private mayHaveChanged({ path, kind }: Entry): boolean {
    if (kind === 'unchecked') return false;
    const isAbout = (named: string): boolean => isWithin(path, named) || (kind === 'folder' && isWithin(named, path));
    return this.isOpen || [...this.snapshot.touched, ...this.snapshot.absent].some(isAbout);
  }

  private claim(path: string): void {
    const { snapshot, chat, disk } = this;
    const spans = this.spansFor(path);
    const entry = disk.entry(path);
    if (!isDuring(entry.born, spans) || !this.hasBirthTimes(entry)) return;
    for (const [marked, { at }] of Object.entries(chat.unfit)) {
      if (at < snapshot.at && isWithin(marked, path)) this.update.changes.unfit[marked] ??= null;
    }
    this.setRow(path, { turn: snapshot.turn, spans, filled: this.isFilled(path) });
  }

  /** The row speaks for the whole tree, so older rows inside it go. */
  private setRow(root: string, made: ChatNotes['made'][string]): void {
    const { changes } = this.update;
    for (const path of Object.keys(this.chat.made)) {
      if (isWithin(path, root)) changes.made[path] = null;
    }
    changes.made[root] = made;
  }

  private spansFor(root: string): Span[] {
    const carried = this.snapshot.carried.filter(({ landing }) => isWithin(landing, root));
    const spans = [this.span, ...carried.flatMap(({ spans: earlier }) => earlier)];
    return [...new Map(spans.map((span) => [span.join(), span])).values()];
  }

  private isFilled(root: string): true | undefined {
    return this.snapshot.touched.some((path) => isWithin(path, root)) || undefined;
  }

  /** The new things on the way to the paths that the call printed. */
  private printed(): string[] {
    const { snapshot, run } = this;
    if (!snapshot.isOpaque && !snapshot.picked.length) return [];
    const words = new Set(run.output.match(PRINTED_WORD)?.filter((word) => word.includes('/')));
    const usable = [...words].filter((word) => word.startsWith('/') || isKnown(snapshot.cwd));
    const chosen = new Set([...usable.slice(0, PRINTED_AT_EACH_END), ...usable.slice(-PRINTED_AT_EACH_END)]);
    return [...chosen].flatMap((word) => this.newTopOf(resolve(snapshot.cwd, word)) ?? []);
  }

  private newTopOf(printed: string): string | undefined {
    const { disk, snapshot } = this;
    const isNew = (path: string): boolean => isDuring(disk.entry(path).born, [this.span]);
    const spelled = [printed, printed.replace(/\.$/, '')].find(isNew);
    if (spelled === undefined) return undefined;
    let top = disk.real(spelled, false);
    for (const folder of upFrom(dirname(top))) {
      if (!isNew(folder) || folder in snapshot.listings) break;
      top = folder;
    }
    const listing = snapshot.listings[dirname(top)] ?? snapshot.temporary[dirname(top)];
    if (listing !== undefined) return namesIn(listing).includes(basename(top)) ? undefined : top;
    // A lone file may be an old one that was replaced, unless mktemp has picked its name.
    const isPicked = snapshot.picked.some((start) => top.startsWith(start) && dirname(top) === dirname(`${start}_`));
    const isWorkedIn = isWithin(snapshot.cwd, top);
    return isPicked || (disk.entry(top).kind === 'folder' && !isWorkedIn) ? top : undefined;
  }
}

/** `log` and `log.1`, for `log.1.gz`. */
function stemsOf(name: string): string[] {
  return [...name.matchAll(/[.-]/g)].map(({ index }) => name.slice(0, index));
}
