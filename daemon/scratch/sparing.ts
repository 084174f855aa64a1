import { dirname } from 'node:path/posix';
import { isInTemporary, isKnown } from '../common/unknown.js';
import { isWithin, upFrom } from '../disk/paths.js';
import type { Expansion } from '../disk/expand.js';
import type { Invocation } from '../engine/invocation.js';
import { RM } from '../engine/shapes/families.js';
import type { Shape } from '../engine/shapes/shapes.js';
import { Repository } from '../programs/git/repository.js';
import { isBuildOutput } from '../journal/build-output.js';
import type { Doubt } from './made.js';
import { isExpendable, ownershipIn, reachOf, type AnalysedCall, type Ownership } from './ownership.js';
import type { CertainEffects, Removal, Transfer } from './certain-effects.js';

/** Why a target may go. */
export type SparedBecause =
  'scratch' | 'fresh' | 'cache' | 'earlier' | 'unbuilt' | 'insideScratch' | 'madeLater' | 'besideScratch';

/** Why a target may not go: a doubt about whose it is, or something about the call that deletes it. */
export type NotSpared =
  | Doubt
  | 'missing'
  | 'unsure'
  | 'remote'
  | 'partlyRead'
  | 'pathspec'
  | 'tooMuch'
  | 'noTarget'
  | 'runsLater'
  | 'behindNewLink'
  | 'notKept'
  | 'mixedWithExcepted'
  | 'unknownFolder';

/** Why a deletion is not spared. */
export interface WhyNotSpared {
  /** Absolute. Absent if no one target is to blame. */
  target?: string;
  why: NotSpared;
  /** The target is the agent's own, and only another part of the call keeps it from being spared. */
  isIndirect?: boolean;
  /** The objections to its other targets. */
  others?: WhyNotSpared[];
}

export interface Spared {
  grounds: SparedBecause[];
  /** Every target is there already. */
  exists: boolean;
  /** The deletion is spared only if the journal keeps a copy of the targets. */
  needsCopy: boolean;
}

export type Sparing = Spared | WhyNotSpared;

const byShape = new WeakMap<Shape, Sparing>();

/** Whether nobody would miss what a shape deletes. Undefined unless it deletes files, at deep reach. */
export function sparingOf(shape: Shape, input: AnalysedCall): Sparing | undefined {
  if (input.settings.reach !== 'deep' || !shape.tokens.includes(RM.id)) return undefined;
  const sparing = byShape.get(shape) ?? decide(shape.invocation, input);
  byShape.set(shape, sparing);
  return sparing;
}

export function isSpared(sparing: Sparing | undefined): sparing is Spared {
  return sparing !== undefined && 'grounds' in sparing;
}

function decide(invocation: Invocation, input: AnalysedCall): Sparing {
  const { call, analysis } = input;
  // Text for a running process or an MCP tool may be read by a shell on another machine.
  const isElsewhere =
    invocation.remote || call.remote || call.actions.some(({ kind }) => kind === 'input' || kind === 'tool');
  if (isElsewhere) return { why: 'remote' };
  if (analysis.deep.limit) return { why: 'partlyRead' };
  if (isPathspec(invocation)) return { why: 'pathspec' };

  const ownership = ownershipIn(input);
  if (!ownership.plan.isWhole) return { why: 'tooMuch' };
  const removals = ownership.plan.removals.filter((removal) => removal.effect.invocation === invocation);
  if (!removals.length) return { why: 'noTarget' };
  if (invocation.when === 'later' && !staysInTemporary(removals, ownership.plan)) {
    return { why: 'runsLater' };
  }
  const results = removals.flatMap((removal) => new Deletion(removal, ownership).results());
  const grounds = new Set(results.filter((result) => typeof result === 'string'));
  const removesScratch = grounds.has('scratch') || grounds.has('fresh');
  const objections = results.filter((result) => typeof result !== 'string');
  const standing = objections.filter(({ why }) => why !== 'missing' || !removesScratch);
  if (standing.length < objections.length) grounds.add('besideScratch');
  const objection = standing.find(({ why, isIndirect }) => !isIndirect && why !== 'missing') ?? standing[0];
  if (objection) return { ...objection, others: standing.filter((other) => other !== objection) };
  const exists = [...grounds].every((ground) => ['scratch', 'cache', 'earlier'].includes(ground));
  return { grounds: [...grounds], exists, needsCopy: grounds.has('earlier') };
}

/** A folder from the script's own mktemp is new at every run, and holds only what that run puts there. */
function staysInTemporary(removals: Removal[], { invocations, transfers }: CertainEffects): boolean {
  const isInside = (path: string): boolean => invocations.some(({ makes }) => makes && isInTemporary(path, makes));
  const movesIn = ({ by, source = '', landings }: Transfer): boolean =>
    by === 'move' && !isInside(source) && (landings?.some(isInside) ?? true);
  return removals.every(({ effect }) => isInside(effect.path)) && !transfers.some(movesIn);
}

