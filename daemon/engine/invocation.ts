import type { Budget } from './limits.js';

/** How one program came to run another. Classic reach follows only the first four kinds. */
export type StepKind =
  | 'wrapper' // nice, sudo, xargs
  | 'guess' // an unknown leading word, believed for rm alone
  | 'shell' // sh -c
  | 'call' // a shell function, find -exec
  | 'carrier' // docker exec, flock
  | 'script' // eval, source, text or a file given to a shell
  | 'substitution'
  | 'effect'; // inline code, or a program with the effect of another

export interface TrailStep {
  name: string;
  kind: StepKind;
}

/** One change of folder. Only the disk can tell whether it works. */
export interface Move {
  /** As it is spelled. */
  path: string;
  branches: readonly number[];
  /** Undefined for the first, which only names the folder in which the call starts. */
  from?: Route;
}

/** The moves that lead to some point of a call. */
export interface Route {
  last: Move;
  /** What must have come of the last move for the point to be reached. With `tried`, the call goes on either way. */
  onlyIf: 'worked' | 'failed' | 'tried';
  /** The ways here through the other arms of an `if` or a `case`. */
  others?: Route[];
}

/** One program that a call would run. Any string in it may hold UNKNOWN. */
export interface Invocation {
  /** The base name in lower case, or WRITE or RUN_DOWNLOAD. */
  program: string;
  args: string[];
  trail: readonly TrailStep[];
  cwd: string;
  stdin: string;
  /** It runs on another machine or in a container, where this machine's paths mean nothing. */
  remote: boolean;
  /** Its words or folder are one possibility among several. */
  doubtful: boolean;
  /** Where it is written, from 1: in the call's own text, or in `file`. */
  line: number;
  /** The agent's script that holds it. */
  file?: string;
  /** The stretches of the call round it that may not run, outermost first. With none, it runs whenever the call does. */
  branches: readonly number[];
  /** It may run after the call has ended (`at`, a crontab, `&`), or it runs as its shell exits (`trap`). */
  when?: 'later' | 'exit';
  /** For `mktemp` and its kin in inline code: the fresh path that it makes. See `isInTemporary`. */
  makes?: string;
  /** For git: the top folder of the working tree, if its words may mean that. */
  repository?: string;
  /** How the call got here, if it has changed folder. `cwd` takes every move to have worked. */
  route?: Route;
  /** The names that its globs match are split at blanks, as by `xargs` or an unquoted `$name`. */
  splitsNames?: boolean;
  /** It is a file of the project, such as `bin/test`, so it may only share its name with a usual program. */
  mayBeNamesake?: boolean;
  /** The source that an interpreter was given. */
  code?: string;
  /** For WRITE, whose text is `stdin`: it adds to the file. */
  appends?: boolean;
}

/** The program of a redirect or file tool that writes its one argument. */
export const WRITE = '>';

/** The program of a shell that is handed downloaded text. */
export const RUN_DOWNLOAD = '(download)';

export interface FileWrite {
  path: string;
  text: string;
  append: boolean;
}

export interface Reading {
  invocations: Invocation[];
  writes: FileWrite[];
  /** Why part of the call was not read, worded to follow "the call". */
  limit?: string;
}

/** The shell text that a package.json script or a line of a Makefile target runs. */
export interface Recipe {
  name: string;
  text: string;
  line: number;
}

/** Tells what the agent has added to a file of the project from what that had before. */
export interface Baseline {
  isNewLine(line: string): boolean;
  newInScript(text: string, invocations: Invocation[], budget: Budget): Invocation[];
  newInRecipe(recipe: Recipe, invocations: Invocation[], budget: Budget): Invocation[];
}

/** A file that the agent wrote. Without a past, all of it is the agent's. */
export interface AgentFile {
  text: string;
  baseline?: Baseline;
}

export function programName(word: string): string {
  return word.slice(word.lastIndexOf('/') + 1).toLowerCase();
}

/** Given two invocations in the order of their reading: whether the first has run whenever the second runs. */
export function surelyRanBefore(earlier: Invocation, later: Invocation): boolean {
  return earlier.branches.every((branch, depth) => later.branches[depth] === branch);
}
