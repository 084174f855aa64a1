import type { FamilyRow } from './family-row.js';

const PUSH_VALUED = '-o --push-option --repo --receive-pack --exec --recurse-submodules';
const DRY_RUN = '-n --dry-run';
const PICKED = '-p --patch --ours --theirs';
const WHOLE_TREE = '/^(?:\\.{1,2}/?\\*?|\\*|:/\\.?|:\\(top\\))$/';
const BRANCH_REF = '/^(?:refs/heads/.|HEAD$)/';
/** A command that discards the whole working tree does the same harm as `git reset --hard`. */
const ALL = { tokens: ['all'], kin: ['git-reset-hard'] };

// prettier-ignore
export const GIT_FAMILIES: FamilyRow[] = [
  {
    id: 'git-force-push',
    name: 'git force push',
    plainly: { '': 'force pushes', 'no-lease': 'force pushes without a lease' },
    targets: 'pushed branches',
    places: 'pushed branches',
    loses: 'history',
    losesIf: ({ tokens }) => tokens.includes('no-lease'),
    valued: PUSH_VALUED,
    rules: [
      { command: 'git push', when: ['--force-with-lease'], unless: DRY_RUN },
      { command: 'git push', when: ['-f --force --mirror /^\\+./'], unless: DRY_RUN, tokens: ['no-lease'] },
    ],
    examples: {
      match: ['git push -uf origin a', 'git push origin +a:b', 'git -C app push --force-with-lease=a', 'git push --mirror'],
      no_match: ['git push', 'git push -nf', 'git push --follow-tags', 'git push -o -f', 'tldr git push --force'],
    },
  },
  {
    id: 'git-push-delete',
    name: 'deleting a remote git branch',
    targets: 'pushed branches',
    places: 'pushed branches',
    valued: PUSH_VALUED,
    rules: [{ command: 'git push', when: ['-d --delete --prune /^\\+?:./'], unless: DRY_RUN }],
    words: ['delete|xdelete refs/heads|repository/branches'],
    examples: { match: ['git push -d origin a', 'git push origin :a', 'gh api -X DELETE repos/a/b/git/refs/heads/c',
      'glab api --method DELETE projects/1/repository/branches/a'], no_match: ['git push origin topic', 'git push origin a:b', 'git push origin :'] },
  },
  {
    id: 'git-reset-hard',
    name: 'git reset --hard',
    targets: 'repository',
    rules: [{ command: 'git reset', when: ['--hard'], kin: ['git-discard', 'all'] }],
    words: ['git stash drop'],
    examples: { match: ['git reset --har', 'git-reset --hard a'], no_match: ['git reset --soft a', 'git reset -- --hard'] },
  },
  {
    id: 'git-clean',
    name: 'git clean of untracked files',
    plainly: { folders: 'git clean -fd', ignored: 'git clean -fx', 'folders ignored': 'git clean -fdx' },
    targets: 'git paths',
    valued: '-e --exclude',
    rules: [{ command: 'git clean', when: ['-f --force'], unless: DRY_RUN }],
    tokens: { folders: '-d', ignored: '-x -X' },
    examples: { match: ['git clean -f', 'git clean -xdf'], no_match: ['git clean -nf', 'git clean -i', 'git clean -efoo'] },
  },
  {
    id: 'git-branch-force-delete',
    name: 'force-deleting a git branch',
    targets: 'branches',
    places: 'branches',
    rules: [
      { command: 'git branch', when: ['-D -d --delete', '-D -f --force'], words: 'git branch d|df|fd|delete' },
      { command: `git update-ref ${BRANCH_REF}`, valued: '-m', when: ['-d'] },
    ],
    examples: { match: ['git branch -D a', 'git branch -df a', 'git update-ref -d refs/heads/a'],
      no_match: ['git branch -d a', 'git branch -f a main', 'git update-ref refs/heads/a b', 'git update-ref -d refs/a'] },
  },
  {
    id: 'git-branch-overwrite',
    name: 'overwriting a git branch',
    targets: 'overwritten branches',
    places: 'branches',
    rules: [
      { command: 'git checkout', valued: '-b -B', when: ['-B'], words: 'git checkout b' },
      { command: 'git switch', valued: '-c -C', when: ['-C /^--force-c/'], words: 'git switch c|force' },
      { command: 'git branch /./', when: ['-f --force -M -C'], unless: '-d -D --delete', words: 'git branch f|force|m|c' },
    ],
    examples: {
      match: ['git checkout -B a origin/b', 'git switch -C a', 'git switch --force-create a', 'git branch -f a b', 'git branch -M a b'],
      no_match: ['git checkout -b a', 'git switch -c a', 'git switch --force a', 'git branch -m a b', 'git branch -df a'],
    },
  },
  {
    id: 'git-worktree-remove',
    name: 'removing a git worktree by force',
    targets: 'git paths',
    rules: [{ command: 'git worktree remove', when: ['-f --force'] }],
    examples: {
      match: ['git worktree remove --force a', 'git worktree remove a -ff'],
      no_match: ['git worktree remove a', 'git worktree add -f a', 'git worktree prune'],
    },
  },
  {
    id: 'git-rewrite-history',
    name: "rewriting a repository's whole history",
    targets: 'repository',
    rules: [{ command: 'git filter-branch|filter-repo', unless: '--analyze --dry-run' }],
    examples: { match: ['git filter-branch --all', 'git filter-repo --path a'], no_match: ['git filter-repo --analyze'] },
  },
  {
    id: 'git-discard',
    name: 'discarding changes in the git work tree',
    plainly: { all: 'discarding all changes in a git work tree' },
    targets: 'discarded paths',
    valued: '-b -B -c -C -s --source --conflict --pathspec-from-file',
    rules: [
      { command: 'git checkout', when: ['--'], unless: `${PICKED} -b -B` },
      { command: 'git checkout', when: [`${WHOLE_TREE} -f --force`], unless: PICKED, ...ALL, words: 'git checkout f|force' },
      { command: 'git checkout', when: ['--pathspec-from-file'], unless: PICKED },
      { command: 'git checkout /./ /./', unless: `${PICKED} -b -B -t --track --orphan` },
      { command: 'git checkout /^\\.{1,2}/.|/$/', unless: PICKED },
      { command: 'git restore /./', unless: `-S --staged ${PICKED}` },
      { command: 'git restore /./', when: ['-W --worktree'], unless: PICKED },
      { command: 'git restore', when: ['--pathspec-from-file'], unless: `-S --staged ${PICKED}` },
      { command: 'git restore', when: [WHOLE_TREE], unless: `-S --staged ${PICKED}`, ...ALL },
      { command: 'git restore', when: [WHOLE_TREE, '-W --worktree'], unless: PICKED, ...ALL },
      { command: 'git switch', when: ['-f --force --discard-changes'], ...ALL, words: 'git switch f|force|discard' },
      { command: 'git checkout-index', when: ['-f --force'], unless: '--prefix --temp' },
      { command: 'git checkout-index', when: ['-f --force', '-a --all'], unless: '--prefix --temp', ...ALL },
      { command: 'git read-tree', when: ['--reset', '-u'], unless: DRY_RUN, ...ALL },
    ],
    tokens: { all: WHOLE_TREE },
    examples: {
      match: ['git checkout .', 'git checkout -- a.txt', 'git checkout HEAD a.txt', 'git checkout src/',
        'git checkout -f main', 'git restore -SW .', 'git switch --discard-changes a', 'git checkout "*.py"',
        'git checkout-index -fa', 'git read-tree --reset -u HEAD', 'git show HEAD:a.txt > a.txt', 'git diff | git apply -R'],
      no_match: ['git switch main', 'git checkout main --', 'git checkout -b fix main', 'git restore --staged .', 'git checkout -p .', 'git switch -c f',
        'git checkout --conflict merge main', 'git show HEAD:a.txt > old/a.txt', 'git read-tree --reset HEAD', 'git apply -R a.diff'],
    },
  },
  {
    id: 'git-stash-drop',
    name: 'dropping git stashes',
    targets: 'repository',
    valued: '-m --message',
    rules: [{ command: 'git stash drop|clear' }],
    examples: { match: ['git stash drop', 'git stash clear'], no_match: ['git stash pop', 'git stash -m drop'] },
  },
];
