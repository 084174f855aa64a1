import { setOf } from '../../../common/lists.js';
import { quote } from '../../../common/text.js';
import { isKnown, UNKNOWN } from '../../../common/unknown.js';
import { Repository } from '../../../programs/git/repository.js';
import { Options, splitWords } from '../../../programs/options.js';
import type { Frame } from '../frame.js';
import { runInShell } from '../script.js';
import { enterFolder } from '../working-folder.js';
import { skipsHooks } from './git-hooks.js';
import { eachReading } from './readings.js';
import { runWrapper } from './unwrap.js';

const GLOBAL = {
  valued: '-C -c --git-dir --work-tree --namespace --config-env --attr-source --super-prefix --shallow-file',
  bare:
    '-p --paginate -P --no-pager --bare --exec-path --no-replace-objects --no-lazy-fetch --no-optional-locks ' +
    '--no-advice --literal-pathspecs --glob-pathspecs --noglob-pathspecs --icase-pathspecs -v --version -h --help',
};

const PRINTS_BRANCH = ['branch --show-current', 'rev-parse --abbrev-ref HEAD', 'symbolic-ref --short HEAD'];
const ACTS_ON_WHOLE_TREE = setOf(
  'am apply checkout checkout-index cherry-pick merge read-tree rebase reset revert stash submodule switch',
);
/** Each of these gives git settings that are not the person's usual ones. */
const SETTINGS = [
  'git core.excludesfile',
  'git submodule.recurse',
  'GIT_CONFIG_GLOBAL',
  'GIT_CONFIG_COUNT',
  'XDG_CONFIG_HOME',
];
const MAX_SUBMODULES = 100;

/** Records git with its subcommand first, then follows an alias that the command itself defines. */
export function runGit(args: string[], frame: Frame): string | undefined {
  // In `git $OPTIONS push` the unknown word is not the subcommand, but it may name another repository.
  if (args[0] === UNKNOWN) frame.doubt();
  return eachReading(args[0] === UNKNOWN ? args.slice(1) : args, GLOBAL, 0, frame, readGit);
}

function readGit(options: Options, outer: Frame): string | undefined {
  const [subcommand = '', ...others] = options.rest;
  if (subcommand === 'config') {
    const [key = '', value] = new Options(others).operands.slice(-2);
    if (value !== undefined) outer.assign(`git ${key.toLowerCase()}`, [value], true);
  }
  const frame = outer.child('process');
  for (const folder of options.values('-C')) enterFolder(folder, frame);
  for (const [, key = '', value = ''] of options.values('-c').map((text) => /^([^=]*)=(.*)$/s.exec(text) ?? [])) {
    frame.assign(`git ${key.toLowerCase()}`, [value], true);
  }
  // The repository is then not the working folder's.
  if (options.has('--git-dir --work-tree') || frame.lookUp('GIT_DIR') || frame.lookUp('GIT_WORK_TREE')) frame.doubt();
  const invocation = frame.record(['git', ...withWorktreePath(options.rest, frame)]);
  if (ACTS_ON_WHOLE_TREE.has(subcommand) || others.some((word) => word.startsWith(':')))
    invocation.repository = repositoryOf(frame)?.top;
  if (!SETTINGS.some((name) => frame.scope.get(name))) invocation.userHome = frame.scope.get('HOME')?.values[0];
  if (skipsHooks(options, frame)) invocation.skipsHooks = true;
  if (options.rest.join(' ') === 'rev-parse --show-toplevel') return likely(repositoryOf(frame)?.top, frame);
  const head = `git HEAD ${frame.cwd}`;
  if (subcommand === 'push') invocation.branch = frame.lookUp(head)?.[0];
  if (PRINTS_BRANCH.includes(options.rest.join(' ')))
    return likely(frame.lookUp(head)?.[0] ?? repositoryOf(frame)?.currentBranch, frame);
  const switchedTo = subcommand === 'checkout' || subcommand === 'switch' ? branchIn(others, frame) : undefined;
  if (switchedTo) outer.assign(head, [switchedTo], true);
  const [alias] = frame.lookUp(`git alias.${subcommand.toLowerCase()}`) ?? [];
  const step = `git ${subcommand}`;
  if (alias === undefined || frame.trail.some(({ name }) => name === step)) {
    const isForEach = subcommand === 'submodule' && others.includes('foreach');
    return isForEach ? runInSubmodules(options.rest, frame) : runWrapper('git', options.rest, frame);
  }
  return frame.follow(step, 'effect', (inner) =>
    alias.startsWith('!')
      ? runInShell([alias.slice(1), ...others.map(quote)].join(' '), inner)
      : (runGit([...splitWords(alias), ...others], inner) ?? ''),
  );
}

function runInSubmodules(args: string[], frame: Frame): string | undefined {
  const repository = frame.deep ? repositoryOf(frame) : undefined;
  const submodules = repository?.submodules ?? [];
  for (const submodule of args.includes('--recursive') ? submodules : []) {
    if (submodules.length < MAX_SUBMODULES) submodules.push(...submodule.submodules);
  }
  if (!submodules.length) return runWrapper('git', args, frame);
  for (const { top } of submodules) {
    const inside = frame.child('process');
    enterFolder(top, inside);
    runWrapper('git', args, inside);
  }
  return undefined;
}

/** Git finds a worktree by the end of its path, if no other ends so. */
function withWorktreePath(args: string[], frame: Frame): string[] {
  const [subcommand, verb, name = ''] = new Options(args).operands;
  if (subcommand !== 'worktree' || (verb !== 'remove' && verb !== 'move') || !frame.deep) return args;
  const [path, other] = repositoryOf(frame)?.worktrees.filter((each) => each.endsWith(`/${name}`)) ?? [];
  const isElsewhere = path !== undefined && other === undefined && path !== `${frame.cwd}/${name}`;
  return isElsewhere ? args.with(args.indexOf(name, 2), path) : args;
}

function repositoryOf({ cwd, remote, reader }: Frame): Repository | undefined {
  const { disk } = reader.start;
  return disk && !remote && isKnown(cwd) && disk.exists(cwd) ? Repository.around(cwd, disk) : undefined;
}

/** What git would print, going by the disk. It is doubtful, since the call may change the repository first. */
function likely(line: string | undefined, frame: Frame): string | undefined {
  frame.doubt();
  return line && `${line}\n`;
}

/** The branch that a checkout or switch goes to, if it makes one or the repository has it. */
function branchIn(words: string[], frame: Frame): string | undefined {
  const makes = '-b -B -c -C --create';
  const options = new Options(words, { valued: makes });
  const [name = '', ...paths] = options.operands;
  return (
    options.value(makes) ?? (!paths.length && isKnown(name) && repositoryOf(frame)?.hasBranch(name) ? name : undefined)
  );
}
