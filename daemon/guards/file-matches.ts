import { isAbsolute, join, relative } from 'node:path/posix';
import ignore from 'ignore';
import { onceEach } from '../common/memo.js';
import { hasWildcard } from '../common/wildcard.js';
import type { Disk } from '../disk/disk.js';
import { fold, isWithin, oneForm } from '../disk/paths.js';
import type { FileMatch, PatternMatch } from '../engine/shapes/match.js';
import { projectAt } from '../programs/git/project.js';
import { Repository } from '../programs/git/repository.js';
import type { GuardInput } from './input.js';

// Where on the disk a rule about files holds.

/** A rule's path, or the folder that its patterns start from, in one working tree. */
export interface Site {
  path: string;
  /** Set if the site is in another worktree than the one that the rule names. */
  worktree?: Repository;
}

/** A rule that names no project holds in the chat's, and in the repository of each path in `near`. */
export function sitesOf(match: FileMatch, near: string[], input: GuardInput): Site[] {
  const { disk } = input;
  const named = match.kind === 'path' ? match.path : (match.top ?? '.');
  if (isAbsolute(named)) return [{ path: named }, ...inOtherWorktrees(named, disk)];
  const tops = [input.call.workspace, ...near].flatMap((path) => Repository.around(path, disk)?.top ?? []);
  const here = input.locate();
  const all = new Set(here.repository ? tops : [projectAt(here), ...tops]);
  return [...all].map((top) => ({ path: join(top, named) }));
}

function inOtherWorktrees(path: string, disk: Disk): Site[] {
  const repository = Repository.around(path, disk);
  if (!repository || !isWithin(path, repository.top)) return [];
  const others = [repository.mainTop, ...repository.worktrees].flatMap((top) => {
    const worktree = Repository.around(top, disk);
    // Git goes on listing a worktree whose folder has been removed.
    return worktree?.top === disk.real(top) && worktree.top !== repository.top ? worktree : [];
  });
  return others.map((worktree) => ({ path: join(worktree.top, relative(repository.top, path)), worktree }));
}

/** The library's time grows with the depth of a path, by one more power for each `**`. */
const MAX_DEPTH = 50;
const MAX_ANY_DEPTHS = 3;
const MAX_PATTERNS = 50;
const MAX_LENGTH = 500;

export type PatternFault = 'too many' | 'too long' | 'leaves the top' | 'only exclusions';

export function faultInPatterns(patterns: string[]): PatternFault | undefined {
  if (patterns.length > MAX_PATTERNS) return 'too many';
  if (patterns.some((each) => each.length > MAX_LENGTH || each.split('**').length - 1 > MAX_ANY_DEPTHS))
    return 'too long';
  if (patterns.some((each) => each.split('/').includes('..'))) return 'leaves the top';
  return patterns[0]?.startsWith('!') ? 'only exclusions' : undefined;
}

const ignoresCase = fold('A') === 'a';

/** The matcher is made anew for each call, since the library remembers every path that it is asked about. */
export function matcherOf({ patterns }: PatternMatch, top: string): (path: string, isFolder?: boolean) => boolean {
  // A leading `#` would make a comment.
  const lines = patterns.map((pattern) => oneForm(pattern).replace(/^#/, '\\#'));
  const rules = ignore({ ignoreCase: ignoresCase, allowRelativePaths: true }).add(lines);
  return (path, isFolder = false) => {
    if (!isWithin(path, top)) return false;
    const names = oneForm(path)
      .split('/')
      .slice(top === '/' ? 1 : top.split('/').length);
    if (!names.some(Boolean)) return false;
    return rules.ignores(names.slice(0, MAX_DEPTH).join('/') + (isFolder ? '/' : '')) || names.length > MAX_DEPTH;
  };
}

/** The folders, from the top, outside of which the patterns match nothing. */
export const foldersOfPatterns = onceEach(({ patterns }: PatternMatch): string[] => {
  const folders = patterns
    .filter((pattern) => !pattern.startsWith('!'))
    .map((pattern) => {
      const names = pattern.replace(/\/$/, '').split('/').slice(0, -1);
      const end = names.findIndex((name) => hasWildcard(name) || name.includes('\\'));
      return join('.', ...names.slice(0, end < 0 ? undefined : end));
    });
  return folders.includes('.') ? ['.'] : [...new Set(folders)];
});
