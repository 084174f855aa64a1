import { EMPTY, UNKNOWN } from '../../../common/unknown.js';
import type { Frame } from '../frame.js';

const TARGET_COST = 16;

/** A chosen file has one of these names. Undefined if it may have any. */
type Names = string[] | undefined;

function either(alternatives: Names[]): Names {
  return alternatives.every((names) => names !== undefined) ? alternatives.flat() : undefined;
}

/** A part of find's expression in brackets, or the whole of it. */
interface Group {
  /** The alternatives before the last `-o`. */
  earlier: Names[];
  current: Names;
  isNegated: boolean;
}

/** What find's expression has chosen so far. Tests other than names only narrow it, so it errs towards more files. */
export class Selection {
  filtered = false;
  maxDepth = Infinity;
  /** The test that is being read follows a `!`. */
  isNegated = false;
  private group: Group = { earlier: [], current: undefined, isNegated: false };
  private readonly outer: Group[] = [];
  private readonly prints: Names[] = [];

  constructor(private readonly frame: Frame) {}

  filter(name?: string): void {
    this.filtered = true;
    const saysMore = this.group.current === undefined || this.group.current[0] === EMPTY;
    if (name !== undefined && !this.isNegated && saysMore) this.group.current = [name];
  }

  print(): void {
    this.prints.push(this.names);
  }

  /** Moves past an operator, a test or an action. */
  pass(word: string): void {
    const { group, isNegated } = this;
    this.isNegated = (word === '!' || word === '-not') && !isNegated;
    if (word === '(') {
      this.outer.push(group);
      this.group = { earlier: [], current: undefined, isNegated };
    } else if (word === ')') {
      this.frame.reader.budget.spend(group.earlier.flat().length);
      this.group = this.outer.pop() ?? group;
      if (!group.isNegated) this.group.current ??= either([...group.earlier, group.current]);
    } else if (['-o', '-or', ','].includes(word)) {
      group.earlier.push(group.current);
      group.current = undefined;
    }
  }

  /** Glob patterns for the files that an action gets at this point, with `**` for any depth. */
  targets(starts: string[]): string[] {
    return this.patterns(starts, this.names);
  }

  /** With no `-print` of its own, find prints what any alternative has chosen. */
  printed(starts: string[]): string[] {
    const { earlier, current } = this.group;
    return this.patterns(starts, either(this.prints.length ? this.prints : [...earlier, current]));
  }

  private get names(): Names {
    this.frame.reader.budget.spend(this.outer.length);
    return this.group.current ?? this.outer.findLast(({ current }) => current)?.current;
  }

  private patterns(starts: string[], names: Names): string[] {
    if (this.maxDepth === 0) return starts;
    // A name that is wholly unknown would stand for a path of any depth.
    const [between, unknown] = this.maxDepth === 1 ? ['', `${UNKNOWN}*`] : ['**/', UNKNOWN];
    const leaves = names ?? [this.filtered ? unknown : '*'];
    for (const start of starts) this.frame.reader.budget.spend(leaves.length * (start.length + TARGET_COST));
    return starts.flatMap((start) => leaves.map((leaf) => `${start}/${between}${leaf}`));
  }
}
