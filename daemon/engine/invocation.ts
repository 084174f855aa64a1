import type { Entry } from '../disk/disk.js';
import type { Use } from '../programs/program.js';
import type { Budget, Limit } from './limits.js';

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

/** One program that a call would run, by its base name in lower case, or WRITE or RUN_DOWNLOAD. */
export interface Invocation extends Use {
  trail: readonly TrailStep[];
  /** Where it runs if every `cd` works. */
  cwd: string;
  /** Where else it may run: after a `cd` that fails, or one in another arm of an `if`. */
  otherFolders?: string[];
  stdin: string;
  /** The program runs on another machine or in a container, where this machine's paths mean nothing. */
  remote: boolean;
  /** The program's words or folder are one possibility among several. */
  doubtful: boolean;
  /** Where it is written, from 1: in the call's own text, or in `file`. */
  line: number;
  /** The agent's script that holds it. */
  file?: string;
  /**
   * The enclosing parts of the call that may not run, outermost first. With none, the program runs whenever the call
   * does.
   */
  branches: readonly number[];
  /** The program may run after the call has ended (`at`, a crontab, `&`), or it runs as its shell exits (`trap`). */
  when?: 'later' | 'exit';
  /** The program is in a loop whose turns are not known. */
  repeats?: boolean;
  /** The names that its globs match are split at blanks, as by `xargs` or an unquoted `$name`. */
  splitsNames?: boolean;
  /** The program's globs match the names that start with a dot too. */
  matchesHidden?: boolean;
  /** How many of the invocations before it feed its input through a pipe. */
  pipedAfter?: number;
  /** What the program prints goes to /dev/null, or into a variable. */
  isSilenced?: boolean;
  /** For an MCP tool: the words of its own name. */
  toolWords?: string[];
  /** For a path that `find` has picked: whether its tests may pick a file. */
  finds?: Map<string, (entry: Entry) => boolean>;
  /** The source that an interpreter was given. */
  code?: string;
}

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
  /** Why part of the call was not read. */
  limit?: Limit;
}

/** The shell text that a package.json script or a line of a Makefile target runs. */
export interface Recipe {
  name: string;
  text: string;
  line: number;
}

/** Tells the agent's additions to a project's file from what the file held before. */
export interface Baseline {
  isNewLine(line: string): boolean;
  newInScript(text: string, invocations: Invocation[], budget: Budget): Invocation[];
  newInRecipe(recipe: Recipe, invocations: Invocation[], budget: Budget): Invocation[];
}

/** A file that the agent wrote. If it has no earlier text, all of it is the agent's. */
export interface AgentFile {
  text: string;
  baseline?: Baseline;
}

export function programName(word: string): string {
  return word.slice(word.lastIndexOf('/') + 1).toLowerCase();
}

/** Every folder in which an invocation may run. Harm in any one stops it, and all must be safe to let it through. */
export function foldersOf({ cwd, otherFolders = [] }: Invocation): string[] {
  return [cwd, ...otherFolders];
}
