import type { UndoLimits } from '../../../proto/settings.js';
import { count } from '../../common/text.js';
import type { Call } from '../../engine/call.js';
import type { FileEffect } from '../../engine/effects.js';
import type { Invocation } from '../../engine/invocation.js';
import { isDisposable } from '../../scratch/ownership.js';
import { isSpared, sparingOf } from '../../scratch/sparing.js';
import { bytesFor, writeCopy, type Holdings, type Threatened } from '../../state/copies/copy.js';
import { MEGABYTE } from '../../state/copies/store.js';
import { stopsLosses } from '../ask-first.js';
import { exceptionsForSpots, isInException } from '../exceptions.js';
import type { Finding } from '../finding.js';
import type { GuardInput } from '../input.js';
import { deletionOutOfReach } from '../irreversible.js';
import { stopping } from '../pass-key.js';
import { TooManyFiles } from '../places/losses.js';
import { compare, isDecided, scarFindings, withoutCopies, type Comparison } from '../scars.js';
import { takingEffects, ThreatenedFiles, type ThreatenedFile } from './threatened.js';

// Which of a call's files are copied before it runs.

/** What the guards know of a call's copy before any folder is walked. */
export interface CopyNeed {
  /** Findings that stand if files which nothing else brings back get no copy. */
  ifLostForGood: Finding[];
  /** And those that stand if what is spared only for the sake of its copy gets none. */
  ifNotCopied: Finding[];
  /** Why some of what it deletes is out of reach, worded to follow "because". */
  outOfReach?: string;
  /** It may go on deleting after it has ended. */
  goesOn: boolean;
}

export interface CopyOrder {
  call: Call;
  /** Absent when it is only asked what would happen. */
  folder?: string;
  room: number;
}

export interface CopyResult {
  made?: Holdings;
  /** It has all that the settings ask for. */
  isWhole: boolean;
  /** Some files that nothing else brings back have no copy: why, and a few of them. */
  uncopied?: { why: string; samples: Threatened[] };
}

const MAX_SAMPLES = 16;

/** The invocations that run because scar takes their targets for scratch. */
function sparedIn(input: GuardInput, { covered }: Comparison): Set<Invocation> {
  const byScars = covered.flatMap(({ shapes }) => shapes.filter((each) => each.isSpared).map(({ shape }) => shape));
  const unasked = input.settings.ask_first
    ? input.analysis.shapes.filter((shape) => isSpared(sparingOf(shape, input)))
    : [];
  return new Set([...byScars, ...unasked].map(({ invocation }) => invocation));
}

/** The effects that are to be copied, and the others that may be asked about. */
function effectsOf(input: GuardInput, comparison: Comparison): { copied: FileEffect[]; others: FileEffect[] } {
  const { undo, reach } = input.settings;
  const spared = undo === 'spared' ? sparedIn(input, comparison) : new Set();
  const isOfInterest = reach === 'deep' && (undo === 'all' || spared.size > 0 || stopsLosses(input));
  const effects = isOfInterest ? takingEffects(input) : [];
  // Shredding is meant to leave nothing.
  const shredded = new Set(effects.filter(({ invocation }) => invocation.program === 'shred').map(({ real }) => real));
  const isCopied = ({ invocation, real }: FileEffect): boolean =>
    !shredded.has(real) && (undo === 'all' || spared.has(invocation));
  const others = undo === 'all' || stopsLosses(input) ? effects.filter((effect) => !isCopied(effect)) : [];
  return { copied: effects.filter(isCopied), others };
}

/** Undefined if there is nothing to copy, and nothing to say about a missing copy. */
export function copyNeedOf(input: GuardInput, comparison: Comparison): CopyNeed | undefined {
  const { copied, others } = effectsOf(input, comparison);
  const outOfReach = input.settings.undo === 'all' ? deletionOutOfReach(input)?.why : undefined;
  const effects = [...copied, ...others];
  if (!effects.length && !outOfReach) return undefined;

  const mayBeAsked = (effect: FileEffect): boolean =>
    !isDisposable(effect.real, input) &&
    !isInException(effect, input.active.exceptAll, input) &&
    !isDecided(effect.invocation, comparison);
  const asked = stopsLosses(input) ? effects.filter(mayBeAsked) : [];
  const [first, ...further] = asked.map(({ invocation }) => invocation);
  const exceptions = exceptionsForSpots(asked);
  const loss = 'deletes files of which no copy can be kept';
  return {
    ifLostForGood: first
      ? [{ guard: 'first', strength: 'ask', ...stopping(input, [first, ...further]), loss, exceptions }]
      : [],
    ifNotCopied: scarFindings(input, withoutCopies(comparison)),
    outOfReach,
    goesOn: effects.some(({ invocation }) => invocation.when === 'later'),
  };
}

