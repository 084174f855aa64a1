import { dirname } from 'node:path/posix';
import type { Change, RefChange, Step, StepChanges } from '../../../proto/journal.js';
import { locations } from '../../common/locations.js';
import { isWithin } from '../../disk/paths.js';
import type { Task, TaskInput, TaskOutput } from '../../guards/tasks.js';
import { GitFailure } from '../../journal/git/ask.js';
import { mergeRefChanges } from '../../journal/git/put-back.js';
import { isDeletion } from '../../journal/git/refs.js';
import { weighDeletions } from '../../journal/git/unshared.js';
import { RefWatch } from '../../journal/git/watch.js';
import { discardedAmong, heldByCommit, takenByGit, type IdsOf, type Tree } from '../../journal/git/work.js';
import { isLostRef, suspectsIn, type Suspects } from '../../journal/losses.js';
import { isKept } from '../../journal/version.js';
import { scarsInForce } from '../../state/in-force.js';
import { leaveNotice } from '../flow/notices.js';
import { noteInHistory } from '../history.js';
import type { Services } from '../services.js';
import { lossLine } from './loss-line.js';
import { amountOf } from './phrases.js';

// Finding the losses in a step, and telling the person.

const LOOKING_MS = 30_000;
/** For the repositories inside a project, such as submodules, whose refs the journal does not follow. */
const innerRepositories = new RefWatch();

/** A small job is done on the spot. */
async function run<T extends Task>(services: Services, task: T, input: TaskInput<T>): Promise<TaskOutput<T>> {
  const { sidecar, workers, settings, home } = services;
  const policy = { settings, active: scarsInForce(home), homes: [], chat: sidecar.chatNotes(home, '') };
  const output = await workers.run({ task, input, policy, characters: 0, deadline: Date.now() + LOOKING_MS });
  if (output === undefined) throw new GitFailure('a folder does not answer');
  return output;
}

async function treeAt(services: Services, top: string, refs: RefChange[]): Promise<Tree | undefined> {
  const idsOf: IdsOf = async (versions, sample) =>
    versions.length ? run(services, 'blobIds', { store: locations.journal, sample, versions }) : [];
  const followed = services.sidecar.journal.refs.refsOf(top);
  if (followed) return { top, idsOf, refs: followed, changes: refs.filter(({ repository }) => repository === top) };
  await innerRepositories.look(top, (paths) => run(services, 'versionsAt', paths));
  const inner = innerRepositories.refsOf(top);
  return inner && { top, idsOf, refs: inner };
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

/** It adds to `lost` and takes from it as it goes, so that a failure of git leaves a deletion a loss. */
async function askGit(
  services: Services,
  step: Step,
  suspects: Suspects,
  refs: RefChange[],
  lost: Set<Change>,
): Promise<void> {
  const hasUsedGit = refs.length > 0 || /\b(git|gh)\b/.test(step.label);
  const taken = hasUsedGit ? suspects.taken : [];
  const folders = [...new Set([...taken, ...suspects.rewritten].map(({ path }) => dirname(path)))];
  if (!folders.length) return;

  for (const change of await keptFromWorktrees(services, taken, refs)) lost.delete(change);
  const tops = new Map((await run(services, 'topsOf', folders)).map((top, at) => [folders[at], top]));
  for (const top of new Set(tops.values())) {
    const tree = top && (await treeAt(services, top, refs));
    if (!tree) continue;
    const isInTree = ({ path }: Change): boolean => tops.get(dirname(path)) === top && !path.includes('/.git/');
    const [gone, rewritten] = [taken.filter(isInTree), suspects.rewritten.filter(isInTree)];
    const isByGit = hasUsedGit || rewritten.some(({ named }) => named === 'discarded');
    if (gone.length) for (const change of await takenByGit(tree, gone)) lost.delete(change);
    if (rewritten.length) for (const change of await discardedAmong(tree, rewritten, isByGit)) lost.add(change);
  }
}

/** A `.git` that was copied brings its refs back with it. */
function ownRefsOf({ files, refs }: StepChanges): RefChange[] {
  const folders = new Set(files.map(({ path, database }) => database ?? path));
  return mergeRefChanges(refs).filter(({ repository }) => !folders.has(`${repository}/.git`));
}

async function withLosses(services: Services, step: Step, changes: StepChanges): Promise<StepChanges> {
  const { sidecar, settings } = services;
  const { files } = changes;
  const refs = settings.undo === 'all' ? ownRefsOf(changes) : [];
  const suspects = suspectsIn(files);
  const lost = new Set(suspects.taken);
  await askGit(services, step, suspects, refs, lost).catch((error: unknown) => {
    if (!(error instanceof GitFailure)) throw error;
  });
  const written = new Set(refs.some(isDeletion) ? files.filter(({ after }) => after).map(({ path }) => path) : []);
  await weighDeletions(refs, written, (pack) =>
    sidecar.quietly('keep the commits of a deleted ref', () => sidecar.journal.contents.add([pack])),
  );
  return { files: files.map((change) => (lost.has(change) ? { ...change, isLoss: true } : change)), refs };
}

/** Marks the losses in a call's step, before any of it can be evicted, and leaves their line for the person. */
export async function judgeStep(services: Services, step: Step): Promise<void> {
  const { journal } = services.sidecar;
  const found = journal.steps.changesOf(step.id);
  const changes = await journal.withoutSweeps(async () => {
    const judged = await withLosses(services, step, found);
    const isLoss = judged.files.some((change) => change.isLoss) || judged.refs.some(isLostRef);
    if (isLoss || found.refs.length) journal.steps.change(step.id, { isLoss }, judged);
    return judged;
  });
  const text = lossLine(step, changes, step.project);
  if (!text) return;
  leaveNotice(services, { host: step.host, chat: step.chat, text });
  const kept = changes.files.filter(({ isLoss, before }) => isLoss && isKept(before)).length;
  if (kept)
    noteInHistory(services, { surface: step.host }, 'copied', `${step.id}, ${amountOf(kept, 'file')}: ${step.label}`);
}
