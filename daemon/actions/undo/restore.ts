import { dirname } from 'node:path/posix';
import type { Origin, Step, Version } from '../../../proto/journal.js';
import { locations } from '../../common/locations.js';
import { upFrom } from '../../disk/paths.js';
import { mergeRefChanges, putRefsBack } from '../../journal/git/put-back.js';
import type { UndoPlan, Write } from '../../journal/undo/plan.js';
import { wantedFrom, type Wanted } from '../../journal/undo/wanted.js';
import { hasSameStamp, isKept } from '../../journal/version.js';
import type { Services } from '../services.js';
import { historyOf, type Chosen } from './choose.js';
import { answerOf, planFor, tryJob } from './jobs.js';
import type { Undone } from './report.js';

// Carrying out an undo. It is a step of the journal itself, which is on disk before any file is replaced.

const WRITING_MS = 3_600_000;
const MAX_SOUGHT_FOLDERS = 5;

/** How far an undo has come. The thread that writes the files counts in `done`. */
export interface Progress {
  done: Int32Array;
  total: number;
}

export function newProgress(): Progress {
  return { done: new Int32Array(new SharedArrayBuffer(4)), total: 0 };
}

export interface UndoOrder {
  chosen: Chosen;
  force: boolean;
  isDryRun: boolean;
  /** The origin of the undo's own step. */
  origin: Origin;
  progress: Progress;
}

/** A folder that a later step has removed comes back with its own mode, and not with the default. */
async function removedFolders(services: Services, missing: string[]): Promise<Wanted[]> {
  const tops = missing.filter((folder) => !missing.some((other) => folder.startsWith(`${other}/`)));
  const found = new Map<string, Wanted>();
  for (const top of tops.slice(0, MAX_SOUGHT_FOLDERS)) {
    for (const { path, before } of (await historyOf(services, top)).flatMap(({ files }) => files)) {
      if (before?.kind === 'folder' && missing.includes(path) && !found.has(path))
        found.set(path, { path, before: { ...before, notKept: undefined }, left: [undefined] });
    }
  }
  return [...found.values()];
}

async function wholePlan(services: Services, wanted: Wanted[], { chosen, force }: UndoOrder): Promise<UndoPlan> {
  const ts = chosen.steps.at(-1)?.ts ?? 0;
  const plan = await planFor(services, wanted, ts, force);
  const known = new Set(wanted.map(({ path }) => path));
  const folders = await removedFolders(
    services,
    plan.missingFolders.filter((path) => !known.has(path)),
  );
  return folders.length ? planFor(services, [...folders, ...wanted], ts, force) : plan;
}

/** Leaves out the writes that would replace something which is not in the store as it is now. */
function onlySaved(writes: Write[], saved: Map<string, Version>): Pick<UndoPlan, 'writes' | 'left'> {
  const left = new Map<string, UndoPlan['left'][number]>();
  for (const { path, replaces, unit = path } of writes) {
    const copy = saved.get(path);
    if (!replaces || (isKept(copy) && hasSameStamp(copy, replaces))) continue;
    left.set(unit, { path: unit, obstacle: { reason: isKept(copy) ? 'changed' : 'not-saved' } });
  }
  return { writes: writes.filter(({ path, unit = path }) => !left.has(unit)), left: [...left.values()] };
}

async function write(services: Services, plan: UndoPlan, order: UndoOrder): Promise<UndoPlan & { step?: Step }> {
  const { sidecar, settings } = services;
  const { origin, progress, chosen } = order;
  const { journal } = sidecar;
  const targets = plan.writes.map(({ path, isForced }) => ({
    path,
    fate: isForced ? ('discarded' as const) : ('written' as const),
  }));
  const folders = new Set(targets.map(({ path }) => dirname(path)));
  const near = new Set([...[...folders].flatMap(upFrom), ...targets.map(({ path }) => path)]);
  const roots = [...near].filter((path) => journal.isFollowed(path));
  progress.total = targets.length;
  const { id, versions } = await journal.begin({ origin, key: '', roots, named: [], targets }, settings, Infinity);
  let result: Pick<UndoPlan, 'writes' | 'left'>;
  let step: Step | undefined;
  try {
    const { writes, left } = onlySaved(plan.writes, versions);
    const saved = writes.flatMap(({ path, isForced }) => (isForced && versions.get(path)?.hash) || []);
    const input = { store: locations.journal, writes, saved, record: journal.recordOf(id), progress: progress.done };
    const failed = answerOf(await tryJob(services, 'putFiles', input, WRITING_MS));
    const names = new Set(failed.map(({ path }) => path));
    result = { writes: writes.filter(({ path, unit = path }) => !names.has(unit)), left: [...left, ...failed] };
  } finally {
    step = await journal.end(id, settings, { ran: true });
    if (step) journal.steps.change(step.id, { undoes: chosen.steps.map((each) => each.id) });
  }
  return { ...plan, writes: result.writes, left: [...plan.left, ...result.left], step };
}

async function restoreNow(services: Services, order: UndoOrder): Promise<Undone> {
  const { journal } = services.sidecar;
  const { chosen, isDryRun } = order;
  return journal.withoutSweeps(async () => {
    const wanted = wantedFrom(chosen.files);
    const planned = await wholePlan(services, wanted, order);
    const done =
      isDryRun || !planned.writes.length ? { ...planned, step: undefined } : await write(services, planned, order);
    const { writes, left, neverHad, made, step } = done;
    const written = new Set(writes.map(({ path }) => path));
    return {
      writes,
      left,
      neverHad,
      made,
      isDryRun,
      refs: await putRefsBack(mergeRefChanges(chosen.refs), journal.contents, isDryRun),
      partial: wanted.filter(({ path, isPartial }) => isPartial && written.has(path)).map(({ path }) => path),
      replacedIn: writes.some(({ replaces }) => replaces) ? step?.id : undefined,
    };
  });
}

let latest: Promise<unknown> = Promise.resolve();

/** Undos take turns, since two could write the same file. */
export function restore(services: Services, order: UndoOrder): Promise<Undone> {
  const next = (): Promise<Undone> => restoreNow(services, order);
  const mine = latest.then(next, next);
  latest = mine;
  return mine;
}
