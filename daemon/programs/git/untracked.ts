import { dirname, relative, resolve } from 'node:path/posix';
import type { Disk } from '../../disk/disk.js';
import { isWithin, upFrom } from '../../disk/paths.js';
import type { Use } from '../program.js';
import { onlyReads, optionsOf } from '../table.js';
import { Repository } from './repository.js';

// `git clean` and `git stash -u` take only what git does not track.

const KEEPS_RULES = ['add', 'commit', 'fetch', 'push'];
const EXCLUSION = /^:(?:[!^]|\(exclude\))/;

type Placed = Use & { cwd: string };

/** A test of whether the use leaves a file where it is. `changesRules` says that the call writes a .gitignore. */
export function leftByGit(
  use: Placed,
  earlier: Placed[],
  changesRules: boolean,
  disk: Disk,
): (file: string) => boolean {
  const cwd = disk.real(use.cwd);
  const repository = Repository.around(cwd, disk);
  if (!repository) return () => false;
  const { top } = repository;
  const options = optionsOf(use);
  const entersFolders = use.args[0] === 'stash' || options.has('-d') || options.operands.length > 0;
  const usesRules = !options.has('-x -X -a --all') && !changesRules && !earlier.some(mayChangeRules);
  // With -X, a pattern adds to what is taken.
  const patterns = options.has('-X') ? [] : options.values('-e --exclude');
  const fromTop = (path: string): string => `/${relative(top, resolve(cwd, path.replace(EXCLUSION, '')))}`;
  const excluded = [...patterns, ...options.operands.filter((path) => EXCLUSION.test(path)).map(fromTop)];
  const released = earlier.flatMap(untrackedBy).map((path) => disk.real(path, false));
  const ignored = repository.ignoreRules(excluded, usesRules);
  let trackedFolders: Set<string> | undefined;
  return (file) => {
    const { tracked } = repository;
    trackedFolders ??= new Set([...new Set([...tracked.keys()].map((path) => dirname(path)))].flatMap(upFrom));
    const name = relative(top, file);
    if (isWithin(name, '.git') || (tracked.has(name) && !released.some((path) => isWithin(file, path)))) return true;
    const isInUntrackedFolder = dirname(file) !== cwd && !trackedFolders.has(dirname(name));
    return (isInUntrackedFolder && !entersFolders) || ignored.cover(file);
  };
}

/** `git reset --hard && git clean -fd` takes what only an uncommitted rule has kept. */
function mayChangeRules(use: Use): boolean {
  return use.program === 'git' && !KEEPS_RULES.includes(use.args[0] ?? '') && !onlyReads(use);
}

/** The paths that `git rm --cached` takes out of the index. */
function untrackedBy(use: Placed): string[] {
  return use.program === 'git' && use.args[0] === 'rm'
    ? optionsOf(use).operands.map((path) => resolve(use.cwd, path))
    : [];
}
