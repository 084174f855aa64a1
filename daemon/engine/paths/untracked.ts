import { basename, dirname, relative, resolve } from 'node:path/posix';
import type { Invocation } from '../invocation.js';
import { Options } from '../options.js';
import type { Changes } from './changes.js';
import { isWithin, upFrom, type Disk } from './disk.js';
import { IgnoreRules } from './ignore-rules.js';

// `git clean` and `git stash -u` take only what git does not track.

const MAX_INDEX_BYTES = 32_000_000;
/** These leave every .gitignore as it is. */
const KEEPS_RULES =
  /^(?:add|branch|commit|diff|fetch|log|ls-files|push|rev-parse|show|status|stash (?:list|show))(?: |$)/;
const EXCLUSION = /^:(?:[!^]|\(exclude\))/;

/** A test of whether the invocation leaves a file where it is. */
export function leftByGit(invocation: Invocation, changes: Changes): (file: string) => boolean {
  const { disk } = changes;
  const [subcommand, ...args] = invocation.args;
  const options = new Options(args, { valued: '-e --exclude -m --message' });
  const cwd = disk.real(invocation.cwd);
  const root = upFrom(cwd).find((folder) => disk.exists(`${folder}/.git`)) ?? cwd;
  const entersFolders = subcommand === 'stash' || options.has('-d') || options.operands.length > 0;
  const earlier = changes.invocations.slice(0, changes.invocations.indexOf(invocation));
  const usesRules = !options.has('-x -X -a --all') && !mayChangeRules(earlier, changes);
  // With -X, a pattern adds to what is taken.
  const patterns = options.has('-X') ? [] : options.values('-e --exclude');
  const fromTop = (path: string): string => `/${relative(root, resolve(cwd, path.replace(EXCLUSION, '')))}`;
  const excluded = [...patterns, ...options.operands.filter((path) => EXCLUSION.test(path)).map(fromTop)];
  const released = earlier.flatMap(untrackedBy).map((path) => disk.real(path, false));
  const ignored = new IgnoreRules(root, excluded, (path) => (usesRules ? disk.text(path) : undefined));
  let tracked: Set<string> | undefined;
  return (file) => {
    tracked ??= trackedIn(root, disk);
    const name = relative(root, file);
    const isInUntrackedFolder = dirname(file) !== cwd && !tracked.has(`${dirname(name)}/`);
    if (name.startsWith('.git/') || (tracked.has(name) && !released.some((path) => isWithin(file, path)))) return true;
    return (isInUntrackedFolder && !entersFolders) || ignored.cover(file);
  };
}

/** `git reset --hard && git clean -fd` takes what only an uncommitted rule has kept. */
function mayChangeRules(earlier: Invocation[], { all }: Changes): boolean {
  const keepsRules = ({ args }: Invocation): boolean =>
    KEEPS_RULES.test(args.slice(0, 2).join(' ')) || (args[0] === 'clean' && new Options(args).has('-n --dry-run'));
  if (earlier.some((each) => each.program === 'git' && !keepsRules(each))) return true;
  return all.some(({ real }) => basename(real) === '.gitignore');
}

/** The paths that `git rm --cached` takes out of the index. */
function untrackedBy({ program, args, cwd }: Invocation): string[] {
  if (program !== 'git' || args[0] !== 'rm') return [];
  return new Options(args.slice(1)).operands.map((path) => resolve(cwd, path));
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
