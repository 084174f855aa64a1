import type { Family } from '../../../proto/family.js';

const PUSH_VALUED = '-o --push-option --repo --receive-pack --exec';
const DRY_RUN = '-n --dry-run';
const PICKED = '-p --patch --ours --theirs';
const WHOLE_TREE = '/^(?:\\.{1,2}/?\\*?|\\*|:/\\.?|:\\(top\\))$/';

// prettier-ignore
export const GIT_FAMILIES: Family[] = [
  {
    id: 'git-force-push',
    name: 'git force push',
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
    valued: PUSH_VALUED,
    rules: [{ command: 'git push', when: ['-d --delete --prune /^\\+?:./'], unless: DRY_RUN }],
    examples: { match: ['git push -d origin a', 'git push origin :a'], no_match: ['git push origin a:b', 'git push origin :'] },
  },
  {
    id: 'git-reset-hard',
    name: 'git reset --hard',
    rules: [{ command: 'git reset', when: ['--hard'] }],
    examples: { match: ['git reset --har', 'git-reset --hard a'], no_match: ['git reset --soft a', 'git reset -- --hard'] },
  },
  {
    id: 'git-clean',
    name: 'git clean of untracked files',
    valued: '-e --exclude',
    rules: [{ command: 'git clean', when: ['-f --force'], unless: DRY_RUN }],
    tokens: { folders: '-d', ignored: '-x -X' },
    examples: { match: ['git clean -f', 'git clean -xdf'], no_match: ['git clean -nf', 'git clean -i', 'git clean -efoo'] },
  },
  {
    id: 'git-branch-force-delete',
    name: 'force-deleting a git branch',
    rules: [{ command: 'git branch', when: ['-D -d --delete', '-D -f --force'] }],
    examples: { match: ['git branch -D a', 'git branch -df a'], no_match: ['git branch -d a', 'git branch -f a main'] },
  },
  {
    id: 'git-discard',
    name: 'discarding changes in the git work tree',
    valued: '-b -B -c -C -s --source',
    rules: [
      { command: 'git checkout', when: ['--'], unless: `${PICKED} -b -B` },
      { command: 'git checkout', when: [`${WHOLE_TREE} -f --force`], unless: PICKED, tokens: ['all'] },
      { command: 'git checkout /./ /./', unless: `${PICKED} -b -B -t --track --orphan` },
      { command: 'git checkout /^\\.{1,2}/.|/$/', unless: PICKED },
      { command: 'git restore /./', unless: `-S --staged ${PICKED}` },
      { command: 'git restore /./', when: ['-W --worktree'], unless: PICKED },
      { command: 'git switch', when: ['-f --force --discard-changes'], tokens: ['all'] },
    ],
    tokens: { all: WHOLE_TREE },
    examples: {
      match: ['git checkout .', 'git checkout -- a.txt', 'git checkout HEAD a.txt', 'git checkout src/',
        'git checkout -f main', 'git restore -SW .', 'git switch --discard-changes a'],
      no_match: ['git checkout main --', 'git checkout -b fix main', 'git restore --staged .', 'git checkout -p .', 'git switch -c f'],
    },
  },
  {
    id: 'git-stash-drop',
    name: 'dropping git stashes',
    valued: '-m --message',
    rules: [{ command: 'git stash drop|clear' }],
    examples: { match: ['git stash drop', 'git stash clear'], no_match: ['git stash pop', 'git stash -m drop'] },
  },
];
