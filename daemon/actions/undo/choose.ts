import { existsSync } from 'node:fs';
import { setImmediate as yieldTurn } from 'node:timers/promises';
import type { Change, RefChange, Step, StepChanges } from '../../../proto/journal.js';
import { isWithin } from '../../disk/paths.js';
import type { Caller } from '../../engine/caller.js';
import { putRefsBack } from '../../journal/git/put-back.js';
import { isDeletion } from '../../journal/git/refs.js';
import { isLostRef, wasPersons } from '../../journal/losses.js';
import { changesAt, wantedFrom } from '../../journal/undo/wanted.js';
import { isKept, isSame } from '../../journal/version.js';
import { projectAt } from '../../programs/git/project.js';
import { lookAtDisk, whereTyped } from '../projects.js';
import { quietly, type Services } from '../services.js';
import { planFor } from './jobs.js';

// Which steps `last`, `turn` and a path stand for.

/** Changes that are to be shown or taken back, with the steps that they come from. */
export interface Chosen extends StepChanges {
  /** Oldest first. */
  steps: Step[];
}

/** Newest first. A home that has gone has been taken into another, and a change between calls has none. */
export function stepsOfHome({ sidecar, home }: Services): Step[] {
  const all = sidecar.journal.steps.all().reverse();
  const others = [...new Set(all.map((step) => step.home))].filter((each) => each !== home.path && existsSync(each));
  return all.filter((step) => !others.includes(step.home));
}

/** Newest first. A call that has entered this project counts too, and so does any call of the chat that is typed in. */
export async function stepsHere(services: Services, caller: Caller): Promise<Step[]> {
  const { project, isHere } = await whereTyped(services, caller);
  const liesHere = (path: string): boolean => isWithin(path, project) && !isWithin(caller.userHome, project);
  return stepsOfHome(services).filter(
    (step) => isHere(step.project) || step.paths.some(liesHere) || step.chat === caller.chat,
  );
}

export function chosenFrom({ sidecar }: Services, steps: Step[]): Chosen {
  const inOrder = steps.toSorted((a, b) => a.order - b.order);
  const all = inOrder.map(({ id }) => sidecar.journal.steps.changesOf(id));
  return { steps: inOrder, files: all.flatMap(({ files }) => files), refs: all.flatMap(({ refs }) => refs) };
}

/** One kind of damage that `last` looks for. */
interface Damage {
  inStep(step: Step): boolean;
  inFile(change: Change): boolean;
  inRef(change: RefChange): boolean;
}

/**
 * Whether a step's damage is still to be undone. A file that was never kept counts until an undo has reported it, or
 * `last` would skip the step and undo another.
 */
async function isNotYetBack(services: Services, step: Step, damage: Damage): Promise<boolean> {
  const { steps, contents } = services.sidecar.journal;
  const all = steps.changesOf(step.id);
  const hurt = all.files.filter((change) => damage.inFile(change) && change.before?.notKept?.reason !== 'setting');
  const units = new Set(hurt.map(({ database }) => database));
  const files = [
    ...hurt.filter(({ database }) => !database),
    ...all.files.filter((each) => each.database && units.has(each.database)),
  ];
  if (files.length) {
    const { writes, left, neverHad } = await planFor(services, wantedFrom(files), step.ts);
    if (writes.length || left.length || neverHad.length) return true;
  }
  const refs = all.refs.filter(damage.inRef);
  if (refs.some(({ kind }) => kind === 'history')) return true;
  return (await putRefsBack(refs, contents, true)).some(({ state }) => state !== 'in-place');
}

/** The person speaks in a folder's project. The prompt does not wait for this. */
export function noteTurn(services: Services, caller: Caller, folder: string): void {
  const { journal } = services.sidecar;
  const note = async (): Promise<void> => {
    const latest = journal.steps.all().at(-1);
    if (!latest) return;
    const [location] = await lookAtDisk(services, caller, 'locate', { folders: [folder], userHome: caller.userHome });
    if (location) journal.turns.start(projectAt(location), latest.order);
  };
  if (!caller.remote) void quietly(services, note());
}

