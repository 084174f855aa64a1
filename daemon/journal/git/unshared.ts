import { lstat, readFile } from 'node:fs/promises';
import type { RefChange } from '../../../proto/refs.js';
import { nameOfBytes, onDisk } from '../../disk/names.js';
import { git, gitBytes, objectsNamed, unlessGitFails } from './ask.js';
import { blobIdsOf } from './blob-ids.js';
import { commitsIn, heldBy, type Blob } from './commits.js';
import { isDeletion, readRefs, type Refs } from './refs.js';

// The work that only a deleted branch, tag, stash or worktree held.

/**
 * The refs that may hold a deleted branch's commits too. Stashes do not count, since nobody would look for a branch
 * there.
 */
const ELSEWHERE = ['--not', '--exclude=refs/stash', '--all'];
const MAX_COMPARED_BYTES = 25_000_000;

async function unsharedCommits(top: string, tip: string): Promise<number> {
  const [amount] = await git(top, ['rev-list', '--count', tip, ...ELSEWHERE, '--']);
  return Number(amount);
}

/** The files that the commit at the end of `commits` adds or changes. */
async function blobsChangedBy(top: string, commits: string[]): Promise<Blob[]> {
  const options = ['-r', '-z', '--root', '--no-commit-id', '--no-renames', '--ignore-submodules', '--diff-filter=d'];
  const fields = (await gitBytes(top, ['diff-tree', ...options, ...commits, '--'])).toString('latin1').split('\0');
  const blobs: Blob[] = [];
  for (let at = 0; at + 1 < fields.length; at += 2) {
    const [, , , id = ''] = (fields[at] ?? '').split(' ');
    blobs.push({ name: nameOfBytes(Buffer.from(fields[at + 1] ?? '', 'latin1')), ids: [id] });
  }
  return blobs;
}

async function idsOnDisk(path: string, refs: Refs): Promise<string[]> {
  const stats = await lstat(onDisk(path)).catch(() => undefined);
  const isRead = stats?.isFile() && stats.size <= MAX_COMPARED_BYTES;
  const bytes = isRead ? await readFile(onDisk(path)).catch(() => undefined) : undefined;
  return bytes ? blobIdsOf(bytes, refs.head) : [];
}

/**
 * How many of a stash's files are neither on disk nor in a commit or another stash. `git stash pop` may merge a file, so
 * one that the same call has written counts as taken from the stash, unless it now matches a commit.
 */
async function unsharedFiles(top: string, stash: string, refs: Refs, written: Set<string>): Promise<number> {
  const [untracked] = await objectsNamed(top, [`${stash}^3`]);
  const stashed = [
    ...(await blobsChangedBy(top, [`${stash}^1`, stash])),
    ...(untracked ? await blobsChangedBy(top, [untracked]) : []),
  ];
  const held = await heldBy(top, commitsIn(refs), stashed);
  const merged: Blob[] = [];
  let unshared = 0;
  for (const { name, ids } of stashed.filter((blob) => !held.has(blob))) {
    const path = `${top}/${name}`;
    const now = await idsOnDisk(path, refs);
    if (now.some((id) => ids.includes(id))) continue;
    if (written.has(path)) merged.push({ name, ids: now });
    else unshared++;
  }
  return unshared + (await heldBy(top, refs.head ? [refs.head] : [], merged)).size;
}

/** The objects that only this commit leads to. */
async function packOf(top: string, commit: string): Promise<Buffer> {
  const objects = await gitBytes(top, ['rev-list', '--objects', commit, ...ELSEWHERE, '--']);
  return gitBytes(top, ['pack-objects', '--stdout', '--quiet', '--window=0'], objects);
}

export async function unpack(top: string, pack: Buffer): Promise<void> {
  await gitBytes(top, ['unpack-objects', '-q'], pack);
}

/** Stores a pack of git objects. Returns its hash, or undefined if there is no room. */
export type KeepPack = (pack: Buffer) => string | undefined;

async function weigh(change: RefChange, written: Set<string>, keep: KeepPack): Promise<void> {
  if (change.kind === 'history' || !change.before) return;
  const { repository: top, before } = change;
  if (!(await objectsNamed(top, [before]))[0]) {
    change.pruned = true;
    return;
  }
  const unshared =
    change.kind === 'stash'
      ? await unsharedFiles(top, before, await readRefs(top), written)
      : await unsharedCommits(top, before);
  if (!unshared) return;
  change.unshared = unshared;
  // The commits are copied into the store, since git may at any time throw away what no ref leads to.
  change.pack = keep(await packOf(top, before));
}

/** Notes in each deletion how much work it alone held. `written` are the files that the same call wrote. */
export async function weighDeletions(changes: RefChange[], written: Set<string>, keep: KeepPack): Promise<void> {
  for (const change of changes.filter(isDeletion)) await unlessGitFails(weigh(change, written, keep));
}
