import { basename, dirname } from 'node:path/posix';
import { isFixed, isKnown } from '../../common/unknown.js';
import { hasWildcard, matchesPath } from '../../common/wildcard.js';
import type { Disk } from '../../disk/disk.js';
import { child, isWithin, pathIn } from '../../disk/paths.js';
import type { NamedEffect } from '../../programs/program.js';
import type { Frame } from './frame.js';
import { CWD, STOPS_ON_ERROR, type Position } from './scope.js';

// A list of commands goes on whether or not its `cd` has worked. So the reader follows every folder that the shell may
// be in, by one rule: a `cd` works if its folder is on disk and not removed by then, or an earlier step makes it by name.

const MAX_FOLDERS = 32;

export function positionOf({ scope }: Frame): Position {
  return scope.get(CWD)?.position ?? { here: [] };
}

export function moveTo(position: Position, { scope }: Frame): void {
  const folder = scope.get(CWD);
  const now = folder?.position;
  if (folder && (now?.here !== position.here || now.ifFailed !== position.ifFailed))
    scope.set(CWD, { ...folder, position });
}

export function union(...lists: (string[] | undefined)[]): string[] {
  const [first = [], ...others] = lists.filter((list) => list !== undefined).filter((list) => list.length);
  return others.every((list) => list === first) ? first : [...new Set([first, ...others].flat())].slice(0, MAX_FOLDERS);
}

/** Where the shell may be once several branches have joined again. */
export function joined(positions: Position[]): Position {
  const failures = positions.map(({ ifFailed }) => ifFailed);
  return {
    here: union(...positions.map(({ here }) => here)),
    ifFailed: failures.some(Boolean) ? union(...failures) : undefined,
  };
}

/** The next command runs whatever came of the last one, unless `set -e` is on. */
export function goOn(frame: Frame): void {
  const { here, ifFailed } = positionOf(frame);
  if (ifFailed) moveTo({ here: frame.scope.get(STOPS_ON_ERROR) ? here : union(here, ifFailed) }, frame);
}

/** Reads a function's body or a loop's turn. After a `return` or a `continue` in it, the shell goes on all the same. */
export function resuming(frame: Frame, read: () => string): string {
  const { waysOut } = frame.scope;
  const before = positionOf(frame);
  const output = read();
  const { here, ifFailed } = positionOf(frame);
  if (frame.scope.waysOut > waysOut && !here.length)
    moveTo({ here, ifFailed: union(ifFailed, before.here, before.ifFailed) }, frame);
  return output;
}

/** Where `cd path` leads. A shell that is not followed, as on another machine, gets wherever it wants. */
export function positionAfterMove(path: string, frame: Frame): Position {
  const after = { here: [] as string[], ifFailed: [] as string[] };
  for (const folder of positionOf(frame).here) {
    const target = pathIn(folder, path);
    // `cd -` and `$PWD` may name a folder that the shell was only taken to be in.
    const meant = isFolderByNow(target, frame) ? [target] : frame.reader.mistakenFolders.get(path);
    if (meant) after.here.push(...meant);
    else after.ifFailed.push(folder);
  }
  return { here: union([...new Set(after.here)]), ifFailed: after.ifFailed };
}

/** For a program that is told where to run, and does nothing if it cannot get there. */
export function enterFolder(path: string, frame: Frame): void {
  frame.setFolder(path, { here: positionAfterMove(path, frame).here });
}

/** For the words of `test` or `[[ ]]`. The disk decides `-d path`, and any other test may go either way. */
export function noteTest(words: string[], frame: Frame): void {
  const { here } = positionOf(frame);
  const [operator, path] = words;
  if (operator !== '-d' || path === undefined || words.slice(2).some((word) => word !== ']'))
    return moveTo({ here, ifFailed: here }, frame);
  const isThere = (folder: string): boolean => isFolderByNow(pathIn(folder, path), frame);
  // What is not known may be missing too.
  const ifFailed = here.filter((folder) => !isThere(folder) || !isKnown(pathIn(folder, path)));
  moveTo({ here: here.filter(isThere), ifFailed }, frame);
}

export function isFolderByNow(folder: string, frame: Frame, isReadingLast = false): boolean {
  const { reader, remote } = frame;
  const { disk } = reader.start;
  if (!disk || remote || !isFixed(folder) || hasWildcard(folder)) return true;
  const effects = reader.effectsSoFar(isReadingLast);

  const isFolderBefore = (end: number, path: string): boolean => {
    for (let at = end - 1; at >= 0; at--) {
      reader.budget.spend(1);
      const effect = effects[at];
      if (effect && makes(effect, path, (other) => isFolderBefore(at, other))) {
        // A step that may not run is enough to judge by, but not to spare or except anything.
        if (!frame.isIn(effect.branch) && !disk.isFolder(path)) frame.doubt();
        return true;
      }
      if (effect && removes(effect, path, disk)) return false;
    }
    return isKnown(path) && disk.isFolder(path);
  };
  return isFolderBefore(effects.length, folder);
}

function makes(
  { path, folder, from, tree, linksTo }: NamedEffect,
  wanted: string,
  wasFolder: (path: string) => boolean,
): boolean {
  if (folder === 'with parents') return isWithin(path, wanted);
  if (folder) return path === wanted && wasFolder(dirname(path));
  if (!from || !(tree || linksTo) || !isWithin(wanted, path) || !isFixed(from.path) || hasWildcard(from.path))
    return false;
  const landing = from.inside && wasFolder(path) ? child(path, basename(from.path)) : path;
  return (
    isWithin(wanted, landing) && wasFolder(dirname(landing)) && wasFolder(from.path + wanted.slice(landing.length))
  );
}

function removes({ kind, path, tree, onlyIfEmpty }: NamedEffect, wanted: string, disk: Disk): boolean {
  if (kind !== 'remove' || !isFixed(path)) return false;
  if (tree) return matchesPath(path.split('/'), wanted.split('/'), true);
  return onlyIfEmpty === true && path === wanted && !disk.children(wanted).length;
}
