import { dirname, relative } from 'node:path/posix';
import { lazily } from '../../common/memo.js';
import { fold, isWithin, upFrom } from '../../disk/paths.js';
import type { Use } from '../program.js';
import { onlyReads, optionsOf } from '../table.js';
import { userGitFolder } from './config.js';
import { IgnoreRules } from './ignore-rules.js';
import type { WorkingTree } from './working-tree.js';

// `git clean` and `git stash -u` take only what git neither tracks nor ignores.

const KEEPS_RULES = ['add', 'branch', 'commit', 'fetch', 'gc', 'push', 'tag'];

/** A test of whether the command leaves a file where it is. `changesRules` says that the call writes a file of rules. */
export function leftByClean(tree: WorkingTree, changesRules: boolean): (file: string) => boolean {
  const { repository, use, cwd } = tree;
  const options = optionsOf(use);
  const entersFolders = use.args[0] === 'stash' || options.has('-d') || options.operands.length > 0;
  const ruleSets = ruleSetsFor(tree, changesRules || options.has('-x -X -a --all'));
  const trackedFolders = lazily(
    () => new Set([...new Set([...repository.tracked.keys()].map((path) => dirname(fold(path))))].flatMap(upFrom)),
  );
  return (file) => {
    const name = relative(fold(repository.top), fold(file));
    if (isWithin(name, '.git') || tree.isInSubmodule(file)) return true;
    if (tree.ownerOf(file) !== repository && !isForcedTwice(use)) return true;
    const isReleased = (): boolean =>
      tree.isUnstagedEarlier(file, ['rm']) || (tree.isUnstagedEarlier(file) && tree.isNewlyStaged(file));
    if (repository.indexEntry(file) && !isReleased()) return true;
    const isInUntrackedFolder = dirname(file) !== cwd && !trackedFolders().has(dirname(name));
    return (isInUntrackedFolder && !entersFolders) || ruleSets.every((rules) => rules.cover(file));
  };
}

/** Only with `-ff` does `git clean` remove a repository that lies inside its own. */
function isForcedTwice({ args }: Use): boolean {
  const letters = args.map((word) => (word.startsWith('--f') ? 'f' : /^-[a-df-zA-Z]*/.exec(word)?.[0])).join('');
  return letters.indexOf('f') < letters.lastIndexOf('f');
}

/** The rules on disk, and those that each earlier step would put there. A file is safe if all of them ignore it. */
function ruleSetsFor(tree: WorkingTree, skipsFiles: boolean): IgnoreRules[] {
  const { repository, use, earlier, disk } = tree;
  const options = optionsOf(use);
  // With -X, a pattern adds to what is taken.
  const typed = options.has('-X') ? [] : options.values('-e --exclude');
  const revisions = [...new Set(earlier.flatMap(revisionsBroughtBy))];
  if (skipsFiles) return [new IgnoreRules(repository.top, [], typed, () => undefined)];

  const usual = use.userHome && `${userGitFolder(use.userHome)}/ignore`;
  const outerFiles = [tree.pathFor('core.excludesfile') ?? usual ?? [], repository.excludeFile].flat();
  const textIn = (revision: string | undefined, path: string): string | undefined => {
    if (outerFiles.includes(path)) return disk.text(path);
    const held = revision === undefined ? 'unknown' : repository.heldBy(revision, path);
    if (held === 'nothing') return repository.indexEntry(path) ? undefined : disk.text(path);
    return held === 'unknown' ? undefined : repository.textOf(held.id);
  };
  const readers = [(path: string) => disk.text(path), ...revisions.map((each) => (path: string) => textIn(each, path))];
  return readers.map((textOf) => new IgnoreRules(repository.top, outerFiles, typed, textOf));
}

/** The commits whose files a command may put in the working tree. Undefined stands for one that cannot be told. */
function revisionsBroughtBy(use: Use): (string | undefined)[] {
  const [subcommand = ''] = use.args;
  if (KEEPS_RULES.includes(subcommand) || onlyReads(use)) return [];
  const options = optionsOf(use);
  const [first = '.'] = options.operands;
  const named = first === '.' || options.dashesAt === 0 ? 'HEAD' : first;
  if (subcommand === 'reset') return options.has('--hard --merge --keep') ? [named] : [];
  if (subcommand === 'checkout' || subcommand === 'switch') return [named];
  if (subcommand === 'restore') return [options.value('-s --source') ?? 'HEAD'];
  const onlyResets =
    subcommand === 'stash' && ['.', 'push', 'save'].includes(first) && !options.has('-u -a --include-untracked --all');
  return [onlyResets ? 'HEAD' : undefined];
}
