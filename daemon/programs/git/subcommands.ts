import { basename } from 'node:path/posix';
import { setOf } from '../../common/lists.js';
import { isKnown } from '../../common/unknown.js';
import { GIT_WORDS } from '../developer-tools.js';
import { effectsOfDiff } from '../patches.js';
import { each, removedTrees, type NamedEffect, type Parsed, type Program, type Writes } from '../program.js';
import { like } from '../transfers.js';

// git's rows in the table of programs.

const TOP = ':/';
const DRY_RUN = '-n --dry-run';

/** The operands, with those that start at the top of the working tree spelled out. */
function pathsOf({ options, repository = '.' }: Parsed): string[] {
  return options.operands.map((word) => (word.startsWith(TOP) ? `${repository}/${word.slice(TOP.length)}` : word));
}

/** A subcommand that only reads with one of these verbs first. `''` stands for none. */
function readsWith(verbs: string[], otherwise: Writes = 'anything'): Program {
  return { writes: ({ options }) => (verbs.includes(options.operands[0] ?? '') ? 'nothing' : otherwise) };
}

/** `git branch` and `git tag` list, unless they are given a name. */
const listsRefs: Program = {
  options: { valued: '--contains --no-contains --merged --no-merged --points-at --sort --format' },
  writes({ options }) {
    const changes = options.has(
      '-d -D -m -M -c -C -u -f --delete --move --copy --set-upstream-to --unset-upstream --edit-description',
    );
    return !changes && (!options.operands.length || options.has('-l --list')) ? 'nothing' : 'anything';
  },
};

const config: Program = {
  writes({ options }) {
    const { operands } = options;
    const looks = options.has('-l --list --get --get-all --get-regexp') || ['get', 'list'].includes(operands[0] ?? '');
    const asksForOne =
      operands.length === 1 && operands[0] !== 'edit' && !options.has('--unset --unset-all --remove-section');
    return looks || asksForOne ? 'nothing' : 'anything';
  },
};

function discardedWith(names: string, { options, repository = '.' }: Parsed): NamedEffect[] {
  return each('discard', options.has(names) ? [repository] : [], { tree: true });
}

const discardsAll: Program = { effects: (use) => discardedWith('--hard --reset -f --force --discard-changes', use) };

const restore: Program = {
  options: { valued: '-s --source -b -B' },
  effects(use) {
    const paths = use.options.has('-S --staged') && !use.options.has('-W --worktree') ? [] : pathsOf(use);
    return [...each('write', paths), ...each('discard', paths, { tree: true }), ...discardedWith('-f --force', use)];
  },
};

/** What `git clean` and `git stash` leave in a folder is in untracked.ts. */
const clean: Program = {
  options: { valued: '-e --exclude' },
  writes: ({ options }) => (options.has(DRY_RUN) ? 'nothing' : 'anything'),
  effects(use) {
    // With no path, or only some to leave out, it starts here.
    const paths = pathsOf(use).every((path) => path.startsWith(':')) ? ['.'] : pathsOf(use);
    return removedTrees(use.options.has(DRY_RUN) ? [] : paths);
  },
};

const stash: Program = {
  ...readsWith(['list', 'show'], 'old work'),
  options: { valued: '-m --message' },
  effects(use) {
    const { args, options, repository = '.' } = use;
    const [verb = 'push', ...paths] = args[1]?.startsWith('-') ? ['push', ...pathsOf(use)] : pathsOf(use);
    if (!['push', 'save'].includes(verb)) return [];
    const stashed = verb === 'push' && paths.length ? paths : [repository];
    const untracked = options.has('-u --include-untracked -a --all') ? stashed : [];
    return [...removedTrees(untracked), ...each('discard', stashed, { tree: true })];
  },
};

const worktree: Program = {
  ...readsWith(['list']),
  options: { valued: '-b -B --reason' },
  effects({ options }) {
    const [verb, ...paths] = options.operands;
    if (verb === 'add') return each('create', paths.slice(0, 1), { folder: 'with parents' });
    return removedTrees(verb === 'remove' || verb === 'move' ? paths.slice(0, 1) : []);
  },
};

const remove: Program = {
  writes: (use) => (use.options.has('--cached') ? 'anything' : 'named'),
  effects: (use) =>
    each('remove', use.options.has(`--cached ${DRY_RUN}`) ? [] : pathsOf(use), { tree: use.options.has('-r') }),
};

const apply: Program = {
  effects(use) {
    const { options, stdin } = use;
    if (options.has('--check --cached --stat --numstat') || options.operands.some((word) => word !== '-')) return [];
    // `git diff | git apply -R` throws the changes away.
    return isKnown(stdin ?? '') ? effectsOfDiff(stdin) : discardedWith('-R --reverse', use);
  },
};

const move: Program = {
  writes: 'named',
  effects: (use) => (use.options.has(DRY_RUN) ? [] : like('mv', ['--', ...pathsOf(use)])),
};

const clone: Program = {
  options: { valued: '-b --branch --depth -o --origin -c --config --filter --reference --template -j --jobs' },
  effects({
    options: {
      operands: [address = '', folder],
    },
  }) {
    const usualName = basename(address.replaceAll(':', '/'), '.git');
    return each('create', [folder ?? usualName], { folder: 'with parents' });
  },
};

const init: Program = {
  options: { valued: '-b --initial-branch --template' },
  effects: ({ options }) => each('create', options.operands.slice(0, 1), { folder: 'with parents' }),
};

// prettier-ignore
const ROWS: [subcommands: string, Program][] = [
  [`blame cat-file check-ignore cherry count-objects describe diff diff-files diff-index diff-tree for-each-ref grep help log
    ls-files ls-remote ls-tree merge-base name-rev range-diff rev-list rev-parse shortlog show show-branch show-ref status
    var verify-commit verify-tag version whatchanged`, { writes: 'nothing' }],
  // Each of these can put the person's files back under names that were free a moment ago.
  [`am bisect checkout checkout-index cherry-pick lfs merge pull read-tree rebase reset restore revert sparse-checkout
    switch`, { writes: 'old work' }],
  ['branch tag', listsRefs],
  ['remote', readsWith(['', 'show', 'get-url'])],
  ['reflog', readsWith(['', 'show'])],
  ['notes', readsWith(['', 'list', 'show'])],
  ['submodule', readsWith(['', 'status', 'summary'], 'old work')],
  ['ls-files', { lists: ({ options }) => options.operands }],
  ['config', config],
  ['checkout restore', restore],
  ['apply', apply],
  ['clean', clean],
  ['stash', stash],
  ['worktree', worktree],
  ['rm', remove],
  ['mv', move],
  ['clone', clone],
  ['init', init],
  ['reset switch read-tree checkout-index', discardsAll],
  ...GIT_WORDS,
];

export const GIT_ROWS = ROWS.map(([names, row]) => [[...setOf(names)].map((name) => `git ${name}`), row] as const);
