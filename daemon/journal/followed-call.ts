import { dirname } from 'node:path/posix';
import type { Origin, Version } from '../../proto/journal.js';
import { isWithin, upFrom } from '../disk/paths.js';
import type { Fate, Plan, Target } from './plan.js';

/** What is stored of a call until it ends, so that a restart loses nothing of it. */
export interface CallRecord extends Pick<Plan, 'key' | 'isNested' | 'goesOn' | 'roots' | 'named' | 'making'> {
  /** Its step will have the same. */
  id: string;
  origin: Origin;
  /** Each with the version that was kept for it. */
  targets: Target[];
  /** The paths that no root follows, with what is there. */
  outside: [path: string, Version | null][];
  /** In Unix milliseconds. */
  beganAt: number;
  /** A card of its chat, which may have been its own, was answered then. In Unix milliseconds. */
  mayHaveWaitedUntil?: number;
  /** The roots that had not been seen whole as it began. */
  unseen: string[];
  /** The look before it was late or partial, so later ones may find what was done before it began. */
  isLookInDoubt: boolean;
  /** A later call of its chat has begun. If no end is reported for it, it has probably never run. */
  isOvertaken?: boolean;
  /** The person has spoken since. It takes no more changes unless its end is reported after all. */
  isDormant?: boolean;
  /** It has ended, but may still be at work on what it names. */
  isInBackground?: boolean;
}

/** A chat that was closed has no next prompt. */
const STALE_MS = 3600_000;

/** A call that may write, from the look before it to the look after. */
export class FollowedCall {
  private readonly targets: Map<string, Target>;
  private readonly trees: Map<string, Fate>;
  private foldersOfTargets?: Set<string>;
  outside: Map<string, Version | undefined>;
  /** It is an undo that this process is at work on. */
  isUndoing = false;
  /** Its looks at the paths outside take turns. */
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

  /** It is probably over, though no end was reported. */
  get isDormant(): boolean {
    return this.record.isDormant === true || this.age > STALE_MS;
  }

  targetAt(path: string): Target | undefined {
    return this.targets.get(path);
  }

  /** A path that no root follows was not there as it began. */
  addMade(path: string): void {
    if (this.outside.has(path)) return;
    this.outside.set(path, undefined);
    this.trees.set(path, 'written');
    this.record.making?.written.push(path);
  }

  /** What its text does to a path, if anything. */
  fateOf(path: string): Fate | undefined {
    const target = this.targets.get(path);
    if (target || !this.trees.size) return target?.fate;
    for (let end = path.length; end > 0; end = path.lastIndexOf('/', end - 1)) {
      const fate = this.trees.get(path.slice(0, end));
      if (fate) return fate;
    }
    return undefined;
  }

  /** A target's folders count too, since the target could not be put back without them. */
  names(path: string): boolean {
    this.foldersOfTargets ??= new Set([...new Set([...this.targets.keys()].map(dirname))].flatMap(upFrom));
    return this.fateOf(path) !== undefined || this.foldersOfTargets.has(path);
  }

  /** Whether a change at a path could be its doing. */
  mayChange(path: string): boolean {
    const { isInBackground, roots } = this.record;
    return (!isInBackground && roots.some((root) => isWithin(path, root))) || this.fateOf(path) !== undefined;
  }

  toJSON(): CallRecord {
    return { ...this.record, outside: [...this.outside].map(([path, version]) => [path, version ?? null]) };
  }
}
