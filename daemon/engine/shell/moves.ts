import type { Frame } from './frame.js';
import { CWD, STOPS_ON_ERROR, type Binding } from './scope.js';

// A list of commands goes on whether or not its `cd` has worked, unless the script takes care.

const MAX_FOLDERS = 8;

/** Where a shell stands before one command of a list. */
export interface Position {
  folder?: Binding;
  waysOut: number;
}

export function positionOf({ scope }: Frame): Position {
  return { folder: scope.get(CWD), waysOut: scope.waysOut };
}

/** Notes the paths that the words of `test` or `[[ ]]` look for. */
export function noteTested(words: string[], frame: Frame): void {
  for (const [at, word] of words.entries()) {
    if (words[at - 1] === '-d' || words[at - 1] === '-e')
      frame.reader.testedPaths.add(frame.settled().begin().resolve(word));
  }
}

/** Notes where the rest of a list runs if the command that has just been read failed to change the folder. */
export function noteUncheckedMove({ folder: from, waysOut }: Position, isBare: boolean, frame: Frame): void {
  const { scope, reader } = frame;
  const folder = scope.get(CWD);
  if (!from || !folder) return;
  if (scope.waysOut > waysOut) {
    // As in `cd a || exit`, or a look at `$?` after it.
    if (folder.before) scope.set(CWD, { ...folder, before: undefined });
    return;
  }
  // As in `if [ -d a ]; then cd a; …`.
  const followsTest = isBare && reader.testedPaths.has(frame.cwd);
  if (folder === from || followsTest || scope.get(STOPS_ON_ERROR)) return;
  scope.set(CWD, { ...folder, before: [...from.values, ...(from.before ?? [])].slice(0, MAX_FOLDERS) });
}
