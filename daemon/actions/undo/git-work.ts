import { dirname } from 'node:path/posix';
import type { Change, RefChange, Step } from '../../../proto/journal.js';
import { locations } from '../../common/locations.js';
import { isWithin } from '../../disk/paths.js';
import type { Task, TaskInput, TaskOutput } from '../../guards/tasks.js';
import { GitFailure, unlessGitFails } from '../../journal/git/ask.js';
import { RefWatch } from '../../journal/git/watch.js';
import {
  checkedOut,
  discardedAmong,
  heldByCommit,
  takenByGit,
  type IdsOf,
  type TreeInStep,
} from '../../journal/git/work.js';
import type { PossibleLosses } from '../../journal/losses.js';
import { hasSameContent } from '../../journal/version.js';
import type { Services } from '../services.js';
import { tryJob } from './jobs.js';

// Asks git which of a step's changes are ordinary git work, in each repository that they lie in.

const LOOKING_MS = 30_000;
const MAX_EARLIER_EDITS = 30;
/** For the repositories inside a project, such as submodules, whose refs the journal does not follow. */
const innerRepositories = new RefWatch();

async function run<T extends Task>(services: Services, task: T, input: TaskInput<T>): Promise<TaskOutput<T>> {
  const output = await tryJob(services, task, input, LOOKING_MS);
  if (output === undefined) throw new GitFailure('a folder does not answer');
  return output;
}

async function treeAt(services: Services, top: string, refs: RefChange[]): Promise<TreeInStep | undefined> {
  const idsOf: IdsOf = async (versions, sample) =>
    versions.length ? run(services, 'blobIds', { store: locations.journal, sample, versions }) : [];
  const followed = services.sidecar.journal.refs.refsOf(top);
  if (followed) return { top, idsOf, refs: followed, changes: refs.filter(({ repository }) => repository === top) };
  await innerRepositories.look(top, (paths) => run(services, 'versionsAt', paths));
  const inner = innerRepositories.refsOf(top);
  return inner && { top, idsOf, refs: inner };
}

/** The working trees that some changes lie in. */
async function* treesOf(
  services: Services,
  changes: Change[],
  refs: RefChange[],
): AsyncGenerator<{ tree: TreeInStep; isInTree(change: Change): boolean }> {
  const folders = [...new Set(changes.map(({ path }) => dirname(path)))];
  const found = folders.length ? await run(services, 'topsOf', folders) : [];
  const tops = new Map(found.map((top, at) => [folders[at], top]));
  for (const top of new Set(found)) {
    const tree = top && (await treeAt(services, top, refs));
    if (tree) yield { tree, isInTree: ({ path }) => tops.get(dirname(path)) === top && !path.includes('/.git/') };
  }
}

/** A file that git holds, and the `.git` that names the repository, are no loss when their worktree is removed. */
async function keptFromWorktrees(services: Services, taken: Change[], refs: RefChange[]): Promise<Change[]> {
  const kept: Change[] = [];
  for (const change of refs) {
    const tree = change.kind === 'worktree' ? await treeAt(services, change.repository, refs) : undefined;
    if (change.kind !== 'worktree' || !change.before || !tree) continue;
    const inside = taken.filter(({ path }) => isWithin(path, change.path));
    const held = await heldByCommit(tree, change.path, change.before, inside);
    kept.push(...inside.filter((each) => held.has(each) || each.path === `${change.path}/.git`));
  }
  return kept;
}

/** An edit that removes what the same turn put in, such as a line for debugging, discards nothing of the person's. */
function takesBackOwnEdits({ sidecar }: Services, step: Step, { path, before, after, named }: Change): boolean {
  if (named !== 'written') return false;
  const { steps } = sidecar.journal;
  const isEarlierInTurn = ({ chat, turn, order }: Step): boolean =>
    chat === step.chat && turn === step.turn && order < step.order;
  let version = before;
  for (const { id } of steps.all().filter(isEarlierInTurn).slice(-MAX_EARLIER_EDITS).reverse()) {
    const edit = steps.changesOf(id).files.find((each) => each.path === path);
    if (!edit) continue;
    if (edit.isShared || !hasSameContent(edit.after, version)) return false;
    if (hasSameContent(edit.before, after)) return true;
    version = edit.before;
  }
  return false;
}

/** Corrects `lost` in place as git answers, so that if git fails, a deletion still counts as a loss. */
export async function askGit(
  services: Services,
  step: Step,
  suspects: PossibleLosses,
  refs: RefChange[],
  lost: Set<Change>,
): Promise<void> {
  const hasUsedGit = refs.length > 0 || /\b(git|gh)\b/.test(step.label);
  const taken = hasUsedGit ? suspects.taken : [];
  for (const change of await keptFromWorktrees(services, taken, refs)) lost.delete(change);
  for await (const { tree, isInTree } of treesOf(services, [...taken, ...suspects.rewritten], refs)) {
    const [gone, rewritten] = [taken.filter(isInTree), suspects.rewritten.filter(isInTree)];
    const isByGit = hasUsedGit || rewritten.some(({ named }) => named === 'discarded');
    if (gone.length) for (const change of await takenByGit(tree, gone)) lost.delete(change);
    for (const change of rewritten.length ? await discardedAmong(tree, rewritten, isByGit) : []) {
      if (isByGit || !takesBackOwnEdits(services, step, change)) lost.add(change);
    }
  }
}

/** The changes that git made in moving to another commit, during a call that began at a Unix time in milliseconds. */
export async function checkedOutIn(
  services: Services,
  changes: Change[],
  refs: RefChange[],
  since: number,
): Promise<Set<Change>> {
  const found = new Set<Change>();
  const ask = async (): Promise<void> => {
    for await (const { tree, isInTree } of treesOf(services, changes, refs)) {
      for (const change of await checkedOut(tree, changes.filter(isInTree), since)) found.add(change);
    }
  };
  if (refs.some(({ kind }) => kind === 'head')) await unlessGitFails(ask());
  return found;
}
