import { setOf } from '../common/lists.js';
import { withUserHome } from '../common/text.js';
import { isKnown, UNKNOWN } from '../common/unknown.js';
import type { Disk } from '../disk/disk.js';
import { isRelative } from '../disk/paths.js';
import { Repository } from '../programs/git/repository.js';
import { Options } from '../programs/options.js';
import type { NamedRead } from '../programs/program.js';
import { readsOf } from '../programs/reads.js';
import { keepsInput, namedReadsOf, onlyReads } from '../programs/table.js';
import type { Analysis } from './analyse.js';
import type { Action, Call } from './call.js';
import { filesReadIn } from './code/file-reads.js';
import { foldersOf, type Invocation } from './invocation.js';
import { Budget, PastLimit } from './limits.js';
import { pathsReadByTool } from './mcp.js';
import { commandLineOf } from './shapes/command-line.js';
import { interpreterFor } from './shell/readers/interpreters.js';

// All that a call would read on this machine: by a program, by inline code, by an MCP tool or by the host's own.

/** A file that a call would read. The path is absolute if its folder is known, and may hold globs. */
export interface FileRead extends NamedRead {
  invocation: Invocation;
}

type ReadingCall = { call: Call; analysis: Analysis; disk: Disk };

/** In `export $(cat .env)` the text goes into variables, as it does with `source`. */
const LOADS_WORDS = setOf('. declare env eval export local readonly source typeset');
/** How far a read is followed, to what takes its output. */
const MAX_STEPS = 12;

const knownReads = new WeakMap<Analysis, FileRead[]>();

/** The reads that a call's words name. Those inside inline code are left out, since they cost a second parse. */
export function namedReadsIn(input: ReadingCall): FileRead[] {
  const reads = knownReads.get(input.analysis) ?? findNamedReads(input);
  knownReads.set(input.analysis, reads);
  return reads;
}

function findNamedReads({ call, analysis, disk }: ReadingCall): FileRead[] {
  if (call.remote) return [];
  const { invocations } = analysis.deep;
  const ofPrograms = invocations.flatMap((invocation, at) => {
    const named = invocation.remote ? [] : namedReadsOf(invocation);
    const isUnseen = named.length > 0 && outputIsKept(invocations.slice(at, at + MAX_STEPS));
    return placed(isUnseen ? named.map(asUse) : named, invocation, disk);
  });
  return [...ofPrograms, ...call.actions.flatMap((action) => readsOfTool(action, call, invocations, disk))];
}

export function readsIn(input: ReadingCall): FileRead[] {
  const { call, analysis, disk } = input;
  const budget = new Budget();
  const ofCode = analysis.deep.invocations.flatMap((each) => placed(readsOfCode(each, call, budget), each, disk));
  return [...namedReadsIn(input), ...ofCode];
}

const asUse = (read: NamedRead): NamedRead => (read.kind === 'copies' ? read : { ...read, kind: 'uses' });

function placed(reads: NamedRead[], invocation: Invocation, disk: Disk): FileRead[] {
  return reads.flatMap((read) =>
    foldersOf(invocation).map((cwd) => {
      const top = read.inGit === 'from the top' && isKnown(cwd) ? Repository.around(cwd, disk)?.top : undefined;
      return { ...read, path: isRelative(read.path) ? `${top ?? cwd}/${read.path}` : read.path, invocation };
    }),
  );
}

const substitutionsIn = ({ trail }: Invocation): number => trail.filter(({ kind }) => kind === 'substitution').length;

/** Whether what the first invocation prints ends in variables, in /dev/null or in a program such as `wc`. */
function outputIsKept([first, ...later]: Invocation[]): boolean {
  if (!first || !onlyReads(first)) return false;
  if (first.isSilenced) return true;
  for (const [at, next] of later.entries()) {
    if (substitutionsIn(next) < substitutionsIn(first)) return LOADS_WORDS.has(next.program);
    const isFed = (next.pipedAfter ?? 0) > at;
    if (isFed && (keepsInput(next) || (next.isSilenced && onlyReads(next)))) return true;
    if (!onlyReads(next) || (!isFed && !substitutionsIn(first))) return false;
  }
  return false;
}

/**
 * The files that inline code reads. A script in a file of its own counts as a program that loads its settings, and is
 * not searched.
 */
function readsOfCode(invocation: Invocation, { variables, userHome }: Call, { spend }: Budget): NamedRead[] {
  const { code, program, cwd, remote } = invocation;
  const interpreter = code === undefined || remote ? undefined : interpreterFor(program);
  if (code === undefined || !interpreter) return [];
  const isInline = commandLineOf(invocation).program === program;
  const { rest } = new Options(invocation.args, interpreter, 0);
  const args = isInline && rest[0] !== '-' ? rest : rest.slice(1);
  const variable = (name: string): string => (name === 'HOME' ? userHome : (variables[name] ?? UNKNOWN));
  try {
    const paths = filesReadIn(interpreter.language, code, { cwd, args, variable, randomPart: () => UNKNOWN, spend });
    return readsOf(isInline ? 'shows' : 'uses', paths);
  } catch (error) {
    // Code that is past a limit has been reported already, when the call was first analysed.
    if (error instanceof PastLimit || error instanceof RangeError) return [];
    throw error;
  }
}

function readsOfTool(action: Action, call: Call, invocations: Invocation[], disk: Disk): FileRead[] {
  const inHome = (read: NamedRead): NamedRead => ({ ...read, path: withUserHome(read.path, call.userHome) });
  if (action.kind === 'read') {
    const { path, use: kind } = action;
    return placed([inHome({ kind, path, tree: kind !== 'shows' })], invocationOfTool(call, path), disk);
  }
  const own = action.kind === 'tool' && invocations.find(({ toolWords }) => toolWords);
  return own ? placed(pathsReadByTool(action).map(inHome), own, disk) : [];
}

/** The host's read tool runs no program, but a block and its pass need something to name. */
function invocationOfTool({ tool, cwd }: Call, path: string): Invocation {
  return {
    program: tool,
    args: [path],
    trail: [],
    cwd,
    stdin: '',
    remote: false,
    doubtful: false,
    line: 1,
    branches: [],
  };
}
