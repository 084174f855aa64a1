import { lstat } from 'node:fs/promises';
import { relative } from 'node:path/posix';
import type { Change, RefChange, Version } from '../../../proto/journal.js';
import { commitsIn, heldBy, isAnyHeldBy, listedBy, refsBefore, type Blob } from './commits.js';
import { gitFoldersOf, type Refs } from './refs.js';

// Telling ordinary git work from a loss, and finding the uncommitted changes that a call has thrown away.

/** Up to this many files are looked up in a listing that is at hand, and more are put to git. */
const FEW_FILES = 20;

/** The blob ids of some versions, in their order. */
export type IdsOf = (versions: { path: string; version: Version }[], sample?: string) => Promise<string[][]>;

/** A working tree, and what one step did to its refs. */
export interface TreeInStep {
  top: string;
  refs: Refs;
  /** Absent if the repository is not followed, so that its earlier commits are not known. */
  changes?: RefChange[];
  idsOf: IdsOf;
}

type ChangedBlob = Blob & { change: Change };

async function blobsOf(
  { top, refs, idsOf }: TreeInStep,
  changes: Change[],
  side: 'before' | 'after',
): Promise<ChangedBlob[]> {
  const present = changes.flatMap((change) => (change[side] ? { change, version: change[side] } : []));
  const ids = await idsOf(
    present.map(({ change, version }) => ({ path: change.path, version })),
    refs.head,
  );
  return present.map(({ change }, at) => ({ change, name: relative(top, change.path), ids: ids[at] ?? [] }));
}

const changesIn = (blobs: Iterable<ChangedBlob>): Set<Change> => new Set([...blobs].map(({ change }) => change));

function commitsBefore({ refs, changes }: TreeInStep): string[] {
  return changes ? commitsIn(refsBefore(refs, changes)) : [];
}

/** The commits and stashes from before the step and from after it, with those that it made or moved early on. */
function allCommits(tree: TreeInStep): string[] {
  const [earlierHead, ...earlier] = commitsBefore(tree);
  const made = (tree.changes ?? []).flatMap((change) => (change.kind === 'branch' && change.after) || []);
  return [...(earlierHead ? [earlierHead] : []), ...made, ...commitsIn(tree.refs), ...earlier];
}

/**
 * The deleted or emptied files that ordinary git work accounts for, as in a switch, a stash or a committed `git rm`: a
 * commit or stash holds their old bytes, and they now match the commit that is checked out.
 */
export async function takenByGit(tree: TreeInStep, changes: Change[]): Promise<Set<Change>> {
  const { top, refs } = tree;
  const [before, after] = [await blobsOf(tree, changes, 'before'), await blobsOf(tree, changes, 'after')];
  const oldHead = tree.changes && refsBefore(refs, tree.changes).head;
  const [wasTracked, isTracked] = await Promise.all([listedBy(top, oldHead, before), listedBy(top, refs.head, before)]);
  const held = await heldBy(top, allCommits(tree), before);
  const matchesHead = changesIn(await heldBy(top, refs.head ? [refs.head] : [], after));

  const isSafe = (blob: ChangedBlob): boolean => {
    // A file that was too large to read counts as git's work if it was tracked, since git moves no file with
    // uncommitted changes.
    if (!blob.ids.length) return wasTracked.has(blob) && !blob.change.named;
    // An untracked file that the call deletes by name is not git's doing, whatever another branch holds.
    return held.has(blob) && (blob.change.named !== 'deleted' || wasTracked.has(blob) || hasNewStash(tree));
  };
  const isAsCheckedOut = (blob: ChangedBlob): boolean => !isTracked.has(blob) || matchesHead.has(blob.change);
  return changesIn(before.filter((blob) => isSafe(blob) && isAsCheckedOut(blob)));
}

function hasNewStash({ changes = [] }: TreeInStep): boolean {
  return changes.some((change) => change.kind === 'stash' && change.after);
}

/** The files of a removed worktree that its checked-out commit holds. */
export async function heldByCommit(
  tree: TreeInStep,
  worktree: string,
  commit: string,
  changes: Change[],
): Promise<Set<Change>> {
  const blobs = await blobsOf({ ...tree, top: worktree }, changes, 'before');
  return changesIn(await heldBy(tree.top, [commit], blobs));
}

/** When a commit was last made, by the time of a file that `git commit` always writes. */
async function lastCommittedAt(top: string): Promise<number> {
  const stats = await lstat(`${(await gitFoldersOf(top)).own}/COMMIT_EDITMSG`).catch(() => undefined);
  return stats?.ctimeMs ?? 0;
}

/**
 * The rewritten files whose uncommitted changes were thrown away: their old bytes were in no commit or stash, and they
 * now match one. A file that is edited and then committed also matches one, so a commit that was made after the write
 * does not count.
 */
export async function discardedAmong(tree: TreeInStep, changes: Change[], hasUsedGit: boolean): Promise<Set<Change>> {
  const { top, refs } = tree;
  const after = (await blobsOf(tree, changes, 'after')).filter(({ ids }) => ids.length);
  const head = refs.head ? [refs.head] : [];
  if (!hasUsedGit && (!refs.head || (after.length <= FEW_FILES && !(await isAnyHeldBy(top, refs.head, after)))))
    return new Set();

  const committedAt = await lastCommittedAt(top);
  const isNewer = ({ change }: ChangedBlob): boolean => (change.after?.ctime ?? 0) > committedAt;
  const isByName = ({ change }: ChangedBlob): boolean => change.named === 'discarded';
  const matching = await Promise.all([
    heldBy(top, commitsBefore(tree), after),
    heldBy(top, head, after.filter(isNewer)),
    // `git restore` takes a file from the index, and `git checkout v1 -- file` puts it there.
    heldBy(top, [':0'], after.filter(isNewer).filter(isByName)),
  ]);
  const before = await blobsOf(tree, [...changesIn(matching.flatMap((blobs) => [...blobs]))], 'before');
  const held = await heldBy(top, allCommits(tree), before);
  return changesIn(before.filter((blob) => !held.has(blob) && (blob.ids.length > 0 || isByName(blob))));
}

/**
 * The changes that came from a move to another commit: the file matched the old commit, and now matches the new one. A
 * call that began at `since` may also have changed a file itself and then committed that.
 */
export async function checkedOut(tree: TreeInStep, changes: Change[], since: number): Promise<Set<Change>> {
  const { top, refs } = tree;
  const move = tree.changes?.find(({ kind }) => kind === 'head');
  if (move?.kind !== 'head' || !refs.head) return new Set();
  const [before, after] = [await blobsOf(tree, changes, 'before'), await blobsOf(tree, changes, 'after')];
  const wasCommitted = await heldBy(top, allCommits(tree), before);
  const [wasTracked, isTracked] = [await listedBy(top, move.before, before), await listedBy(top, refs.head, before)];
  const matchesHead = changesIn(await heldBy(top, [refs.head], after));
  const committedAt = await lastCommittedAt(top);

  const isFromNewCommit = (blob: ChangedBlob): boolean => {
    if (blob.change.after) return matchesHead.has(blob.change) && blob.change.after.ctime > committedAt;
    return wasTracked.has(blob) && !isTracked.has(blob) && (committedAt < since || move.branch !== refs.branch);
  };
  return changesIn(before.filter((blob) => wasCommitted.has(blob) && isFromNewCommit(blob)));
}
