import type { Options, OptionSpec } from './options.js';

// What the table says of one program.

/** A program and its arguments, as a person would name them. */
export interface CommandLine {
  program: string;
  args: string[];
}

/** One use of a program. Any string in it may hold UNKNOWN. */
export interface Use extends CommandLine {
  stdin?: string;
  /** For git: the top folder of the working tree, if its words may mean that. */
  repository?: string;
  /** For git: where the person's own settings are, unless the call gives it others. */
  userHome?: string;
  /** For git: a setting or a variable of the call switches its hooks off. */
  skipsHooks?: boolean;
  /** For git: the branch that an earlier step of the call has switched to. */
  branch?: string;
  /** For `mktemp` and its kin in inline code: the fresh path that it makes. See `isInTemporary`. */
  makes?: string;
  /** The file that its input is redirected from. */
  inputFile?: string;
  /** For WRITE, whose text is `stdin`: it adds to the file. */
  appends?: boolean;
  /** The program is a file of the project, such as `bin/test`, so it may only share its name with a usual program. */
  mayBeNamesake?: boolean;
}

/** The program of a redirect or file tool that writes its one argument. */
export const WRITE = '>';

/**
 * `write` replaces what a file holds, `edit` changes it in place, and `empty` leaves nothing of use in it. These and
 * `append` and `attributes` go through a final symlink, while `remove` takes the link itself. `create` makes a new name,
 * and `discard` is git throwing away uncommitted changes.
 */
export type EffectKind =
  'write' | 'append' | 'edit' | 'empty' | 'attributes' | 'remove' | 'create' | 'mount' | 'discard';

/** Which of the files under a path git takes. */
export interface GitPick {
  /** `changes` are the files that differ from `from`, and `new files` are staged but in no commit. */
  takes: 'changes' | 'new files' | 'tracked' | 'untracked' | 'submodules';
  /** The commit that the files are put back from. Without it, they come from the index. */
  from?: string;
  /** The commit that it moves to, whose files replace untracked ones of the same name. */
  movesTo?: string;
  /** The command removes the `new files` as well. */
  dropsNewFiles?: boolean;
  /** Whether the command discards the changes in submodules. Without it, git's settings say. */
  submodules?: 'too' | 'alone';
  pathspecs?: string[];
}

/** One thing that a program's words say it does to a path, which may hold globs, `..` and UNKNOWN. */
export interface NamedEffect {
  kind: EffectKind;
  path: string;
  /** All that lies under the path changes too. */
  tree?: boolean;
  /** What is copied or moved there. If the path is a folder it may land `inside`, under its own name. */
  from?: { path: string; inside: boolean | 'if a file'; by: 'copy' | 'move' | 'link' };
  /** The path becomes a symlink to this. */
  linksTo?: string;
  /** For a removal: the file goes on under another name, or packed. */
  isMove?: boolean;
  /** For a removal: it takes only an empty folder. */
  onlyIfEmpty?: boolean;
  /** For a removal: it takes only what a copy into the same folder does not bring. */
  mirrors?: boolean;
  git?: GitPick;
  /** For a write to a glob: it takes only a file beside which lies one with this further ending. */
  onlyBeside?: string;
  /** For a copy: it leaves alone a file that is there. */
  onlyIfFree?: boolean;
  /** For a tree: patterns for the names inside it that are left alone. */
  excludes?: string[];
  /** For `create`: it is a folder, and perhaps the missing ones above it are made too. */
  folder?: 'alone' | 'with parents';
  /** What is written or appended. */
  text?: string;
}

/** `shows` prints or sends what is in a file, and `searches` prints some lines of it. `uses` does neither. */
export type ReadKind = 'shows' | 'searches' | 'copies' | 'uses';

/** A path whose content a program's words say it takes in. */
export interface NamedRead extends Pick<NamedEffect, 'path' | 'tree' | 'excludes'> {
  kind: ReadKind;
  /** The content may come from a commit. The path starts in the working folder, or at the repository's top. */
  inGit?: 'from here' | 'from the top';
}

/** Which files a program may write: `named` are those of its effects, and `old work` is what git brings back. */
export type Writes = 'nothing' | 'named' | 'anything' | 'old work';

export type Parsed = Use & { options: Options };

export interface Program {
  /**
   * Which files the program may write; `anything` by default. A command that it runs, or a redirect, is a separate
   * invocation.
   */
  writes?: Writes | ((use: Parsed) => Writes);
  /**
   * What its operands are. `data` is never a command or a subcommand, `code` is no subcommand, and `own` words may be
   * its subcommands, but are no other program's command.
   */
  words?: 'data' | 'code' | 'own';
  options?: OptionSpec;
  /** The usual spelling of each option or subcommand that has another. */
  synonyms?: Record<string, string>;
  effects?(use: Parsed): NamedEffect[];
  /** The files that the program reads. `-` stands for its input. */
  reads?(use: Parsed): NamedRead[];
  /** The program reads its input without printing or sending it. */
  keepsInput?: boolean;
  /** The folders whose files it prints the names of. An empty list stands for the working folder. */
  lists?(use: Parsed): string[] | undefined;
}

export function each(kind: EffectKind, paths: string[], more: Partial<NamedEffect> = {}): NamedEffect[] {
  return paths.map((path) => ({ kind, path, ...more }));
}

export function removedTrees(paths: string[]): NamedEffect[] {
  return each('remove', paths, { tree: true });
}

export const RELEASE_CHANNELS = ['alpha', 'beta', 'preview'];
