import { basename } from 'node:path/posix';
import { setOf } from '../../common/lists.js';
import { isKnown } from '../../common/unknown.js';
import { hasWildcard } from '../../common/wildcard.js';
import { GIT_WORDS } from '../developer-tools.js';
import { effectsOfDiff } from '../patches.js';
import {
  each,
  removedTrees,
  type GitPick,
  type NamedEffect,
  type Parsed,
  type Program,
  type Writes,
} from '../program.js';
import { like } from '../transfers.js';
import { pathsReachedBy } from './pathspec.js';

// git's rows in the table of programs.

const DRY_RUN = '-n --dry-run';

/** The effects of a subcommand on the files that its pathspecs pick, or on the whole working tree. */
function picking(use: Parsed, git: GitPick): NamedEffect[] {
  const { repository = '.' } = use;
  const paths = git.pathspecs ? pathsReachedBy(git.pathspecs, repository) : [repository];
  return each(git.takes === 'changes' ? 'discard' : 'remove', paths, { tree: true, git });
}

function resetting(use: Parsed, more: Pick<GitPick, 'pathspecs' | 'movesTo'>): NamedEffect[] {
  return picking(use, {
    takes: 'changes',
    from: 'HEAD',
    dropsNewFiles: true,
    submodules: submodulesOf(use),
    ...more,
  });
}

function submodulesOf({ options }: Parsed): GitPick['submodules'] {
  return options.has('--recurse-submodules') ? 'too' : undefined;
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

function resetsWith(names: string): Program {
  return { effects: (use) => (use.options.has(names) ? resetting(use, { movesTo: use.options.operands.at(-1) }) : []) };
}

const checkoutIndex: Program = {
  effects: (use) => (use.options.has('-f --force') ? picking(use, { takes: 'changes' }) : []),
};

/** A file that is named is written even if it has no changes, since it may come from any commit. */
function restoring(use: Parsed, pathspecs: string[], from: string | undefined): NamedEffect[] {
  const named = pathspecs.filter((word) => !hasWildcard(word) && !word.startsWith(':'));
  const dropsNewFiles = use.args[0] === 'restore' && from !== undefined;
  const discards = picking(use, { takes: 'changes', from, dropsNewFiles, pathspecs, submodules: submodulesOf(use) });
  return [...each('write', named), ...discards];
}

const checkout: Program = {
  options: { valued: '-b -B --orphan --conflict' },
  effects(use) {
    const { operands, dashesAt } = use.options;
    const [first = '', ...others] = operands;
    const namesCommit = dashesAt === undefined ? others.length > 0 && !/^[.:]|\/$|[*?]/.test(first) : dashesAt > 0;
    const isWhole = use.options.has('-f --force') && (dashesAt ?? operands.length) === operands.length;
    // Without `--`, the first word may be a file all the same.
    const pathspecs = dashesAt ? others : operands;
    return [
      ...restoring(use, pathspecs, namesCommit ? first : undefined),
      ...(isWhole ? resetting(use, { movesTo: operands[0] }) : []),
    ];
  },
};

const restore: Program = {
  options: { valued: '-s --source --conflict' },
  effects(use) {
    const { options } = use;
    const isStaged = options.has('-S --staged');
    if (isStaged && !options.has('-W --worktree')) return [];
    return restoring(use, options.operands, options.value('-s --source') ?? (isStaged ? 'HEAD' : undefined));
  },
};

const clean: Program = {
  options: { valued: '-e --exclude' },
  writes: ({ options }) => (options.has(DRY_RUN) ? 'nothing' : 'anything'),
  effects(use) {
    const { operands } = use.options;
    return use.options.has(DRY_RUN)
      ? []
      : picking(use, { takes: 'untracked', pathspecs: operands.length ? operands : ['.'] });
  },
};

const stash: Program = {
  ...readsWith(['list', 'show'], 'old work'),
  options: { valued: '-m --message' },
  effects(use) {
    const { args, options } = use;
    const [verb = 'push', ...paths] = args[1]?.startsWith('-') ? ['push', ...options.operands] : options.operands;
    if (!['push', 'save'].includes(verb)) return [];
    const pathspecs = verb === 'push' && paths.length ? paths : undefined;
    const untracked = options.has('-u --include-untracked -a --all')
      ? picking(use, { takes: 'untracked', pathspecs })
      : [];
    const changes = options.has('-k --keep-index')
      ? picking(use, { takes: 'changes', pathspecs })
      : resetting(use, { pathspecs });
    return [...untracked, ...changes];
  },
};

/** What `foreach` runs is read in each submodule. */
const submodule: Program = {
  ...readsWith(['', 'status', 'summary'], 'old work'),
  options: { valued: '-j --jobs --depth --reference --filter' },
  effects(use) {
    const [verb, ...paths] = use.options.operands;
    const pathspecs = paths.length ? paths : undefined;
    if (verb === 'deinit') return picking(use, { takes: 'submodules', pathspecs });
    const discards = verb === 'update' && use.options.has('-f --force');
    return discards ? picking(use, { takes: 'changes', submodules: 'alone', pathspecs }) : [];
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
  effects(use) {
    const { options } = use;
    const removals = options.has(`--cached ${DRY_RUN}`)
      ? []
      : picking(use, { takes: 'tracked', pathspecs: options.operands });
    // A submodule goes whole even without -r.
    return removals.map((removal) => ({ ...removal, tree: options.has('-r') || isKnown(removal.path) }));
  },
};

const apply: Program = {
  effects(use) {
    const { options, stdin } = use;
    if (options.has('--check --cached --stat --numstat') || options.operands.some((word) => word !== '-')) return [];
    // `git diff | git apply -R` throws the changes away.
    if (isKnown(stdin ?? '')) return effectsOfDiff(stdin);
    return options.has('-R --reverse') ? picking(use, { takes: 'changes', from: 'HEAD' }) : [];
  },
};

const move: Program = {
  writes: 'named',
  effects: (use) => (use.options.has(DRY_RUN) ? [] : like('mv', ['--', ...use.options.operands])),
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
  ['submodule', submodule],
  ['ls-files', { lists: ({ options }) => options.operands }],
  ['config', config],
  ['checkout', checkout],
  ['restore', restore],
  ['apply', apply],
  ['clean', clean],
  ['stash', stash],
  ['worktree', worktree],
  ['rm', remove],
  ['mv', move],
  ['clone', clone],
  ['init', init],
  ['reset switch read-tree', resetsWith('--hard --reset -f --force --discard-changes')],
  ['am cherry-pick merge rebase revert', resetsWith('--abort --skip')],
  ['checkout-index', checkoutIndex],
  ...GIT_WORDS,
];

export const GIT_ROWS = ROWS.map(([names, row]) => [[...setOf(names)].map((name) => `git ${name}`), row] as const);
