import { readdirSync } from 'node:fs';
import type { Change, RefChange, StepChanges, Version } from '../../proto/journal.js';
import type { FoundChange } from './changes.js';
import { inFolderOf } from './contents.js';
import { FollowedCall, type CallRecord } from './followed-call.js';
import { parsed, removeFile, replaceFile, textOf } from './store-files.js';
import { isSame, tickOf } from './version.js';

// Decides which call made a change. A change that is found while calls are open waits until one of them ends and takes
// it.

/** What one look has found of one file, of one database, or of the refs. */
interface WaitingChange {
  subject: string;
  files: Change[];
  refs: RefChange[];
  order: number;
  /** `at` is the latest that it can have happened, by the disk's clock. `foundAt` is by this computer's clock. */
  at: number;
  foundAt: number;
  /** The ids of the calls that may still take it. */
  calls: string[];
  /** More than one call could have made the change. */
  isShared: boolean;
}

/** What is known of how a call went. */
export interface CallEnd {
  /** Undefined if no end was reported. */
  ran?: boolean;
  /**
   * The call waited on a card, during which the person may have changed files. `closedAt` is absent if the host does
   * not say.
   */
  card?: { closedAt?: number };
  /** The call may still be running in the background. */
  goesOn?: boolean;
}

export interface Shares {
  own: StepChanges;
  /** The changes that turn out to belong to no call. */
  between: StepChanges;
}

/** A file that changes more often while a call is open loses the versions in the middle. */
const MAX_VERSIONS = 8;
/** A host's word on when a call started may be late by this much. */
const START_MARGIN_MS = 300;
const LATEST_START_MS = 2000;

const changesIn = (all: WaitingChange[]): StepChanges => ({
  files: all.flatMap(({ files }) => files),
  refs: all.flatMap(({ refs }) => refs),
});

function bySubject<T>(items: T[], subjectOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const group = groups.get(subjectOf(item)) ?? [];
    groups.set(subjectOf(item), group);
    group.push(item);
  }
  return groups;
}

/** Whether a call is a script that is waiting for a tool call which it has made. */
function waitsForAnother({ record }: FollowedCall, calls: FollowedCall[]): boolean {
  return (
    !record.isNested && calls.some((other) => other.record.isNested && other.record.origin.chat === record.origin.chat)
  );
}

/** Merges consecutive changes into one for each path. */
function joined(changes: Change[]): Change[] {
  const all = [...bySubject(changes, ({ path }) => path).values()].map((chain) => {
    const [first, last] = [chain[0], chain.at(-1)] as [Change, Change];
    if (first === last) return first;
    return { ...last, before: first.before, isShared: chain.some(({ isShared }) => isShared) || undefined };
  });
  return all.filter(({ before, after, database }) => (database ? (before ?? after) : !isSame(before, after)));
}

/** The open calls, and the changes that wait for them. */
export class Calls {
  private loaded?: Map<string, FollowedCall>;
  private waiting: WaitingChange[] = [];
  private readonly unsaved = new Set<string>();
  private isWaitingSaved = true;
  private readonly folder: string;
  private readonly waitingFile: string;

  constructor(store: string) {
    this.folder = `${store}/open`;
    this.waitingFile = `${store}/waiting.json`;
  }

  /** Oldest first. */
  all(): FollowedCall[] {
    return [...this.calls.values()];
  }

  get(id: string): FollowedCall | undefined {
    return this.calls.get(id);
  }

  get lastOrder(): number {
    return this.calls && this.waiting.reduce((last, { order }) => Math.max(last, order), 0);
  }

  put(call: FollowedCall): void {
    this.calls.set(call.id, call);
    this.unsaved.add(call.id);
  }

  remove({ id }: FollowedCall): void {
    this.calls.delete(id);
    this.unsaved.add(id);
  }

  /** Offers a look's changes to the open calls, or to `only` alone. Returns those that no such call could have made. */
  offer(found: FoundChange[], refs: RefChange[], root: string, order: number, only?: FollowedCall): StepChanges {
    const open = only ? [only] : this.all();
    const waitingFor = (
      subject: string,
      calls: FollowedCall[],
      { files, refs, at }: Pick<WaitingChange, 'files' | 'refs' | 'at'>,
    ): WaitingChange => {
      const isShared =
        calls.length > 1 && calls.filter((call) => !call.isDormant && !waitsForAnother(call, calls)).length > 1;
      return { subject, files, refs, at, foundAt: Date.now(), order, calls: calls.map(({ id }) => id), isShared };
    };
    const all = [...bySubject(found, ({ database, path }) => database ?? path)].map(([subject, group]) => {
      const files = group.map(({ path, before, after, database }) => ({ path, before, after, database, order }));
      const calls = only ? open : open.filter((call) => call.mayChange(subject));
      return waitingFor(subject, calls, { files, refs: [], at: group[0]?.at ?? 0 });
    });
    const inRoot = open.filter((call) => !call.record.isInBackground && call.mayChange(root));
    if (refs.length) all.push(waitingFor(`refs ${root}`, inRoot, { files: [], refs, at: Date.now() }));

    const claimed = all.filter(({ calls }) => calls.length);
    if (claimed.length) this.setWaiting(this.waiting.length ? thinned([...this.waiting, ...claimed]) : claimed);
    return changesIn(all.filter(({ calls }) => !calls.length));
  }

