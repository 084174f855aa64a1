import { relative } from 'node:path/posix';
import { setOf } from '../../common/lists.js';
import { preview } from '../../common/redact.js';
import { isKnown } from '../../common/unknown.js';
import type { Disk } from '../../disk/disk.js';
import { isWithin, pathIn } from '../../disk/paths.js';
import { editsFile } from '../../engine/call.js';
import type { Invocation } from '../../engine/invocation.js';
import { WRITE } from '../../programs/program.js';
import { isKnownProgram, namedEffectsOf, onlyReads, rowOf } from '../../programs/table.js';
import type { GuardInput } from '../input.js';

// The label under which the journal lists a call. It is stored for every call that changes something, so a label has
// only the words that cannot be a secret: programs, their subcommands and options, and paths.

const LEFT_OUT = '…';
const MAX = { invocations: 6, words: 12, characters: 160 };
/** A longer word after one dash may be an option with its value, as in `-pPASSWORD`. */
const OPTION = /^(?:--$|--[a-z][a-z-]{0,30}(?==|$)|-[a-zA-Z]{1,4}$|-(?:delete|execdir|mindepth|maxdepth|mtime|iname)$)/;
const NAME = /^[a-zA-Z@][\w@:./~^-]{0,50}$/;
const RUNS_BY_NAME = setOf('bunx npx uvx');
/** After these subcommands comes a script, a branch or another subcommand. */
const TAKES_NAMES = setOf('branch checkout compose create merge rebase reset run stash submodule switch tag worktree');

function wordsOf(invocation: Invocation, wraps: boolean, disk: Disk): string[] {
  const { program, args, cwd } = invocation;
  const paths = namedEffectsOf(invocation).flatMap(({ path, from }) => [path, from?.path]);
  const hasSubcommands = program === 'git' || rowOf(invocation).words === 'own' || RUNS_BY_NAME.has(program);
  const isPath = (word: string): boolean =>
    word !== '' && isKnown(word) && (paths.includes(word) || (isKnown(cwd) && disk.exists(pathIn(cwd, word))));
  const isName = (word: string, at: number): boolean => {
    const earlier = args[at - 1] ?? '';
    if (!NAME.test(word)) return false;
    if (wraps && isKnownProgram(word)) return true;
    if (/^python/.test(program)) return earlier === '-m';
    const followsSubcommand =
      TAKES_NAMES.has(args[0] ?? '') && at <= 2 && (at === 1 || /^-[bBcdDq]$|^--hard$/.test(earlier));
    return hasSubcommands && (at === 0 || followsSubcommand);
  };
  const words = args
    .slice(0, MAX.words)
    .map((word, at) => OPTION.exec(word)?.[0] ?? (isName(word, at) || isPath(word) ? word : LEFT_OUT));
  const all = [isKnown(program) ? program : LEFT_OUT, ...words, ...(args.length > MAX.words ? [LEFT_OUT] : [])];
  return all.filter((word, at) => word !== LEFT_OUT || all[at - 1] !== LEFT_OUT);
}

/** The commands of the call's own text that write, or run something that does. */
function commandsIn(invocations: Invocation[], disk: Disk): string[] {
  const isOwn = ({ trail, file }: Invocation): boolean => !file && trail.every(({ kind }) => kind === 'shell');
  const groups: [Invocation, ...Invocation[]][] = [];
  for (const invocation of invocations) {
    if (isOwn(invocation)) groups.push([invocation]);
    else groups.at(-1)?.push(invocation);
  }
  const isShell = ([{ trail }]: [Invocation, ...Invocation[]], at: number): boolean =>
    (groups[at + 1]?.[0].trail.length ?? 0) > trail.length;
  const writing = groups.filter((group, at) => !isShell(group, at) && !group.every(onlyReads));
  const shown = writing.slice(0, MAX.invocations).map((group) => wordsOf(group[0], group.length > 1, disk).join(' '));
  return [...new Set(shown), ...(writing.length > MAX.invocations ? [LEFT_OUT] : [])];
}

export function labelOf({ call, analysis }: GuardInput, disk: Disk): string {
  const { invocations } = analysis.deep;
  const shown = (path: string): string =>
    isWithin(path, call.cwd) && path !== call.cwd ? relative(call.cwd, path) : path;
  const files = invocations.flatMap(({ program, args }) => (program === WRITE ? args : args.slice(1)));
  const isShell = call.actions.some(({ kind }) => kind === 'shell' || kind === 'input');
  const label = call.actions.some(editsFile)
    ? [call.tool, ...new Set(files.slice(0, MAX.words).map(shown))].join(' ')
    : (isShell && commandsIn(invocations, disk).join('; ')) || call.tool;
  return preview(label, MAX.characters);
}
