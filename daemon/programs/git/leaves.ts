import { dirname } from 'node:path/posix';
import { lazily } from '../../common/memo.js';
import type { Disk } from '../../disk/disk.js';
import { child } from '../../disk/paths.js';
import type { GitPick } from '../program.js';
import { pickedBy } from './pathspec.js';
import { Repository } from './repository.js';
import { leftByClean } from './untracked.js';
import { WorkingTree, type Placed } from './working-tree.js';

/** What has come before a git command in its call. */
export interface Earlier {
  uses: Placed[];
  changesRules: boolean;
}

/** Returns a test of whether a git command leaves a file alone, though the file lies under a path that it names. */
export function leftByGit(pick: GitPick, use: Placed, before: () => Earlier, disk: Disk): (file: string) => boolean {
  const test = lazily((): ((file: string) => boolean) => {
    const repository = Repository.around(use.cwd, disk);
    // An earlier step may make the repository. It then has no changes to lose.
    if (!repository) return () => pick.takes === 'changes' || pick.takes === 'new files';
    const { uses, changesRules } = before();
    const tree = new WorkingTree(
      repository,
      use,
      uses.filter(({ program }) => program === 'git'),
      disk,
    );
    const isPicked = pickedBy(pick.pathspecs ?? [], repository.top, tree.cwd);
    const isTaken = takenBy(pick, tree, changesRules);
    return (file) => !isPicked(file) || !isTaken(file);
  });
  return (file) => test()(file);
}

function takenBy(pick: GitPick, tree: WorkingTree, changesRules: boolean): (file: string) => boolean {
  switch (pick.takes) {
    case 'changes':
      return (file) => tree.discards(file, pick);
    case 'new files':
      return (file) => tree.isNewlyStaged(file);
    case 'untracked': {
      const isLeft = leftByClean(tree, changesRules);
      return (file) => !isLeft(file);
    }
    default:
      return (file) => tree.takesTracked(file, pick);
  }
}

/** Whether some file is staged that the last commit does not have. */
export function hasNewlyStaged(cwd: string, disk: Disk): boolean {
  const repository = Repository.around(cwd, disk);
  if (!repository) return false;
  const isNew = (name: string): boolean =>
    !repository.isSettled(dirname(name)) && repository.heldBy('HEAD', child(repository.top, name)) === 'nothing';
  return [...repository.tracked.keys()].some(isNew);
}
