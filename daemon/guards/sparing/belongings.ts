import { basename } from 'node:path/posix';
import { Disk, isWithin, type Allowance } from '../../engine/paths/disk.js';
import { isKnown } from '../../engine/unknown.js';
import type { GuardInput } from '../input.js';
import { isAnchored } from './anchors.js';
import { BYTECODE, Caches } from './caches.js';
import { Plan, type Removal, type Transfer } from './plan.js';
import { Scratch, type Doubt } from './scratch.js';

/** The names that one call's questions may look at. */
const MAX_NAMES = 60_000;

/** What an existing path is: something that nobody would miss, or why not. */
export type Standing = 'scratch' | 'cache' | Doubt;

export function isExpendable(standing: Standing): standing is 'scratch' | 'cache' {
  return standing === 'scratch' || standing === 'cache';
}

const byInput = new WeakMap<GuardInput, Belongings>();

export function belongingsIn(input: GuardInput): Belongings {
  const belongings = byInput.get(input) ?? new Belongings(input);
  byInput.set(input, belongings);
  return belongings;
}

/** Whose files a call meets, as the disk stands before it runs. */
export class Belongings {
  /** Not the input's, which takes the links that the call would make for real. */
  readonly disk = new Disk();
  readonly allowance: Allowance = { left: MAX_NAMES };
  readonly plan: Plan;
  readonly scratch: Scratch;
  readonly caches: Caches;
  private readonly standings = new Map<string, Standing>();
  private foreign?: Transfer[];
  private lost?: Removal[];

  constructor({ call, chat, analysis }: GuardInput) {
    const { disk, allowance } = this;
    const folders = [call.workspace, call.cwd].filter(isKnown).map((folder) => disk.real(folder));
    this.plan = new Plan(analysis.deep.invocations, disk, allowance);
    this.scratch = new Scratch(call, chat, disk);
    this.caches = new Caches(folders, chat.losses.unseen, disk, allowance);
  }

  standingOf(path: string): Standing {
    const standing = this.standings.get(path) ?? this.find(path);
    this.standings.set(path, standing);
    return standing;
  }

  /** The call's moves that may carry something of the person's. One may feed another, so it is all of them or none. */
  get foreignMoves(): Transfer[] {
    if (this.foreign) return this.foreign;
    const moves = this.plan.transfers.filter(({ by }) => by === 'move');
    const isForeign = (move: Transfer): boolean => {
      const { source } = move;
      if (source === undefined || this.isBehindLink(source) || !isAnchored(move, this)) return true;
      return this.disk.exists(source) && !this.isExpendable(source);
    };
    return (this.foreign = moves.some(isForeign) ? moves : []);
  }

  /** The call's removals that may take something of the person's. */
  get losses(): Removal[] {
    return (this.lost ??= this.plan.removals.filter((removal) => this.isLoss(removal)));
  }

  /** Whether the call moves something of the person's to a real path, into it, or to a folder that holds it. */
  receivesTheirs(path: string): boolean {
    const overlaps = (landing: string): boolean => isWithin(landing, path) || isWithin(path, landing);
    return this.foreignMoves.some(({ landings }) => landings?.some(overlaps) ?? true);
  }

  /** Whether the way to what is inside a folder may lead through a link that the call makes, copies or moves. */
  isBehindLink(path: string): boolean {
    return this.plan.transfers.some(({ by, source, landings }) => {
      if (!landings) return by === 'link';
      return landings.some((landing) => {
        if (!isWithin(path, landing) || path === landing) return false;
        if (by === 'link') return true;
        // What is copied or moved keeps its links, so the same way is tried where it comes from.
        const original = `${source ?? ''}${path.slice(landing.length)}`;
        return source === undefined || this.disk.real(original, false) !== original || this.isLinked(source);
      });
    });
  }

  private isLinked(path: string): boolean {
    const overlaps = (landing: string): boolean => isWithin(landing, path);
    return this.plan.transfers.some(({ by, landings }) => by === 'link' && (landings?.some(overlaps) ?? true));
  }

  private isExpendable(path: string): boolean {
    return isExpendable(this.standingOf(path));
  }

  private isLoss(removal: Removal): boolean {
    const { path, expansion, nameStays, invocation } = removal;
    // It removes only what is empty.
    if (invocation.program === 'rmdir') return false;
    if (!expansion || !isAnchored(removal, this)) return true;
    const { base, found } = expansion;
    if (this.isBehindLink(reachOf(path, expansion))) return true;
    if (!found.length) return this.receivesTheirs(base);
    const held = nameStays ? found.filter((file) => this.disk.entry(file).size > 0) : found;
    return held.some((each) => !this.isExpendable(each) || this.receivesTheirs(each));
  }

  private find(path: string): Standing {
    if (--this.allowance.left < 0) return 'unchecked';
    const doubt = this.scratch.doubtAbout(path, this.allowance);
    if (!doubt) return 'scratch';
    const cache = this.caches.around(path);
    if (cache === undefined) return doubt;
    const unfit = this.scratch.unfitWithin(cache);
    if (unfit) return unfit;
    const mayHoldCopy = this.scratch.hasUnnotedLoss && basename(cache) !== BYTECODE;
    return mayHoldCopy ? 'copy' : 'cache';
  }
}

/** A path as deep as a removal reaches: a glob or a trailing slash goes inside the last name. */
export function reachOf(spelled: string, { base, isGlob }: { base: string; isGlob: boolean }): string {
  return isGlob || /\/\.?$/.test(spelled) ? `${base}/*` : base;
}
