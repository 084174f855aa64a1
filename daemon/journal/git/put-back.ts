import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import type { RefChange } from '../../../proto/refs.js';
import { causeOf } from '../../common/files.js';
import type { Contents } from '../contents.js';
import { git, gitBytes, objectsNamed } from './ask.js';
import { gitFoldersOf, isDeletion, readRefs, type Refs } from './refs.js';
import { unpack } from './unshared.js';

// Putting back what a call deleted from a repository. Nothing that exists there is moved or removed.

export type RefOutcome = { change: RefChange } & (
  | { state: 'put-back' | 'in-place' }
  /** The ref exists, and points elsewhere. */
  | { state: 'moved' }
  /** Git has since thrown its commits away. */
  | { state: 'pruned' }
  | { state: 'failed'; cause: string }
);

type RemovedWorktree = Extract<RefChange, { kind: 'worktree' }>;

const REASON = 'scar undo';

function stateOf(change: Exclude<RefChange, { kind: 'history' }>, refs: Refs): 'in-place' | 'moved' | 'gone' {
  if (change.kind === 'worktree') return refs.worktrees.has(change.name) ? 'in-place' : 'gone';
  if (change.kind === 'stash') return refs.stashes.includes(change.before ?? '') ? 'in-place' : 'gone';
  if (change.kind === 'head')
    return refs.head === change.before && refs.branch === change.branch ? 'in-place' : 'moved';
  const now = (change.kind === 'branch' ? refs.branches : refs.tags).get(change.name);
  if (now === undefined) return 'gone';
  return now === change.before ? 'in-place' : 'moved';
}

async function subjectOf(top: string, commit: string): Promise<string> {
  const text = (await gitBytes(top, ['cat-file', 'commit', commit])).toString();
  return text.slice(text.indexOf('\n\n') + 2).split('\n')[0] || REASON;
}

/**
 * Links a removed worktree to its repository again, once its files are back. What was staged in it comes back as not
 * staged.
 */
async function linkWorktree({ repository, name, path, branch, before }: RemovedWorktree, refs: Refs): Promise<void> {
  const folder = `${(await gitFoldersOf(repository)).common}/worktrees/${name}`;
  // Without its branch, or beside another checkout of it, the worktree would show changes that nobody made.
  const isTaken = [refs, ...refs.worktrees.values()].some((each) => each.branch === branch);
  const isOnBranch = branch !== undefined && refs.branches.get(branch) === before && !isTaken;
  if (!existsSync(path)) throw new Error('its folder is not there');
  if (!existsSync(`${path}/.git`)) await writeFile(`${path}/.git`, `gitdir: ${folder}\n`, { flag: 'wx' });
  if ((await gitFoldersOf(path)).own !== folder) throw new Error('its folder is now another repository');

  await mkdir(folder, { recursive: true });
  try {
    await writeFile(`${folder}/commondir`, '../..\n');
    await writeFile(`${folder}/HEAD`, isOnBranch ? `ref: refs/heads/${branch}\n` : `${before}\n`);
    await git(path, ['read-tree', '--no-recurse-submodules', 'HEAD']);
    await writeFile(`${folder}/gitdir`, `${path}/.git\n`);
  } catch (error) {
    await rm(folder, { recursive: true, force: true });
    throw error;
  }
}

async function putBack(change: RefChange, refs: Refs): Promise<void> {
  if (change.kind === 'head' || change.kind === 'history') return;
  const { repository, before = '' } = change;
  if (change.kind === 'worktree') return linkWorktree(change, refs);
  if (change.kind === 'stash') {
    await git(repository, [
      'update-ref',
      '--create-reflog',
      '-m',
      await subjectOf(repository, before),
      'refs/stash',
      before,
    ]);
    return;
  }
  const ref = `refs/${change.kind === 'branch' ? 'heads' : 'tags'}/${change.name}`;
  // The empty old value makes git refuse if the name has been taken meanwhile.
  await git(repository, ['update-ref', '-m', REASON, ref, before, '']);
}

async function outcomeOf(change: RefChange, refs: Refs, contents: Contents, isDryRun: boolean): Promise<RefOutcome[]> {
  if (change.kind === 'history' || change.before === undefined) return [];
  const state = stateOf(change, refs);
  if (state !== 'gone') return [{ change, state }];
  // The ref only moved in this step, and something else has deleted it since.
  if (!isDeletion(change)) return [{ change, state: 'moved' }];
  const { repository, before, pack } = change;
  const hasPack = pack !== undefined && existsSync(contents.pathOf(pack));
  if (!hasPack && !(await objectsNamed(repository, [before]))[0]) return [{ change, state: 'pruned' }];
  if (isDryRun) return [{ change, state: 'put-back' }];
  if (hasPack) await unpack(repository, Buffer.concat([...contents.read(pack)]));
  // This fails if git has thrown away something that the commits need, and a ref to them would break the repository.
  await git(repository, ['rev-list', '--objects', '--quiet', before, '--not', '--all', '--']);
  await putBack(change, refs);
  return [{ change, state: 'put-back' }];
}

function nameOf(change: RefChange): string {
  const own = 'name' in change ? change.name : change.kind === 'stash' ? (change.before ?? change.after) : '';
  return `${change.repository} ${change.kind} ${own}`;
}

/** One change for each ref, from what it was at first to what it was at last. */
export function mergeRefChanges(changes: RefChange[]): RefChange[] {
  const merged = new Map<string, RefChange>();
  for (const change of changes) {
    const first = merged.get(nameOf(change));
    const after = 'after' in change ? change.after : undefined;
    const wasPassing = first && !('before' in first && first.before) && isDeletion(change) && !change.unshared;
    // A ref that was moved and then deleted comes back as it last was.
    if (wasPassing) merged.delete(nameOf(change));
    else merged.set(nameOf(change), first && !isDeletion(change) ? ({ ...first, after } as RefChange) : change);
  }
  return [...merged.values()];
}

/** Says what became of each change that had something before it. */
export async function putRefsBack(changes: RefChange[], contents: Contents, isDryRun: boolean): Promise<RefOutcome[]> {
  const ofKind = (...kinds: string[]): RefChange[] => changes.filter(({ kind }) => kinds.includes(kind));
  // Stashes go on top of each other, so the oldest is first. A worktree needs its branch.
  const rounds = [[...ofKind('branch', 'tag', 'head'), ...ofKind('stash').reverse()], ofKind('worktree')];
  const outcomes: RefOutcome[] = [];
  for (const round of rounds) {
    const known = new Map<string, Refs>();
    for (const change of round) {
      try {
        const refs = known.get(change.repository) ?? (await readRefs(change.repository));
        known.set(change.repository, refs);
        outcomes.push(...(await outcomeOf(change, refs, contents, isDryRun)));
      } catch (error) {
        if (isDeletion(change)) outcomes.push({ change, state: 'failed', cause: causeOf(error) });
      }
    }
  }
  return outcomes;
}
