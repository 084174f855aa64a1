import { Disk } from '../../disk/disk.js';
import { isWithin } from '../../disk/paths.js';
import type { FileEffect } from '../../engine/effects.js';
import type { Invocation } from '../../engine/invocation.js';
import { MEGABYTE } from '../../journal/store-writer.js';
import type { Fate, TargetFile } from '../../journal/plan.js';
import { versionOf } from '../../journal/version.js';
import { isSpared, sparingOf } from '../../scratch/sparing.js';
import { isInException } from '../exceptions.js';
import type { GuardInput } from '../input.js';
import { databaseLosses } from '../irreversible.js';
import { isDecided, type Comparison } from '../scars.js';
import { keptDatabaseOf } from './databases.js';
import { fateOf, ThreatenedFiles } from './threatened.js';

// The files that the journal is to keep for a call because its text names them.

/** A target, with what the guards will want to know if it is not kept. */
export interface JudgedTarget extends TargetFile {
  /** Nothing else can bring the file back, and no scar or exception has already decided about it. */
  mayBeAsked?: boolean;
  /** A scar lets the call run because it takes this for scratch. */
  isSpared?: boolean;
}

/** The invocations that run because scar takes their targets for scratch. */
export function sparedIn(input: GuardInput, { covered }: Comparison): Set<Invocation> {
  const byScars = covered.flatMap(({ shapes }) => shapes.filter((each) => each.isSpared).map(({ shape }) => shape));
  const unasked = input.settings.ask_first
    ? input.analysis.shapes.filter((shape) => isSpared(sparingOf(shape, input)))
    : [];
  return new Set([...byScars, ...unasked].map(({ invocation }) => invocation));
}

export const isTaken = (fate: Fate): boolean => fate === 'deleted' || fate === 'discarded';

export function targetsOf(input: GuardInput, effects: FileEffect[], comparison: Comparison): JudgedTarget[] {
  const { undo, undo_limits: limits } = input.settings;
  const disk = new Disk();
  const spared = sparedIn(input, comparison);
  const shredded = effects.filter(({ invocation }) => invocation.program === 'shred').map(({ real }) => real);
  const threatened = new ThreatenedFiles(effects, input);
  const files = new Map<string, JudgedTarget>();

  for (const effect of effects) {
    const { invocation, kind } = effect;
    const fate = fateOf(effect);
    const isWanted = undo === 'all' || (undo === 'spared' && spared.has(invocation));
    const mayBeAsked = (path: string): boolean =>
      isTaken(fate) &&
      !isDecided(invocation, comparison) &&
      !isInException({ real: path, rest: [] }, input.active.exceptAll, input);
    const leftOut = (path: string, size: number): TargetFile['leftOut'] => {
      if (shredded.some((each) => isWithin(path, each))) return 'shredded';
      if (!isWanted) return 'setting';
      // A log that is only added to is not worth a large copy at each line.
      return kind === 'append' && size > limits.file_mb * MEGABYTE ? 'too-large' : undefined;
    };
    for (const { path, size, kind: found, isMinor, isScratch } of threatened.of(effect)) {
      const earlier = files.get(path);
      const isUnlisted = found === 'unchecked';
      const stats = earlier && !isUnlisted && (isTaken(earlier.fate) || !isTaken(fate)) ? undefined : disk.stat(path);
      const version = stats && versionOf(stats);
      if (!version) continue;
      files.set(path, {
        path,
        fate,
        isMinor,
        isScratch,
        version,
        leftOut: isUnlisted ? 'too-many' : version.kind === 'folder' ? undefined : leftOut(path, size),
        mayBeAsked: !isMinor && mayBeAsked(path),
        isSpared: spared.has(invocation),
      });
    }
  }
  const asked = databaseLosses(input).filter(({ invocation }) => !isDecided(invocation, comparison));
  for (const path of databasesOf(input)) {
    const stats = disk.stat(path);
    const target = files.get(path) ?? { path, fate: 'written', version: stats && versionOf(stats) };
    files.set(path, { ...target, mayBeAsked: target.mayBeAsked || asked.some(({ file }) => file === path) });
  }
  return [...files.values()];
}

/** The SQLite files that a call opens for something destructive. */
function databasesOf(input: GuardInput): string[] {
  const shapes = [...input.analysis.shapes, ...(input.projectScripts()?.shapes ?? [])];
  return shapes.flatMap(({ invocation }) => keptDatabaseOf(invocation, input) ?? []);
}
