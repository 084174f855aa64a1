import type { Family } from '../../proto/family.js';
import type { Version } from '../../proto/journal.js';
import { Disk, type Entry } from '../disk/disk.js';
import { statOf } from '../disk/look.js';
import type { Call } from '../engine/call.js';
import { faultInExamples } from '../engine/shapes/examples.js';
import { blobIds } from '../journal/git/blob-ids.js';
import { diffFiles } from '../journal/undo/diff.js';
import { readOldCopy } from '../journal/undo/old-copies.js';
import { planUndo } from '../journal/undo/plan.js';
import { putFiles } from '../journal/undo/put.js';
import { versionOf } from '../journal/version.js';
import { locationOf, type Location } from '../programs/git/project.js';
import { Repository } from '../programs/git/repository.js';
import type { WatchedRules } from '../state/open-calls.js';
import type { RulesFile } from '../state/rules-files.js';
import { printedPaths } from '../scratch/new-paths.js';
import { finish } from './finish.js';
import { hiddenAmong, hiddenValues, valueInLines, type HiddenValues } from './hidden/values.js';
import { scarsInForce } from './in-force.js';
import { guardInputFor, type GuardInput, type HostRules, type Policy } from './input.js';
import { listTargets } from './journal/request.js';
import { rootOfChat } from './journal/roots.js';
import type { JudgedTarget } from './journal/targets.js';
import { study } from './lesson.js';
import { protectionsOf, type ChangedFile, type Protection } from './protected-files.js';
import { runGuards } from './report.js';
import { planAddition, type Addition, type AdditionPlan } from './rules-files/add.js';
import { rulesAfterCall, type RulesChange } from './rules-files/after-call.js';
import { misplacedRules, type MisplacedRules } from './rules-files/misplaced.js';

function inputFor(call: Call, policy: Policy, hosts: HostRules[]): GuardInput {
  const input = guardInputFor(call, policy, hosts);
  return { ...input, ...scarsInForce(input) };
}

/**
 * All the work that reads a call's text, or a path that it names. It may run on a worker thread, so what goes in and
 * comes out is plain data. A task that is given a policy writes nothing, so it can be dropped and started again.
 */
export const TASKS = {
  report: (given: { call: Call; explain: boolean }, policy: Policy, hosts: HostRules[]): ReturnType<typeof runGuards> =>
    runGuards(inputFor(given.call, policy, hosts), given),
  finish,
  printedPaths,
  targets: (call: Call, policy: Policy, hosts: HostRules[]): JudgedTarget[] =>
    listTargets(inputFor(call, policy, hosts)),
  chatRoots: ({ folder, userHome }: { folder: string; userHome: string }, { homes }: Policy): string[] =>
    [rootOfChat(folder, { userHome, hostHomes: homes.map(({ home }) => home) }, new Disk()) ?? []].flat(),
  protections: (
    given: { call: Call; files: ChangedFile[] },
    policy: Policy,
    hosts: HostRules[],
  ): (Protection | undefined)[] => protectionsOf(given.files, inputFor(given.call, policy, hosts)),
  hidden: (call: Call, policy: Policy, hosts: HostRules[]): { files?: HiddenValues[] } => ({
    files: hiddenValues(inputFor(call, policy, hosts)),
  }),
  hiddenAmong: (given: { call: Call; paths: string[] }, policy: Policy, hosts: HostRules[]): string[] =>
    hiddenAmong(given.paths, inputFor(given.call, policy, hosts)),
  valueInLines,
  blobIds,
  topsOf: (folders: string[]): (string | undefined)[] => {
    const disk = new Disk();
    return folders.map((folder) => Repository.around(folder, disk)?.top);
  },
  versionsAt: (paths: string[]): (Version | undefined)[] =>
    paths.map(statOf).map((stats) => (stats ? versionOf(stats) : undefined)),
  planUndo,
  diffFiles,
  putFiles,
  /** This task cannot be dropped half-way, so its job has no policy, and is never started on the main thread. */
  readOldCopy,
  locate: (given: { folders: string[]; userHome: string }): Location[] =>
    given.folders.map((folder) => locationOf(folder, given.userHome, new Disk())),
  missingPaths: (paths: string[]): string[] => paths.filter((path) => !new Disk().exists(path)),
  inspectPath: (path: string): Entry => new Disk().entry(new Disk().real(path, false)),
  study: (given: { call: Call; typed: boolean }, policy: Policy, hosts: HostRules[]): ReturnType<typeof study> => {
    const input = guardInputFor(given.call, policy, hosts);
    // What is kept of the call must hold no hidden value, and this thread may not have seen them yet.
    hiddenValues({ ...input, ...scarsInForce(input) });
    return study(input, given);
  },
  rulesFiles: (call: Call, policy: Policy, hosts: HostRules[]): { files: RulesFile[]; misplaced: MisplacedRules[] } => {
    const input = inputFor(call, policy, hosts);
    return { files: input.filesInForce, misplaced: misplacedRules(input) };
  },
  rulesAfterCall: (given: { call: Call; watched: WatchedRules[] }, policy: Policy, hosts: HostRules[]): RulesChange[] =>
    rulesAfterCall(given.watched, guardInputFor(given.call, policy, hosts)),
  planRules: (given: { call: Call; addition: Addition }, policy: Policy, hosts: HostRules[]): AdditionPlan =>
    planAddition(given.addition, guardInputFor(given.call, policy, hosts)),
  checkExamples: (families: Family[]): { fault?: string } => ({ fault: faultInExamples(families) }),
};

export type Task = keyof typeof TASKS;
export type TaskInput<T extends Task> = Parameters<(typeof TASKS)[T]>[0];
export type TaskOutput<T extends Task> = ReturnType<(typeof TASKS)[T]>;

export interface Job<T extends Task> {
  task: T;
  input: TaskInput<T>;
  policy?: Policy;
  /** How much text it has to read. */
  characters: number;
  /** When to give up, on the clock of `Date.now()`. */
  deadline: number;
}

export interface Workers {
  /** Undefined if there was no answer by the deadline. */
  run<T extends Task>(job: Job<T>): Promise<TaskOutput<T> | undefined>;
}
