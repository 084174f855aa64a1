import { dirname } from 'node:path/posix';
import { Disk } from '../../disk/disk.js';
import { isWithin, upFrom } from '../../disk/paths.js';
import type { FileEffect } from '../../engine/effects.js';
import type { NamedPath, OutOfReach, CallPlan } from '../../journal/plan.js';
import { projectAt } from '../../programs/git/project.js';
import { onlyReads } from '../../programs/table.js';
import { makingOf, type MakingNeed } from '../../scratch/new-paths.js';
import { isDisposable } from '../../scratch/ownership.js';
import { stopsLosses } from '../ask-first.js';
import { exceptionsForSpots, isInException } from '../exceptions.js';
import type { Finding, FirstFinding } from '../finding.js';
import { sitesOf } from '../file-matches.js';
import type { GuardInput } from '../input.js';
import { databaseLosses, deletionOutOfReach } from '../irreversible.js';
import { stopping } from '../pass-key.js';
import { compare, isDecided, scarFindings, withoutCopies, type Comparison } from '../scars.js';
import { labelOf } from './label.js';
import { rootsOf } from './roots.js';
import { sparedIn, isTaken, targetsOf, type JudgedTarget } from './targets.js';
import { fateOf, takingEffects } from './threatened.js';

/** What the journal has to know of a call that may write. */
export interface JournalRequest extends Pick<CallPlan, 'roots' | 'guarded' | 'named'>, Omit<MakingNeed, 'ownFolders'> {
  project: string;
  label: string;
  /** Absent if finding the targets takes a walk, which is put off until it is known that the call may run. */
  targets?: JudgedTarget[];
  /** The question that `ask_first` raises if the journal fails to keep a target that nothing else can bring back. */
  ifAskedIsLost?: FirstFinding;
  /** The scars' objections if the journal fails to keep a target that they spare only because it would be kept. */
  ifSparedIsLost: Finding[];
  /** The call may keep running after it has returned. */
  goesOn: boolean;
}

const MAX_NAMED = 1000;
const MAX_AT_ONCE = 50;

function mayWrite({ call, analysis: { deep } }: GuardInput): boolean {
  const isUnread = call.actions.some(({ kind }) => kind === 'code' || kind === 'unread') || deep.limit !== undefined;
  const isScheduled = call.actions.some(({ kind }) => kind === 'script' || kind === 'job');
  return isUnread || (!isScheduled && !deep.invocations.every(onlyReads));
}

/** The effects whose files are kept, or asked about if they are not. */
function effectsToList(input: GuardInput, comparison: Comparison): FileEffect[] {
  if (input.settings.undo === 'all' || stopsLosses(input)) return takingEffects(input);
  const spared = input.settings.undo === 'spared' ? sparedIn(input, comparison) : new Set();
  return spared.size ? takingEffects(input).filter(({ invocation }) => spared.has(invocation)) : [];
}

/** The paths that some effects act on as a whole. A path that is removed and then made again counts as removed. */
function namedIn(effects: FileEffect[], disk: Disk): NamedPath[] {
  const isWhole = ({ kind, rest, leaves, real }: FileEffect): boolean =>
    !rest.length && !leaves && kind !== 'mount' && (kind === 'remove' || !disk.isFolder(real));
  const named = effects.filter(isWhole).map((effect) => ({ path: effect.real, fate: fateOf(effect) }));
  const fates = new Map(
    named.sort((a, b) => Number(a.fate !== 'written') - Number(b.fate !== 'written')).map((each) => [each.path, each]),
  );
  return [...fates.values()].filter(({ path }) => !path.startsWith('/dev/')).slice(-MAX_NAMED);
}

function questionOn(effects: FileEffect[], input: GuardInput, comparison: Comparison): FirstFinding | undefined {
  if (!stopsLosses(input)) return undefined;
  const mayBeLost = (effect: FileEffect): boolean =>
    isTaken(fateOf(effect)) &&
    !isDisposable(effect.real, input) &&
    !isInException(effect, input.active.exceptAll, input);
  const databases = databaseLosses(input).map(({ invocation, file }) => ({ invocation, real: file, rest: [] }));
  const asked = [...effects.filter(mayBeLost), ...databases].filter(
    ({ invocation }) => !isDecided(invocation, comparison),
  );
  const [first, ...others] = asked.map(({ invocation }) => invocation);
  return (
    first && {
      guard: 'first',
      strength: 'ask',
      ...stopping(input, [first, ...others]),
      loss: 'files not kept',
      exceptions: exceptionsForSpots(asked),
    }
  );
}

export function journalRequestOf(input: GuardInput, comparison: Comparison): JournalRequest | undefined {
  const { call, analysis, active } = input;
  if (call.remote || !mayWrite(input)) return undefined;
  // A fresh `Disk`, since the analysis's own treats the links that the call would make as if they existed.
  const disk = new Disk();
  const effects = [...analysis.effects.all, ...(input.projectScripts()?.effects.all ?? [])];
  const named = namedIn(effects, disk);
  const made = named.filter(({ path, fate }) => fate === 'written' && !disk.exists(path));
  const topmost = ({ path }: NamedPath): string => upFrom(path).find((each) => disk.exists(dirname(each))) ?? path;
  const listed = effectsToList(input, comparison);
  const isOneFile = ({ real, rest, kind }: FileEffect): boolean =>
    kind !== 'discard' && !rest.length && !disk.isFolder(real);
  const { ownFolders, missing, ...making } = makingOf(input);
  const roots = rootsOf(input, disk);
  return {
    project: projectAt(input.locate()),
    label: labelOf(input, disk),
    roots: [...roots, ...ownFolders.filter((folder) => !roots.some((root) => isWithin(folder, root)))],
    guarded: active.scars
      .flatMap(({ match }) =>
        match.kind === 'path' ? sitesOf(match, [], input).filter(({ worktree }) => !worktree) : [],
      )
      .map(({ path }) => disk.real(path)),
    named: [...missing.map((path) => ({ path, fate: 'written' }) as const), ...named],
    missing: [...new Set([...made.map(topmost), ...missing])],
    ...making,
    targets: listed.length <= MAX_AT_ONCE && listed.every(isOneFile) ? targetsOf(input, listed, comparison) : undefined,
    ifAskedIsLost: questionOn(listed, input, comparison),
    ifSparedIsLost: scarFindings(input, withoutCopies(comparison)),
    goesOn: effects.some(({ invocation }) => invocation.when === 'later'),
  };
}

export function listTargets(input: GuardInput): JudgedTarget[] {
  const comparison = compare(input);
  return targetsOf(input, effectsToList(input, comparison), comparison);
}

export function outOfReachIn(input: GuardInput): OutOfReach | undefined {
  const where = input.settings.undo === 'all' ? deletionOutOfReach(input) : undefined;
  return where && { where, label: labelOf(input, input.disk) };
}
