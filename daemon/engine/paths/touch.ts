import { Options } from '../options.js';

/** A path that a call would change. It is absolute, and may hold globs, `..` and UNKNOWN. */
export interface Touch {
  path: string;
  /** A write goes through a final symlink; a removal takes the link itself. */
  kind: 'write' | 'remove';
  /** All that lies under the path changes too. */
  tree?: boolean;
  /** What is copied or moved there. If the path is a folder it may land inside, under its own name. */
  from?: { path: string; inside: boolean; by: 'copy' | 'move' | 'link' };
  /** The path becomes a symlink to this. */
  linksTo?: string;
}

/** `repository` is the top folder of git's working tree, where that is known. */
export type Rule = (args: string[], program: string, repository?: string) => Touch[];

export const written = (path: string): Touch => ({ path, kind: 'write' });
export const removed = (path: string, tree = false): Touch => ({ path, kind: 'remove', tree });

export const removedTree = (path: string): Touch => removed(path, true);

export function operands(touch: (path: string) => Touch, valued = '', skip = 0): Rule {
  return (args) => new Options(args, { valued }).operands.slice(skip).map((path) => touch(path));
}

export const rm: Rule = (args) => {
  const options = new Options(args);
  return options.operands.map((path) => removed(path, options.has('-r -R --recursive')));
};
