import type { Move, Route } from '../invocation.js';
import type { Frame } from './frame.js';
import { conditionOf, isCall, type Node } from './nodes.js';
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

/** Notes the paths that the words of `test` or `[[ ]]` look for. */
export function noteTested(words: string[], frame: Frame): void {
  for (const [at, word] of words.entries()) {
    if (words[at - 1] === '-d' || words[at - 1] === '-e')
      frame.reader.testedPaths.add(frame.settled().begin().resolve(word));
  }
}

/** Notes whether the rest of a list, after the command that has just been read, needs the last move to have worked. */
export function noteListGoesOn(command: Node, before: Position, frame: Frame): void {
  const mayHaveLeft = frame.scope.waysOut > before.waysOut;
  if (hasMoved(before, frame)) {
    if (mayHaveLeft) goOnIf('worked', frame);
    else if (!cannotSlip(command, frame)) goOnIf('tried', frame);
  } else if (mayHaveLeft && isCheck(command) && routeOf(frame)?.onlyIf === 'tried') {
    // As in `cd a; [ $? = 0 ] || exit`.
    goOnIf('worked', frame);
  }
}

/** Notes that what is read next runs because a command has failed. */
export function noteFailure(failed: Node | undefined, before: Position, frame: Frame): void {
  if (hasMoved(before, frame)) goOnIf(isMove(failed) ? 'failed' : 'tried', frame);
}

/** Notes that the two sides of a `||` have met again. */
export function noteRecovery(before: Position, frame: Frame): void {
  if (!hasMoved(before, frame) || routeOf(frame)?.onlyIf !== 'failed') return;
  goOnIf(frame.scope.waysOut > before.waysOut ? 'worked' : 'tried', frame);
}

/** The arms of an `if` or a `case`. Each starts where the shell stood before the first. */
export class Fork {
  private readonly start?: Route;
  private readonly moved: Route[] = [];
  private readonly stayed: Route[] = [];
  /** As in `if [ -d a ]; then cd a; fi`, where the disk tells which arm is taken. */
  private goesByDisk = false;

  constructor(private readonly frame: Frame) {
    this.start = routeOf(frame);
  }

  arm(read: () => string): string {
    const { frame } = this;
    setRoute(this.start, frame);
    const before = positionOf(frame);
    const output = read();
    const end = routeOf(frame);
    if (end && hasMoved(before, frame)) {
      this.moved.push(end);
      this.goesByDisk ||= isInTestedFolder(frame);
    } else if (end && frame.scope.waysOut === before.waysOut) this.stayed.push(end);
    return output;
  }

  join(): void {
    const last = this.moved.at(-1);
    if (!last) return setRoute(this.start, this.frame);
    const otherEnds = [...this.moved.slice(0, -1), ...(this.goesByDisk ? [] : this.stayed)];
    const others = [...otherEnds, ...this.moved.flatMap((end) => end.others ?? [])].slice(0, MAX_ARMS);
    setRoute({ ...last, others }, this.frame);
  }
}

/** As in `if [ -d a ]; then cd a; …` and `set -e; cd a; …`. */
function cannotSlip(command: Node, frame: Frame): boolean {
  if (command.type === 'Command' && isInTestedFolder(frame)) return true;
  if (!frame.scope.get(STOPS_ON_ERROR)) return false;
  // `set -e` overlooks a command whose status is asked for.
  if (command.type === 'AndOr') return !command.commands.slice(0, -1).some(isMove);
  return command.type !== 'If' || !isMove(conditionOf(command).command);
}

function isCheck(command: Node | undefined): boolean {
  if (command?.type === 'AndOr') return isCheck(command.commands[0]);
  return (
    isCall(command, '[', 'test') || ['If', 'Case', 'TestCommand', 'ArithmeticCommand'].includes(command?.type ?? '')
  );
}

function isMove(command: Node | undefined): boolean {
  return isCall(command, 'cd', 'pushd');
}

function isInTestedFolder(frame: Frame): boolean {
  return frame.reader.testedPaths.has(frame.cwd);
}

function hasMoved({ lastMove }: Position, frame: Frame): boolean {
  return routeOf(frame)?.last !== lastMove;
}

function goOnIf(onlyIf: Route['onlyIf'], frame: Frame): void {
  const route = routeOf(frame);
  if (route) setRoute({ ...route, onlyIf }, frame);
}

function routeOf({ scope }: Frame): Route | undefined {
  return scope.get(CWD)?.route;
}

function setRoute(route: Route | undefined, { scope }: Frame): void {
  const folder = scope.get(CWD);
  if (folder && folder.route !== route) scope.set(CWD, { ...folder, route });
}
