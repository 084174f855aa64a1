import { lstat, readdir, readFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path/posix';
import type { RefChange } from '../../../proto/refs.js';
import { git } from './ask.js';

// What a repository's refs are now, and the files that would show a change in them.

export interface Worktree {
  path: string;
  branch?: string;
  commit?: string;
}

export interface Refs {
  /** The commit that is checked out. A new repository has none. */
  head?: string;
  branch?: string;
  branches: Map<string, string>;
  tags: Map<string, string>;
  /** Newest first. */
  stashes: string[];
  /** The linked ones, by git's name for them. */
  worktrees: Map<string, Worktree>;
}

export interface GitFolders {
  own: string;
  /** The linked worktrees share it. */
  common: string;
}

const BRANCHES = 'refs/heads/';

export function isDeletion(change: RefChange): boolean {
  if (change.kind === 'worktree') return true;
  return change.kind !== 'head' && change.kind !== 'history' && change.after === undefined;
}

async function lineIn(file: string): Promise<string | undefined> {
  const stats = await lstat(file).catch(() => undefined);
  // Reading a pipe would never end.
  return stats?.isFile() ? (await readFile(file, 'utf8').catch(() => undefined))?.trim() : undefined;
}

/** In a linked worktree or a submodule, `.git` is a file that names the folder. */
export async function gitFoldersOf(top: string): Promise<GitFolders> {
  const own = resolve(top, (await lineIn(`${top}/.git`))?.replace('gitdir:', '').trim() ?? '.git');
  return { own, common: resolve(own, (await lineIn(`${own}/commondir`)) ?? '.') };
}

export async function isRepository(top: string): Promise<boolean> {
  return (await lineIn(`${(await gitFoldersOf(top)).own}/HEAD`)) !== undefined;
}

async function foldersIn(folder: string, recursive: boolean): Promise<string[]> {
  const entries = await readdir(folder, { recursive, withFileTypes: true }).catch(() => []);
  return entries.filter((entry) => entry.isDirectory()).map(({ parentPath, name }) => join(parentPath, name));
}

/** Git writes a ref by renaming a file, which changes the folder that holds it. */
export async function refFilesOf(top: string): Promise<string[]> {
  const { own, common } = await gitFoldersOf(top);
  const shared = ['packed-refs', 'refs', 'refs/heads', 'refs/tags', 'logs/refs/stash', 'reftable', 'worktrees'];
  return [
    `${own}/HEAD`,
    ...shared.map((name) => `${common}/${name}`),
    ...(await foldersIn(`${common}/refs/heads`, true)),
    ...(await foldersIn(`${common}/refs/tags`, true)),
    ...(await foldersIn(`${common}/worktrees`, false)).flatMap((folder) => [`${folder}/HEAD`, `${folder}/gitdir`]),
  ];
}

async function worktreesOf(top: string, branches: Refs['branches']): Promise<Refs['worktrees']> {
  const parent = `${(await gitFoldersOf(top)).common}/worktrees`;
  const worktrees: Refs['worktrees'] = new Map();
  for (const folder of await foldersIn(parent, false)) {
    const [gitFile, head] = await Promise.all([lineIn(`${folder}/gitdir`), lineIn(`${folder}/HEAD`)]);
    if (!gitFile || !head) continue;
    const branch = head.startsWith('ref:') ? head.slice(`ref: ${BRANCHES}`.length) : undefined;
    const commit = branch === undefined ? /^[0-9a-f]{40,64}$/.exec(head)?.[0] : branches.get(branch);
    worktrees.set(folder.slice(parent.length + 1), { path: dirname(resolve(folder, gitFile)), branch, commit });
  }
  return worktrees;
}

export async function readRefs(top: string): Promise<Refs> {
  const [lines, [checkedOut]] = await Promise.all([
    git(top, ['show-ref', '--head']),
    git(top, ['symbolic-ref', '--quiet', 'HEAD']),
  ]);
  const all = new Map(lines.map((line) => line.split(' ').reverse() as [name: string, id: string]));
  const below = (prefix: string): Map<string, string> =>
    new Map([...all].filter(([name]) => name.startsWith(prefix)).map(([name, id]) => [name.slice(prefix.length), id]));
  const branches = below(BRANCHES);
  return {
    head: all.get('HEAD'),
    branch: checkedOut?.slice(BRANCHES.length),
    branches,
    tags: below('refs/tags/'),
    stashes: all.has('refs/stash') ? await git(top, ['rev-list', '--walk-reflogs', 'refs/stash', '--']) : [],
    worktrees: await worktreesOf(top, branches),
  };
}
