import { basename, dirname, relative } from 'node:path/posix';
import type { Invocation } from '../invocation.js';
import { Options } from '../options.js';
import type { Changes } from './changes.js';
import { upFrom, type Disk } from './disk.js';
import { IgnoreRules } from './ignore-rules.js';

// `git clean` and `git stash -u` take only what git does not track.

const MAX_INDEX_BYTES = 32_000_000;
/** These leave every .gitignore as it is. */
const KEEPS_RULES = ['add', 'branch', 'clean', 'commit', 'diff', 'fetch', 'log', 'push', 'rev-parse', 'status'];

/** A test of whether the invocation leaves a file where it is. */
export function leftByGit(invocation: Invocation, changes: Changes): (file: string) => boolean {
  const { disk } = changes;
  const [subcommand, ...args] = invocation.args;
  const options = new Options(args, { valued: '-e --exclude -m --message' });
  const cwd = disk.real(invocation.cwd);
  const root = upFrom(cwd).find((folder) => disk.exists(`${folder}/.git`)) ?? cwd;
  const entersFolders = subcommand === 'stash' || options.has('-d') || options.operands.length > 0;
  const usesRules = !options.has('-x -X -a --all') && !mayChangeRules(invocation, changes);
  // With -X, a pattern adds to what is taken.
  const excluded = options.has('-X') ? [] : options.values('-e --exclude');
  const ignored = new IgnoreRules(root, excluded, (path) => (usesRules ? disk.text(path) : undefined));
  let tracked: Set<string> | undefined;
  return (file) => {
    tracked ??= trackedIn(root, disk);
    const name = relative(root, file);
    const isInUntrackedFolder = dirname(file) !== cwd && !tracked.has(`${dirname(name)}/`);
    if (name.startsWith('.git/') || tracked.has(name)) return true;
    return (isInUntrackedFolder && !entersFolders) || ignored.cover(file);
  };
}

/** `git reset --hard && git clean -fd` takes what only an uncommitted rule has kept. */
function mayChangeRules(invocation: Invocation, { invocations, all }: Changes): boolean {
  const earlier = invocations.slice(0, invocations.indexOf(invocation));
  if (earlier.some(({ program, args }) => program === 'git' && !KEEPS_RULES.includes(args[0] ?? ''))) return true;
  return all.some(({ real }) => basename(real) === '.gitignore');
}

/** The tracked files, and each folder that holds one, with a slash after it. */
function trackedIn(root: string, disk: Disk): Set<string> {
  const index = disk.text(`${gitFolderOf(root, disk)}/index`, MAX_INDEX_BYTES) ?? '';
  // In git's index, each path stands between zero bytes, after one byte that gives its length.
  const files = index.split('\0').flatMap((entry) => (entry.length > 1 ? entry.slice(1) : []));
  const folders = [...new Set(files.map((file) => dirname(file)))].flatMap(upFrom);
  return new Set([...files, ...folders.map((folder) => `${folder}/`)]);
}

/** In a worktree, `.git` is a file that names the folder. */
function gitFolderOf(root: string, disk: Disk): string {
  const named = disk.text(`${root}/.git`)?.replace('gitdir:', '').trim() ?? '.git';
  return named.startsWith('/') ? named : `${root}/${named}`;
}
