import type { ChatNotes } from '../../proto/notes.js';
import type { Settings } from '../../proto/settings.js';
import { isKnown } from '../common/unknown.js';
import { Disk, type Allowance } from '../disk/disk.js';
import { isWithin } from '../disk/paths.js';
import type { Analysis } from '../engine/analyse.js';
import type { Call } from '../engine/call.js';
import type { Made } from '../journal/made.js';
import { Caches } from './caches.js';
import { Scratch, type Doubt } from './made.js';
import { CertainEffects, type Removal, type Transfer } from './certain-effects.js';

/** The names that one call's questions may look at. */
const MAX_NAMES = 60_000;

/** What an existing path is: something that nobody would miss, or why not. */
export type Owner = 'scratch' | 'cache' | Doubt;

export function isExpendable(owner: Owner): owner is 'scratch' | 'cache' {
  return owner === 'scratch' || owner === 'cache';
}

/** A call, with what it would do and what its chat has done. */
export interface AnalysedCall {
  call: Call;
  analysis: Analysis;
  chat: ChatNotes;
  made: Made;
  settings: Settings;
}

/** Whether an existing real path, with all that is in it, is this chat's scratch or lies in a proven cache. */
export function isDisposable(path: string, input: AnalysedCall): boolean {
  return isExpendable(ownershipIn(input).ownerOf(path));
}

const byInput = new WeakMap<AnalysedCall, Ownership>();

export function ownershipIn(input: AnalysedCall): Ownership {
  const ownership = byInput.get(input) ?? new Ownership(input);
  byInput.set(input, ownership);
  return ownership;
}

/** Whose files a call meets, as the disk stands before it runs. */
export class Ownership {
  /** A fresh `Disk`, since the analysis's own treats the links that the call would make as if they existed. */
  readonly disk = new Disk();
  readonly allowance: Allowance = { left: MAX_NAMES };
  readonly plan: CertainEffects;
  readonly scratch: Scratch;
  readonly caches: Caches;
  private readonly owners = new Map<string, Owner>();
  private foreign?: Transfer[];
  private lost?: Removal[];

  constructor({ call, chat, made, analysis, settings }: AnalysedCall) {
    const { disk, allowance } = this;
    const folders = [call.workspace, call.cwd].filter(isKnown).map((folder) => disk.real(folder));
    this.plan = new CertainEffects(analysis.effects, disk, allowance);
    this.scratch = new Scratch(call, chat, made, disk, settings.undo !== 'off');
    this.caches = new Caches(folders, made.removals, disk, allowance);
  }

  ownerOf(path: string): Owner {
    const owner = this.owners.get(path) ?? this.find(path);
    this.owners.set(path, owner);
    return owner;
  }

  /**
   * The call's moves that may carry something of the person's. One move may feed the next, so if any does, all count.
   */
  get foreignMoves(): Transfer[] {
    if (this.foreign) return this.foreign;
    const moves = this.plan.transfers.filter(({ by }) => by === 'move');
    const isForeign = (move: Transfer): boolean => {
      const { source } = move;
      if (source === undefined || this.isBehindLink(source)) return true;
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
    return isExpendable(this.ownerOf(path));
  }

  private isLoss(removal: Removal): boolean {
    const { expansion, effect } = removal;
    if (effect.onlyIfEmpty) return false;
    if (!expansion) return true;
    const { base, found } = expansion;
    if (this.isBehindLink(reachOf(effect.path, expansion))) return true;
    if (!found.length) return this.receivesTheirs(base);
    const held = effect.kind === 'empty' ? found.filter((file) => this.disk.entry(file).size > 0) : found;
    return held.some((each) => !this.isExpendable(each) || this.receivesTheirs(each));
  }

  private find(path: string): Owner {
    if (--this.allowance.left < 0) return 'unchecked';
    const doubt = this.scratch.doubtAbout(path, this.allowance);
    if (!doubt) return 'scratch';
    const cache = this.caches.around(path);
    if (cache === undefined) return doubt;
    return this.scratch.personsFilesWithin(cache) ?? 'cache';
  }
}

/** A path as deep as a removal reaches: a glob or a trailing slash goes inside the last name. */
export function reachOf(spelled: string, { base, isGlob }: { base: string; isGlob: boolean }): string {
  return isGlob || /\/\.?$/.test(spelled) ? `${base}/*` : base;
}
