import { join } from 'node:path/posix';
import { isKnown, UNKNOWN } from '../../common/unknown.js';
import type { Disk } from '../../disk/disk.js';
import { Repository } from '../../programs/git/repository.js';
import { Options } from '../../programs/options.js';
import { WRITE, type CommandLine } from '../../programs/program.js';
import { optionsOf } from '../../programs/table.js';
import type { Invocation } from '../invocation.js';
import type { Address } from './http.js';

// Git harm that one command's words do not show, because it depends on the disk or on a second command. Each case is
// rewritten in its usual spelling, which the families then match.

const git = (...args: string[]): CommandLine => ({ program: 'git', args });

/** `git checkout NAME` switches if NAME is a branch, and discards changes if it is a file. */
function checkoutOfFile({ args, cwd, remote }: Invocation, disk: Disk): CommandLine | undefined {
  const options = new Options(args.slice(1), { valued: '-b -B --orphan --conflict' });
  const [name] = options.operands;
  if (name === undefined || options.has('-b -B --orphan -d --detach -t --track')) return undefined;
  const isFile = (): boolean =>
    !remote && isKnown(cwd + name) && disk.exists(name.startsWith('/') ? name : join(cwd, name));
  // No branch has a wildcard in its name.
  const discards = /[*?]/.test(name) || (isFile() && !Repository.around(cwd, disk)?.hasBranch(name));
  return discards ? git(...args.filter((word) => word !== name), '--', name) : undefined;
}

/** `git show REV:FILE > FILE`. */
function showOverFile({ args, cwd }: Invocation, next: Invocation | undefined): CommandLine | undefined {
  const writes = next?.program === WRITE ? !next.appends : next?.program === 'tee';
  const [written] = next?.args ?? [];
  if (!next || !writes || written === undefined) return undefined;
  const target = written.startsWith('/') ? written : join(next.cwd, written);
  const files = args.filter((word) => word.includes(':')).map((word) => word.slice(word.indexOf(':') + 1));
  // FILE is relative to the top of the repository, which is the working folder or lies above it.
  const isTarget = (file: string): boolean =>
    target.endsWith(join('/', file)) && `${cwd}/`.startsWith(`${target.slice(0, -join('/', file).length)}/`);
  const isOwn = (file: string): boolean => target === join(cwd, file) || (file.includes('/') && isTarget(file));
  return files.some((file) => file !== '' && isKnown(file) && isOwn(file)) ? git('restore', target) : undefined;
}

/** `git diff | git apply -R`. */
function reversedDiff({ args }: Invocation, previous: Invocation | undefined): CommandLine | undefined {
  const options = new Options(args.slice(1));
  const isPiped = options.operands.every((word) => word === '-');
  const reverts = options.has('-R --reverse') && !options.has('--cached --check --stat');
  if (!isPiped || !reverts || previous?.program !== 'git' || previous.args[0] !== 'diff') return undefined;
  const paths = new Options(previous.args.slice(1)).operands.filter((word) => word !== 'HEAD');
  return git('restore', ...(paths.length ? paths : ['.']));
}

export function usualSpelling(invocations: Invocation[], index: number, disk: Disk): CommandLine | undefined {
  const invocation = invocations[index];
  if (invocation?.program !== 'git') return undefined;
  switch (invocation.args[0]) {
    case 'checkout':
      return checkoutOfFile(invocation, disk);
    case 'show':
    case 'cat-file':
      return showOverFile(invocation, invocations[index + 1]);
    case 'apply':
      return reversedDiff(invocation, invocations[index - 1]);
    default:
      return undefined;
  }
}

/** A branch deleted through the API of GitHub, GitLab, Gitea or Bitbucket. */
export function forgeDeletion({ path }: Address): CommandLine | undefined {
  const [, branch] = path.split(
    /\/(?:git\/refs\/heads|repository\/branches|refs\/branches)\/|^api\/v1\/repos\/[^/]+\/[^/]+\/branches\//,
  );
  if (branch === undefined || branch.endsWith('/protection')) return undefined;
  return git('push', '--delete', UNKNOWN, branch.replace(/%2f/gi, '/'));
}

/** Where a call drops a stash that it has just filled with the whole tree, which is `git reset --hard` in two steps. */
export function droppedStashes(invocations: Invocation[]): Set<Invocation> {
  const drops = new Set<Invocation>();
  let holdsTree = false;
  for (const invocation of invocations) {
    if (invocation.program !== 'git' || invocation.args[0] !== 'stash') continue;
    const options = optionsOf(invocation);
    const [verb = 'push', ...paths] = options.operands;
    if (verb === 'save' || verb === 'push') holdsTree = verb === 'save' || paths.every((path) => path === '.');
    else if (verb === 'pop' || verb === 'apply' || verb === 'branch') holdsTree = false;
    else if (holdsTree && (verb === 'drop' || verb === 'clear')) drops.add(invocation);
  }
  return drops;
}