/** Git's globs cross folders, and its paths can come from a file. */
function isPathspec({ program, args }: Invocation): boolean {
  return program === 'git' && args.some((word) => /[*?[]|^:|^--pathspec/.test(word));
}

/** One target of a deletion, in the call that holds it. */
class Deletion {
  constructor(
    private readonly removal: Removal,
    private readonly ownership: Ownership,
  ) {}

  results(): (SparedBecause | WhyNotSpared)[] {
    const {
      effect: { path, cwd, invocation },
      expansion,
    } = this.removal;
    if (!expansion) return [{ target: path, why: 'unsure' }];
    const results = expansion.found.map((found) => this.ofExisting(found));
    // Where a failed `cd` leaves the shell, a name that is not there is no harm.
    if (!results.length && cwd === invocation.cwd) results.push(this.ofMissing(expansion));
    const objection = this.objectionFromCall(expansion);
    return objection ? [...results, objection] : results;
  }

  private ofExisting(target: string): SparedBecause | WhyNotSpared {
    const standing = this.ownership.ownerOf(target);
    if (!isExpendable(standing)) return { target, why: standing };
    const mayHoldCopy = standing === 'scratch' || this.isWrittenInto(target);
    const { scratch } = this.ownership;
    const isEarlier = standing === 'scratch' && scratch.isFromEarlierTurn(target);
    return mayHoldCopy ? this.unlessOnlyCopy(isEarlier ? 'earlier' : standing, target) : standing;
  }

  private ofMissing({ base, isGlob }: Expansion): SparedBecause | WhyNotSpared {
    const { plan, scratch } = this.ownership;
    const target = isGlob ? this.removal.effect.path : base;
    const writes = plan.writesMaking(base);
    const isFresh = writes.some((write) => write.effect.at < this.removal.effect.at);
    // A stash that is put back can bring the person's files to any free name.
    const stashes = plan.invocations.filter(({ program, args }) => program === 'git' && args[0] === 'stash');
    const isPutBack = ({ args }: Invocation): boolean => ['pop', 'apply', 'branch'].includes(args[1] ?? '');
    const mayBeInStash =
      isKnown(base) && isWithin(base, Repository.around(this.removal.effect.cwd, this.ownership.disk)?.top ?? '/');
    if (isFresh ? stashes.some(isPutBack) && mayBeInStash : stashes.length) return { target, why: 'unsure' };
    if (isFresh) return this.unlessOnlyCopy('fresh', target);
    const top = plan.topmostMissing(base);
    if (scratch.isOwnFolder(top === undefined ? base : dirname(top)))
      return this.unlessOnlyCopy('insideScratch', target);
    if (writes.length) return this.unlessOnlyCopy('madeLater', target);
    if (this.isUnbuilt(base)) return 'unbuilt';
    return this.followsLoss() ? this.onlyCopy(target) : { target, why: 'missing' };
  }

  /** Build output that is missing or empty, or a missing name in it. */
  private isUnbuilt(path: string): boolean {
    const { disk } = this.ownership;
    const output = upFrom(path).find((folder) => isBuildOutput(folder, disk));
    return output !== undefined && (!disk.exists(output) || isExpendable(this.ownership.ownerOf(output)));
  }

  /** What the call's other parts may have put at the target by the time that it is deleted. */
  private objectionFromCall(expansion: Expansion): WhyNotSpared | undefined {
    const { path } = this.removal.effect;
    const { ownership } = this;
    // The disk cannot say where `..` leads from a link that is not there yet.
    const climbs = path.split('/').includes('..') && ownership.plan.transfers.some(({ by }) => by === 'link');
    if (climbs || ownership.isBehindLink(reachOf(path, expansion))) {
      return { target: path, why: 'behindNewLink' };
    }
    return ownership.receivesTheirs(expansion.base) ? { target: path, why: 'moved' } : undefined;
  }

  private unlessOnlyCopy(ground: SparedBecause, target: string): SparedBecause | WhyNotSpared {
    return this.followsLoss() ? this.onlyCopy(target) : ground;
  }

  private onlyCopy(target: string): WhyNotSpared {
    return { target, why: 'copy', isIndirect: true };
  }

  /** Two commands in one stretch may be a loop's body, where the second also comes before the first. */
  private followsLoss(): boolean {
    const { at, invocation } = this.removal.effect;
    const [stretch] = invocation.branches;
    return this.ownership.losses.some(
      ({ effect: loss }) => loss.at <= at || (stretch !== undefined && loss.invocation.branches[0] === stretch),
    );
  }

  private isWrittenInto(path: string): boolean {
    return this.ownership.plan.writes.some((write) => isWithin(write.path, path));
  }
}