  /** Takes the waiting changes that a call has made, and gives up its claim on the rest. */
  take(call: FollowedCall, ending: CallEnd): Shares {
    const offered = this.waiting.filter(({ calls }) => calls.includes(call.id));
    const own = new Set<WaitingChange>();
    const passedOver: WaitingChange[] = [];
    for (const chain of bySubject(offered, ({ subject }) => subject).values()) {
      const links = this.ownLinks(chain, call, ending);
      for (const link of links) own.add(link);
      // A step holds only a file's first version, so a later one, which may be the person's edit, is stored apart.
      const isOther = ({ files: [change] }: WaitingChange): boolean =>
        !isSame(change?.before, links[0]?.files[0]?.before);
      if (ending.card || links.some(({ isShared }) => isShared)) passedOver.push(...links.filter(isOther));
    }
    for (const each of offered) each.calls = each.calls.filter((id) => id !== call.id);
    const unclaimed = offered.filter((each) => !own.has(each) && !each.calls.length);
    if (offered.length) this.setWaiting(this.waiting.filter((each) => !own.has(each) && each.calls.length));

    const isUnsure = ending.ran === undefined || (ending.card !== undefined && ending.card.closedAt === undefined);
    const doubtful = [...own].filter(({ isShared, subject }) => (isShared || isUnsure) && !call.names(subject));
    for (const change of doubtful.flatMap((each) => [...each.files, ...each.refs])) change.isShared = true;
    const { files, refs } = changesIn([...own]);
    const between = changesIn([...unclaimed, ...passedOver].sort((a, b) => a.order - b.order));
    // A change that came before the call's own must not be stored as the file's latest.
    const earlier = new Set(changesIn(passedOver).files);
    between.files = between.files.map((each) =>
      earlier.has(each) ? { ...each, isShared: undefined, order: each.order - 1 } : each,
    );
    return { own: { files: joined(files), refs }, between };
  }

  /** Of the changes to one file, those that are the call's. */
  private ownLinks(chain: WaitingChange[], call: FollowedCall, { ran, card }: CallEnd): WaitingChange[] {
    const { beganAt, isLookInDoubt, isOvertaken } = call.record;
    const subject = chain[0]?.subject ?? '';
    const isNamed = call.names(subject);
    if (ran === false || (ran === undefined && (call.isDormant || (!isNamed && (isOvertaken || card))))) return [];
    const isAnothers = ({ calls }: WaitingChange): boolean =>
      calls.some((id) => id !== call.id && !this.get(id)?.isDormant && this.get(id)?.names(subject));
    const links = chain.filter((link) => isNamed || !isAnothers(link));
    if (card && card.closedAt === undefined) {
      const isRefs = links[0]?.refs.length;
      // A call that has not been seen to run is not blamed for an edit, which the person may have made at the card.
      return (isRefs ? links : links.slice(-1)).filter(({ files }) => ran || files.every(({ after }) => !after));
    }
    const start = card?.closedAt === undefined ? (isLookInDoubt ? beganAt : 0) : card.closedAt - START_MARGIN_MS;
    const own = links.filter(({ at }) => at + tickOf(at) >= start);
    const last = links.at(-1);
    if (!last || own.includes(last) || !ran || last.files.some(({ after }) => after)) return own;
    // On a busy computer a host reports a call's start later still, and that must not cause a deletion to go
    // unreported.
    const mayBeOwn = card !== undefined && last.foundAt >= start && last.at >= start - LATEST_START_MS;
    last.isShared ||= mayBeOwn;
    return isNamed || mayBeOwn ? [last] : own;
  }

  /** Every version whose bytes an open call or a waiting change depends on. */
  *versions(): Generator<Version | undefined> {
    for (const call of this.all()) {
      for (const { version } of call.record.targets) yield version;
      yield* call.outside.values();
    }
    for (const { before } of changesIn(this.waiting).files) yield before;
  }

  waitingRefs(): RefChange[] {
    return changesIn(this.waiting).refs;
  }

  clear(): void {
    for (const call of this.all()) this.remove(call);
    this.setWaiting([]);
  }

  /** Stores the waiting changes. Throws if the store cannot be written. */
  saveWaiting(): void {
    if (!this.isWaitingSaved && this.waiting.length) replaceFile(this.waitingFile, JSON.stringify(this.waiting));
    else if (!this.isWaitingSaved) removeFile(this.waitingFile);
    this.isWaitingSaved = true;
  }

  save(): void {
    for (const id of this.unsaved) {
      const [call, file] = [this.get(id), `${this.folder}/${id}.json`];
      if (call) replaceFile(file, JSON.stringify(call));
      else removeFile(file);
      this.unsaved.delete(id);
    }
  }

  private setWaiting(waiting: WaitingChange[]): void {
    this.waiting = waiting;
    this.isWaitingSaved = false;
  }

  private get calls(): Map<string, FollowedCall> {
    if (this.loaded) return this.loaded;
    const names = inFolderOf(`${this.folder}/any`, () => readdirSync(this.folder));
    const records = names
      .filter((name) => name.endsWith('.json'))
      .flatMap((name) => parsed<CallRecord>(textOf(`${this.folder}/${name}`)) ?? [])
      .sort((a, b) => a.beganAt - b.beganAt);
    this.waiting = parsed<WaitingChange[]>(textOf(this.waitingFile)) ?? [];
    return (this.loaded = new Map(records.map((record) => [record.id, new FollowedCall(record)])));
  }
}

function thinned(waiting: WaitingChange[]): WaitingChange[] {
  const dropped = new Set<WaitingChange>();
  for (const chain of bySubject(waiting, ({ subject }) => subject).values()) {
    const [first, second] = chain.length > MAX_VERSIONS ? chain.slice(MAX_VERSIONS / 2) : [];
    if (!first || !second || first.calls.join() !== second.calls.join()) continue;
    second.files = joined([...first.files, ...second.files]);
    second.refs = [...first.refs, ...second.refs];
    dropped.add(first);
  }
  return waiting.filter((each) => !dropped.has(each));
}
