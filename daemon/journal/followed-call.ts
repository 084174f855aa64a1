import { dirname } from 'node:path/posix';
import type { Origin, Version } from '../../proto/journal.js';
import { isWithin, upFrom } from '../disk/paths.js';
import type { Fate, CallPlan, TargetFile } from './plan.js';

/** What is stored of a call until it ends, so that a restart loses nothing of it. */
export interface CallRecord extends Pick<CallPlan, 'key' | 'isNested' | 'goesOn' | 'roots' | 'named' | 'making'> {
  /** The id of the call, which its step will have too. */
  id: string;
  origin: Origin;
  /** The files that the call's text names, each with the version that was kept before the call. */
  targets: TargetFile[];
  /** The paths that no root follows, with what is there. */
  outside: [path: string, Version | null][];
  /** In Unix milliseconds. */
  beganAt: number;
  /** A card of its chat, which may have been its own, was answered then. In Unix milliseconds. */
  mayHaveWaitedUntil?: number;
  /** The roots that had not been fully scanned when the call began. */
  unseen: string[];
  /** The look before the call was late or partial, so later looks may find changes that were made before it began. */
  isLookInDoubt: boolean;
  /** A later call of its chat has begun. If no end is reported for it, it has probably never run. */
  isOvertaken?: boolean;
  /** The person has spoken since the call began. It is given no more changes unless its end is reported after all. */
  isDormant?: boolean;
  /** The call has returned, but may still be changing the paths that it names. */
  isInBackground?: boolean;
}

/** After this long a call counts as dormant anyway, since a chat that was closed gets no next prompt. */
const STALE_MS = 3600_000;

/** A call that may write, from the look before it to the look after. */
export class FollowedCall {
  private readonly targets: Map<string, TargetFile>;
  private readonly trees: Map<string, Fate>;
  private foldersOfTargets?: Set<string>;
  outside: Map<string, Version | undefined>;
  /** The call is an undo that this process is carrying out. */
  isUndoing = false;
  /** The latest look at the paths outside the roots. The next one waits for it. */
  lastLook: Promise<unknown> = Promise.resolve();

  constructor(readonly record: CallRecord) {
    this.targets = new Map(record.targets.map((target) => [target.path, target]));
    this.trees = new Map(record.named.map(({ path, fate }) => [path, fate]));
    this.outside = new Map(record.outside.map(([path, version]) => [path, version ?? undefined]));
  }

  get id(): string {
    return this.record.id;
  }

  get age(): number {
    return Date.now() - this.record.beganAt;
  }

  /** Whether the call is probably over, though no end was reported. */
  get isDormant(): boolean {
    return this.record.isDormant === true || this.age > STALE_MS;
  }

  targetAt(path: string): TargetFile | undefined {
    return this.targets.get(path);
  }

  /** Notes that a path outside the roots did not exist when the call began. */
  addMade(path: string): void {
    if (this.outside.has(path)) return;
    this.outside.set(path, undefined);
    this.trees.set(path, 'written');
    this.record.making?.written.push(path);
  }

  /** What the call's text does to a path, if anything. */
  fateOf(path: string): Fate | undefined {
    const target = this.targets.get(path);
    if (target || !this.trees.size) return target?.fate;
    for (let end = path.length; end > 0; end = path.lastIndexOf('/', end - 1)) {
      const fate = this.trees.get(path.slice(0, end));
      if (fate) return fate;
    }
    return undefined;
  }

  /**
   * Whether the call's text names a path. A target's folders count too, since it could not be put back without them.
   */
  names(path: string): boolean {
    this.foldersOfTargets ??= new Set([...new Set([...this.targets.keys()].map(dirname))].flatMap(upFrom));
    return this.fateOf(path) !== undefined || this.foldersOfTargets.has(path);
  }

  /** Whether a change at a path could have been made by this call. */
  mayChange(path: string): boolean {
    const { isInBackground, roots } = this.record;
    return (!isInBackground && roots.some((root) => isWithin(path, root))) || this.fateOf(path) !== undefined;
  }

  toJSON(): CallRecord {
    return { ...this.record, outside: [...this.outside].map(([path, version]) => [path, version ?? null]) };
  }
}