/** Whether a call is from the latest two turns of its project. */
function inLatestTurns({ sidecar }: Services, calls: Step[]): (step: Step) => boolean {
  const turnOf = ({ chat, turn }: Step): string => `${chat} ${turn}`;
  const latest = [...new Set(calls.map(turnOf))].slice(0, 2);
  return (step) =>
    latest.includes(turnOf(step)) && step.order > sidecar.journal.turns.orderBeforeLatestTwo(step.project);
}

/** `steps` are one project's, newest first. */
export async function lastAmong(services: Services, steps: Step[]): Promise<Step | undefined> {
  const calls = steps.filter(({ kind }) => kind === 'call');
  const isRecent = inLatestTurns(services, calls);
  const wasLost = { inFile: ({ isLoss }: Change) => isLoss === true, inRef: isLostRef };
  const worstFirst: Damage[] = [
    // An undo has a loss only if it was forced.
    {
      ...wasLost,
      inStep: (step) => step.kind === 'undo' && step.isLoss === true && step.order > (calls[0]?.order ?? -Infinity),
    },
    { ...wasLost, inStep: (step) => step.kind === 'call' && step.isLoss === true && isRecent(step) },
    {
      inStep: ({ kind, changed, removed, isLoss }) => kind === 'call' && (changed + removed > 0 || isLoss === true),
      inFile: (change) => wasPersons(change) || (change.database !== undefined && !change.isScratch),
      inRef: isLostRef,
    },
    {
      inStep: ({ kind }) => kind === 'call',
      inFile: ({ before, after }) => isKept(before) && !after,
      inRef: isDeletion,
    },
  ];
  for (const damage of worstFirst) {
    for (const step of steps.filter((each) => !each.isRestored && damage.inStep(each))) {
      if (await isNotYetBack(services, step, damage)) return step;
      await yieldTurn();
    }
  }
  return undefined;
}

/** The calls of the latest turn that changed anything in a project. */
export function latestTurnAmong(services: Services, steps: Step[]): Step[] {
  const latest = steps.find(({ kind }) => kind === 'call');
  if (!latest?.turn) return latest ? [latest] : [];
  return stepsOfHome(services).filter(
    ({ kind, chat, turn }) => kind === 'call' && chat === latest.chat && turn === latest.turn,
  );
}

type PathHistory = { step: Step; files: Change[] }[];

/** Each step that has changed something at or under a path, with those changes. Newest first. */
export async function historyOf(services: Services, path: string): Promise<PathHistory> {
  const found = [];
  for (const step of stepsOfHome(services)) {
    const files = changesAt(services.sidecar.journal.steps.changesOf(step.id).files, [path]);
    if (files.length)
      found.push({ step, files, order: files.reduce((most, { order }) => Math.max(most, order), -Infinity) });
    await yieldTurn();
  }
  return found.sort((a, b) => b.order - a.order);
}

/** If an undo was the last to change a file, this leaves out the file's changes since the oldest one that it took back. */
function withoutUndone(history: PathHistory): PathHistory {
  const undoneSteps = new Map<string, string[]>();
  const firstWanted = new Map<string, number>();
  for (const [at, { step, files }] of history.entries()) {
    for (const { path, database: file = path, isLoss } of files) {
      if (!undoneSteps.has(file)) undoneSteps.set(file, isLoss ? [] : (step.undoes ?? []));
      if (undoneSteps.get(file)?.includes(step.id)) firstWanted.set(file, at);
    }
  }
  return history.map(({ step, files }, at) => ({
    step,
    files: files.filter(({ path, database = path }) => at >= (firstWanted.get(database) ?? 0)),
  }));
}

/** The latest earlier version of a file or folder. What an undo has already put back is passed over, so asking again goes further back. */
export async function latestVersionOf(services: Services, path: string): Promise<Chosen | undefined> {
  const history = withoutUndone(await historyOf(services, path)).filter(({ step, files }) => {
    const hasEarlier = files.some(({ before, after, database }) => before && (database || !isSame(before, after)));
    return hasEarlier && (step.kind !== 'undo' || files.some(({ isLoss }) => isLoss));
  });
  const chosen = history.map(({ step, files }) => ({ steps: [step], files, refs: [] }));
  for (const each of chosen) {
    const { writes, left, neverHad } = await planFor(services, wantedFrom(each.files), each.steps[0]?.ts ?? 0);
    if (writes.length || left.length || neverHad.length) return each;
  }
  return chosen[0];
}
