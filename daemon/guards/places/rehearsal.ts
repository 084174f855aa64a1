import type { Invocation, Move, Route } from '../../engine/invocation.js';
import { pathIn } from '../../engine/paths/join.js';
import { UNKNOWN } from '../../engine/unknown.js';
import { conductOf } from '../sparing/programs.js';
import { Folders } from './folders.js';

/** Where a shell is after a move. A move that `&&` or `||` passes over keeps the outcome of the one before it. */
interface Outcome {
  folder: string;
  worked: boolean;
}

const NOWHERE: Outcome = { folder: UNKNOWN, worked: true };

/** Plays a call's moves against the disk, in order, to find where each invocation would really run. */
export class Rehearsal {
  private readonly folders = new Folders();
  private readonly outcomes = new Map<Move, Outcome>();
  /** The branches that hold a move which is passed over. */
  private readonly untaken = new Set<number | undefined>();
  /** For each folder that the reader took the shell to be in: where it really was. `$PWD` and `cd -` lead there. */
  private readonly mistaken = new Map<string, string>();
  private hasRunUnread = false;

  /** Takes the call's invocations one by one, and returns the folders in which to judge each. */
  run(invocation: Invocation, next: Invocation | undefined): string[] {
    const { cwd, route, branches, remote } = invocation;
    if (remote) return [cwd];
    const { folder, worked } = route ? this.outcomeOf(route.last) : { folder: cwd, worked: true };
    if (!this.isReached(route, branches)) return [cwd];
    if (folder !== cwd) this.mistaken.set(cwd, folder);
    this.folders.note({ ...invocation, cwd: folder });
    // A program that runs in the wrong folder cannot be counted on to make anything.
    const hasSlipped = !worked && route?.onlyIf === 'tried';
    this.hasRunUnread ||= !hasSlipped && isUnread(invocation, next);
    const others = (route?.others ?? [])
      .filter((each) => this.isReached(each, []))
      .map(({ last }) => this.outcomeOf(last).folder);
    // The rehearsal can be wrong, so the folder that the words name still counts.
    const named = folder !== cwd && this.folders.mayHave(cwd) ? [cwd] : [];
    return [...new Set([folder, ...others, ...named])];
  }

  private isReached(route: Route | undefined, branches: readonly number[]): boolean {
    if (branches.some((branch) => this.untaken.has(branch))) return false;
    if (!route || route.onlyIf === 'tried') return true;
    return this.outcomeOf(route.last).worked === (route.onlyIf === 'worked');
  }

  /** Each move is played when it is first met, so that only what ran before it counts. */
  private outcomeOf(last: Move): Outcome {
    const unplayed: Move[] = [];
    let move: Move | undefined = last;
    for (; move && !this.outcomes.has(move); move = move.from?.last) unplayed.push(move);
    let outcome = (move && this.outcomes.get(move)) ?? NOWHERE;
    for (const each of unplayed.reverse()) {
      outcome = this.play(each, outcome);
      this.outcomes.set(each, outcome);
    }
    return outcome;
  }

  private play({ path, branches, from }: Move, before: Outcome): Outcome {
    if (!this.isReached(from, branches)) {
      this.untaken.add(branches.at(-1));
      return before;
    }
    const folder = pathIn(before.folder, path);
    const isStart = !from;
    if (isStart || this.hasRunUnread || this.folders.mayHave(folder)) return { folder, worked: true };
    const meant = this.mistaken.get(path) ?? before.folder;
    return { folder: meant, worked: meant !== before.folder };
  }
}

/** Whether it may make any folder. What a shell or a wrapper runs is read on its own. */
function isUnread(invocation: Invocation, next: Invocation | undefined): boolean {
  const carriesNext = next?.trail[invocation.trail.length]?.name.includes(invocation.program);
  // If it may be a mere reader, the place gets the benefit of the doubt.
  return !carriesNext && ['opaque', 'restores'].includes(conductOf({ ...invocation, mayBeNamesake: false }));
}
