import { dirname } from 'node:path/posix';
import { surelyRanBefore, type Invocation } from '../../engine/invocation.js';
import { isWithin, type Allowance, type Disk } from '../../engine/paths/disk.js';
import { expand, type Expansion } from '../../engine/paths/expand.js';
import { touchesOf } from '../../engine/paths/touches.js';
import { isFixed, isKnown } from '../../engine/unknown.js';
import type { Plan, Step, Write } from './plan.js';

// After a `cd` or a `mktemp` that fails, the same words name other files: `cd gone; rm -rf *`.

interface Setting {
  plan: Plan;
  disk: Disk;
  allowance: Allowance;
}

/** What one look at a folder costs, beside one name of a walk. */
const FOLDER_COST = 10;

const byStep = new WeakMap<Invocation, boolean>();

/** Whether an invocation's paths surely mean what they were read to mean. */
export function isAnchored(step: Step, setting: Setting): boolean {
  const isSure = byStep.get(step.invocation) ?? (hasItsTemporaries(step, setting) && hasItsFolder(step, setting));
  byStep.set(step.invocation, isSure);
  return isSure;
}

function hasItsTemporaries({ invocation: { args, cwd } }: Step, setting: Setting): boolean {
  if ([cwd, ...args].every((word) => !isTemporary(word))) return true;
  return setting.plan.writes.every((write) => !write.invocation.makes || succeeds(write, setting));
}

function isTemporary(word: string): boolean {
  return isFixed(word) && !isKnown(word);
}

/** Each `cd` starts from the one before, so all of them count. */
function hasItsFolder({ at, invocation }: Step, setting: Setting): boolean {
  if (invocation.args.every((word) => word.startsWith('/') || word.startsWith('-'))) return true;
  const earlier = setting.plan.invocations.slice(0, at + 1);
  const mayFailAt = earlier.findIndex(({ cwd, remote }, index) => {
    const hasMoved = cwd !== earlier[index - 1]?.cwd;
    return !remote && hasMoved && !isFolderBy(cwd, index, setting);
  });
  if (mayFailAt < 0) return true;
  const staysIn = earlier[mayFailAt - 1]?.cwd;
  const isLastMove = earlier.slice(mayFailAt).every(({ cwd }) => cwd === invocation.cwd);
  return staysIn !== undefined && isLastMove && removesNothingFrom(staysIn, invocation, setting);
}

/** Whether a failed `cd` would do no harm, since the names are not in the old folder either. */
function removesNothingFrom(cwd: string, invocation: Invocation, { plan, disk, allowance }: Setting): boolean {
  if (invocation.program !== 'rm' || plan.transfers.length) return false;
  const isRelative = (path: string): boolean => path.startsWith(`${cwd}/`);
  const paths = touchesOf({ ...invocation, cwd }).map(({ path }) => path);
  return paths.filter(isRelative).every((path) => expand(path, disk, allowance)?.found.length === 0);
}

function isFolderBy(folder: string, at: number, setting: Setting): boolean {
  const { plan, disk, allowance } = setting;
  allowance.left -= FOLDER_COST;
  const user = plan.invocations[at];
  if (!user || !isFixed(folder) || allowance.left < 0) return false;
  const real = disk.real(folder);
  const takenAt = lastTaken(real, at, plan);
  if (takenAt < 0 && disk.isFolder(real)) return true;
  return plan.writes.some((write) => {
    const makesIt = write.path === real || (write.folder === 'with parents' && isWithin(write.path, real));
    const isInTime = takenAt < write.at && write.at < at && surelyRanBefore(write.invocation, user);
    return write.folder && makesIt && isInTime && succeeds(write, setting);
  });
}

/** The last invocation before `at` that removes a folder or moves it away, or -1. */
function lastTaken(folder: string, at: number, { removals, transfers }: Plan): number {
  const holds = (path?: string): boolean => path !== undefined && isWithin(folder, path);
  const removing = removals.filter(({ expansion }) => expansion?.found.some(holds) || isExactly(expansion, holds));
  const moving = transfers.filter(({ by, source }) => by === 'move' && holds(source));
  return Math.max(-1, ...[...removing, ...moving].map((step) => step.at).filter((each) => each < at));
}

function isExactly(expansion: Expansion | undefined, test: (path: string) => boolean): boolean {
  return expansion !== undefined && !expansion.isGlob && test(expansion.base);
}

/** Whether the folder in which a write makes its new name is there, and can be written. */
function succeeds({ path, folder, at }: Write, setting: Setting): boolean {
  const { plan, disk } = setting;
  const top = plan.topmostMissing(path);
  if (top === undefined) return disk.isFolder(path);
  if (!disk.isFolder(dirname(top)) || !disk.isWritable(dirname(top))) return false;
  return top === path || folder === 'with parents' || isFolderBy(dirname(path), at, setting);
}