/** Gathers files until they pass a bound. */
class Batch {
  private readonly byPath = new Map<string, ThreatenedFile>();
  private files = 0;
  private bytes = 0;
  /** Worded to follow "because". */
  overflow?: string;

  constructor(private readonly limits: UndoLimits) {}

  add(file: ThreatenedFile): void {
    if (this.overflow || this.byPath.has(file.path)) return;
    this.byPath.set(file.path, file);
    if (file.kind !== 'folder') this.files++;
    if (file.kind === 'file') this.bytes += file.size;
    const { call_files, call_mb, total_mb } = this.limits;
    const megabytes = Math.min(call_mb, total_mb);
    // Folders count apart, and generously.
    if (this.files > call_files || this.byPath.size > 4 * call_files)
      this.overflow = `they are more than ${count(call_files, 'file')}`;
    if (this.bytes > megabytes * MEGABYTE) this.overflow = `they are larger than ${megabytes} MB`;
  }

  get all(): ThreatenedFile[] {
    return [...this.byPath.values()];
  }

  problemIn(room: number): string | undefined {
    return (
      this.overflow ??
      (this.byPath.size && bytesFor(this.all) > room ? 'the disk or the store of copies is too full' : undefined)
    );
  }
}

/** If it all does not fit, the minor files are left out. */
export function copyFiles(input: GuardInput, { folder, room }: CopyOrder): CopyResult {
  const { undo, undo_limits: limits } = input.settings;
  const { copied, others } = effectsOf(input, compare(input));
  const threatened = new ThreatenedFiles([...copied, ...others], input);
  const [whole, major] = [new Batch(limits), new Batch(limits)];
  const neverCopied: ThreatenedFile[] = [];

  for (const effect of [...copied, ...others]) {
    const isCopied = copied.includes(effect);
    try {
      for (const file of threatened.of(effect)) {
        if (isCopied) whole.add(file);
        if (!file.isMinor && isCopied) major.add(file);
        if (!file.isMinor && !isCopied && file.fate !== 'replaced') neverCopied.push(file);
        if (isCopied ? major.overflow || (whole.overflow && file.scratch) : neverCopied.length >= MAX_SAMPLES) break;
      }
    } catch (error) {
      if (!(error instanceof TooManyFiles)) throw error;
      const file: ThreatenedFile = {
        ...input.disk.entry(effect.real),
        kind: 'other',
        fate: 'deleted',
        scratch: false,
        isMinor: false,
        effect,
      };
      if (!isCopied) neverCopied.push(file);
      for (const batch of isCopied ? [whole, major] : []) {
        batch.add(file);
        batch.overflow ??= 'they are too many to check, or cannot be read';
      }
    }
  }

  const chosen = [whole, major].find((batch) => !batch.problemIn(room));
  let why = major.problemIn(room);
  let made: Holdings | undefined;
  try {
    made = folder && chosen?.all.length ? writeCopy(folder, chosen.all) : undefined;
  } catch (error) {
    why = `they could not be copied (${(error as NodeJS.ErrnoException).code ?? 'an error'})`;
  }
  const missed = [...(why ? major.all : []), ...neverCopied];
  const samples = missed
    .slice(0, MAX_SAMPLES)
    .map((file) => ({ ...input.disk.entry(file.path), kind: file.kind, fate: file.fate, scratch: false }));
  why ??= neverCopied.length ? (undo === 'all' ? 'they were shredded' : 'only scratch is copied') : undefined;
  return {
    made,
    isWhole: chosen === whole && (!folder || !whole.all.length || made !== undefined),
    uncopied: why && samples.length ? { why, samples } : undefined,
  };
}
