import { Options } from '../options.js';
import { removedTree, rm, written, type Rule, type Touch } from './touch.js';
import { transfer } from './transfers.js';

const TOP = ':/';

/** What `git clean` and `git stash` leave in a folder is in untracked.ts. */
export const git: Rule = ([subcommand = '', ...typed], _, repository = '.') => {
  const placed = (word: string): string => (word.startsWith(TOP) ? `${repository}/${word.slice(TOP.length)}` : word);
  return subcommand === 'stash'
    ? stashedUntracked(typed.map(placed), repository).map(removedTree)
    : touchesBy(subcommand, typed.map(placed));
};

function touchesBy(subcommand: string, args: string[]): Touch[] {
  const options = new Options(args, { valued: '-e --exclude -s --source -b' });
  const { operands } = options;
  if (options.has('--cached --staged -n --dry-run')) return [];
  switch (subcommand) {
    case 'restore':
    case 'checkout':
      return operands.map(written);
    case 'worktree':
      return ['remove', 'move'].includes(args[0] ?? '') ? operands.slice(1, 2).map(removedTree) : [];
    case 'clean':
      // With no path, or only some to leave out, it starts here.
      return (operands.every((path) => path.startsWith(':')) ? ['.'] : operands).map(removedTree);
    case 'rm':
      return rm(args, 'rm');
    case 'mv':
      return transfer(args, 'mv');
    default:
      return [];
  }
}

/** Where `git stash` takes the untracked files too. */
function stashedUntracked(args: string[], repository: string): string[] {
  const options = new Options(args, { valued: '-m --message' });
  const [verb = 'push', ...paths] = args[0]?.startsWith('-') ? ['push', ...options.operands] : options.operands;
  if (!options.has('-u --include-untracked -a --all') || !['push', 'save'].includes(verb)) return [];
  return verb === 'push' && paths.length ? paths : [repository];
}
