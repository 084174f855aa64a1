import type { Move, Route } from '../invocation.js';
import type { Frame } from './frame.js';
import { CWD, STOPS_ON_ERROR } from './scope.js';

// A list of commands goes on whether or not its `cd` has worked, unless the script takes care.

const MAX_ARMS = 16;

/** Where a shell stands before a command. */
export interface Position {
  lastMove?: Move;
  waysOut: number;
}

export function positionOf(frame: Frame): Position {
  return { lastMove: routeOf(frame)?.last, waysOut: frame.scope.waysOut };
}

function routeOf({ scope }: Frame): Route | undefined {
  return scope.get(CWD)?.route;
}

function setRoute(route: Route | undefined, { scope }: Frame): void {
  const folder = scope.get(CWD);
  if (folder && folder.route !== route) scope.set(CWD, { ...folder, route });
}

/** Notes the paths that the words of `test` or `[[ ]]` look for. */
export function noteTested(words: string[], frame: Frame): void {
  for (const [at, word] of words.entries()) {
    if (words[at - 1] === '-d' || words[at - 1] === '-e')
      frame.reader.testedPaths.add(frame.settled().begin().resolve(word));
  }
}

/** Notes whether what follows the command that has just been read still runs if that failed to change the folder. */
export function noteUncheckedMove({ lastMove, waysOut }: Position, isBare: boolean, frame: Frame): void {
  const route = routeOf(frame);
  if (!route) return;
  const hasMoved = route.last !== lastMove;
  if (frame.scope.waysOut > waysOut) {
    // As in `cd a || exit`, or a look at `$?` after it.
    if (hasMoved || !route.onlyIf) setRoute({ ...route, onlyIf: 'worked' }, frame);
    return;
  }
  // As in `set -e; cd a; …` and `if [ -d a ]; then cd a; …`.
  const isChecked = isBare && (frame.scope.get(STOPS_ON_ERROR) || frame.reader.testedPaths.has(frame.cwd));
  if (hasMoved && !isChecked) setRoute({ ...route, onlyIf: undefined }, frame);
}

/** Notes that what follows runs because a command has failed. `isMove` says that it was the `cd` itself. */
export function noteFailure({ lastMove }: Position, isMove: boolean, frame: Frame): void {
  const route = routeOf(frame);
  if (route && route.last !== lastMove) setRoute({ ...route, onlyIf: isMove ? 'failed' : undefined }, frame);
}

/** The arms of an `if` or a `case`. Each starts where the shell stood before the first. */
export class Fork {
  private readonly start?: Route;
  private end?: Route;

  constructor(private readonly frame: Frame) {
    this.start = routeOf(frame);
  }

  arm(read: () => string): string {
    const { frame, start, end } = this;
    setRoute(start, frame);
    const output = read();
    const route = routeOf(frame);
    if (route && route.last !== start?.last) {
      const earlier = end ? [end.last, ...(end.others ?? [])] : [];
      this.end = { ...route, others: [...(route.others ?? []), ...earlier].slice(0, MAX_ARMS) };
    }
    setRoute(this.end ?? start, frame);
    return output;
  }
}
