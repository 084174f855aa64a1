import { isKnown, UNKNOWN } from '../common/unknown.js';
import { matchesWildcard } from '../common/wildcard.js';
import type { Disk } from '../disk/disk.js';
import { pathIn } from '../disk/paths.js';
import { foldersOf, type Invocation } from '../engine/invocation.js';
import { commandLineOf } from '../engine/shapes/command-line.js';
import { isOption } from '../engine/shapes/operands.js';
import { plainWordsOf } from '../engine/shapes/words.js';
import { Repository } from '../programs/git/repository.js';
import { Options, splitWords } from '../programs/options.js';
import type { CommandLine } from '../programs/program.js';
import { rowOf } from '../programs/table.js';
import type { Scar } from '../state/scars/scar.js';
import type { GuardInput } from './input.js';

// A rule's `--branch` and `--unless`.

/** `path` is the file that the invocation would change, whose repository then counts in place of the working folder's. */
export function meetsConditions(
  { branch, unless }: Scar,
  invocation: Invocation,
  input: GuardInput,
  path?: string,
): boolean {
  if (unless !== undefined && hasWords(invocation, unless, input.disk)) return false;
  if (branch === undefined) return true;
  return branchesOf(invocation, input, path).some((name) => !isKnown(name) || matchesWildcard(branch, name));
}

/** Whether a rule's `--branch` holds now, in the repository of a file. */
export function isOnBranchAt({ branch }: Scar, path: string, { disk }: GuardInput): boolean {
  if (branch === undefined) return true;
  const current = Repository.around(path, disk)?.currentBranch;
  return current !== undefined && matchesWildcard(branch, current);
}

/** `--dry-run=false` is no `--dry-run`. */
const SWITCHED_OFF = /=(?:false|no|none|off)$/i;

/** `--env=staging` and `--env staging` are the same two words. */
function splitAtValues(options: string[]): string[] {
  return options.flatMap((option) => option.split(/=(.*)/s, 2)).filter(Boolean);
}

/** `-pshop` is `-p shop`, where the program's `-p` takes a value. */
function withValuesApart(line: CommandLine): CommandLine {
  const valued = rowOf(line).options?.valued?.split(' ') ?? [];
  const end = line.args.includes('--') ? line.args.indexOf('--') : line.args.length;
  const args = line.args.flatMap((word, at) => {
    const isJoined = at < end && word.length > 2 && valued.includes(word.slice(0, 2)) && !valued.includes(word);
    return isJoined && !word.startsWith('--') ? [word.slice(0, 2), word.slice(2).replace(/^=/, '')] : word;
  });
  return { ...line, args };
}

function hasWords(invocation: Invocation, words: string, disk: Disk): boolean {
  const line = withValuesApart(commandLineOf(invocation));
  const { subcommands, options, operands } = plainWordsOf(line, invocation, disk);
  // What follows `--` is for another program, even if it looks like an option.
  const plain = [...operands.map(({ text }) => text), ...line.args].filter((word) => !isOption(word));
  const isOn = (option: string): boolean => !SWITCHED_OFF.test(option) || words.includes(option);
  const given = [...subcommands, ...splitAtValues(options.filter(isOn)), ...plain];
  const inUsualSpelling = (option: string): string[] =>
    splitAtValues(plainWordsOf(withValuesApart({ ...line, args: [...subcommands, option] }), invocation, disk).options);
  const wanted = splitWords(words).flatMap((word) => (isOption(word) ? inUsualSpelling(word) : word));
  const isGiven = (word: string): boolean =>
    given.some((each) => isKnown(each) && (each === word || matchesWildcard(word, each)));
  return wanted.length > 0 && wanted.every(isGiven);
}

/** Every branch that an invocation may run on. A push also counts as on the branches that it goes to. */
function branchesOf(invocation: Invocation, input: GuardInput, path?: string): string[] {
  const { call, disk } = input;
  // A command in a container or on another machine is still given from the chat's branch.
  const placed = (folder: string): string => (isKnown(folder) && !invocation.remote ? folder : call.workspace);
  const folders = path === undefined ? foldersOf(invocation).map(placed) : [path];
  const isPush = invocation.program === 'git' && invocation.args[0] === 'push';
  const pushedTo = isPush ? plainWordsOf(invocation, invocation, disk).operands.slice(1) : [];
  return [...folders.flatMap((folder) => branchesIn(folder, invocation, input)), ...pushedTo.map(({ text }) => text)];
}

/** The branches that a folder may be on when an invocation starts, after the earlier steps of its call. */
function branchesIn(folder: string, invocation: Invocation, { analysis, call, disk }: GuardInput): string[] {
  const repository = call.remote ? undefined : Repository.around(folder, disk);
  const made = new Set<string>();
  const exists = (name: string): boolean => made.has(name) || repository?.hasBranch(name) === true;
  let branches = [repository?.currentBranch ?? []].flat();
  for (const earlier of analysis.invocations) {
    if (earlier === invocation) break;
    if (earlier.program !== 'git' || earlier.remote) continue;
    const move = moveBy(earlier, exists, disk);
    if (!move || Repository.around(earlier.cwd, disk)?.top !== repository?.top) continue;
    const hasSurelyRun =
      !earlier.doubtful && earlier.branches.every((stretch) => invocation.branches.includes(stretch));
    if (move.kind === 'makes') made.add(move.name);
    else if (move.kind === 'switches' && hasSurelyRun) branches = [move.name];
    else branches.push(move.name);
  }
  return branches;
}

interface Move {
  kind: 'makes' | 'switches' | 'may switch';
  name: string;
}

function moveBy(
  { args: [subcommand, ...words], cwd }: Invocation,
  exists: (name: string) => boolean,
  disk: Disk,
): Move | undefined {
  const valued = subcommand === 'branch' ? '' : '-b -B -c -C --create --force-create --orphan --initial-branch';
  const options = new Options(words, { valued });
  const { operands, dashesAt } = options;
  const [first, ...others] = operands;
  if (subcommand === 'branch' && first !== undefined) {
    if (options.has('-m -M --move'))
      return { kind: others.length ? 'may switch' : 'switches', name: others[0] ?? first };
    return options.has('-d -D --delete -l --list') ? undefined : { kind: 'makes', name: first };
  }
  if (subcommand === 'rebase' && others[0] !== undefined) return { kind: 'may switch', name: others[0] };
  const created = options.value(valued);
  if (subcommand === 'init' && created !== undefined) return { kind: 'may switch', name: created };
  if (subcommand !== 'checkout' && subcommand !== 'switch') return undefined;
  if (created !== undefined) {
    const fails = exists(created) && !options.has('-B -C --force-create');
    return { kind: fails ? 'may switch' : 'switches', name: created };
  }
  if (first === undefined || others.length || dashesAt === 0 || options.has('-d --detach -p --patch')) return undefined;
  if (!isKnown(first) || first === '-' || first.startsWith('@{')) return { kind: 'may switch', name: UNKNOWN };
  if (exists(first)) return { kind: 'switches', name: first };
  // Git makes a branch from a remote's of that name.
  const name = options.has('-t --track') ? first.slice(first.indexOf('/') + 1) : first;
  return subcommand === 'checkout' && disk.exists(pathIn(cwd, first)) ? undefined : { kind: 'may switch', name };
}
