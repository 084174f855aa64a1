import { EMPTY, UNKNOWN, WITH_HIDDEN, withoutHiddenMark } from '../../../common/unknown.js';
import { inAnyCase } from '../../../common/wildcard.js';
import type { Entry } from '../../../disk/disk.js';
import { isRelative } from '../../../disk/paths.js';
import type { Frame, Handler } from '../frame.js';
import { pickerFor } from './find-tests.js';
import { unescape } from './printers.js';

/**
 * Tests that pick files by name, path, time, size, owner or the like. Depth and -type are not among them, since -delete
 * with only those still wrecks a tree.
 */
const FILTER =
  /^-(i?(l?name|path|wholename|regex)|[acmB](time|min|newer)|newer\w*|used|size|(no)?(user|group)|[ug]id|perm|inum|samefile|links)$/;
const BARE_FILTER = /^-(empty|nouser|nogroup|readable|writable|executable|false)$/;
const OTHER_VALUED = /^-(m(ax|in)depth|x?type|printf|fprint0?|fls|regextype|fstype)$/;
const EXEC = /^-(exec|ok)(dir)?$/;

export const runFind: Handler = (typed, frame) => {
  const args = typed.slice([...typed, ''].findIndex((word) => !/^(-[HLPEXdsx]|-O\d|--)$/.test(word)));
  const end = [...args, '-'].findIndex((word) => /^[-(!]/.test(word));
  const starts = end ? args.slice(0, end) : ['.'];
  const selection = new Selection(frame);
  // Past a link, or among letters whose cases differ by locale, it finds more than the patterns say.
  if (typed.some((word) => ['-L', '-H', '-follow', '-iname'].includes(word))) frame.doubt();
  const start = frame.settled();
  const takesValue = (word: string): boolean => FILTER.test(word) || OTHER_VALUED.test(word);
  selection.pickerAt = (folder) => pickerFor(args.slice(end), folder, takesValue, start);
  selection.testsOtherType = args.some((word, at) => /^-x?type$/.test(word) && args[at + 1] !== 'f');
  selection.maxDepth = Number(args.includes('-maxdepth') ? args[args.indexOf('-maxdepth') + 1] : Infinity);
  let output: string | undefined;
  for (let at = end; at < args.length; at++) {
    const word = args[at] ?? '';
    if (EXEC.test(word)) {
      const from = at + 1;
      while (++at < args.length && args[at] !== ';' && !(args[at] === '+' && args[at - 1] === '{}'));
      output = (output ?? '') + exec(word, args.slice(from, at), selection.targets(starts), start);
      // What follows depends on the command's exit status.
      selection.filtered ||= args[at] === ';' && !['echo', 'ls', 'chmod'].includes(args[from] ?? '');
    } else if (word === '-delete') {
      remove(starts, selection, start);
    } else if (BARE_FILTER.test(word)) {
      selection.filter(word === '-empty' ? EMPTY : undefined);
    } else if (FILTER.test(word)) {
      const value = args[++at] ?? '';
      const matchesAll = /name|path/.test(word) && /^\*+$/.test(value) && !selection.isNegated;
      if (!matchesAll) selection.filter({ '-name': value, '-iname': inAnyCase(value) }[word]);
    } else if (OTHER_VALUED.test(word)) {
      at++;
    }
    if (/^-print[0f]?$/.test(word)) selection.print();
    selection.pass(word);
  }
  return output ?? print(args, selection.printed(starts), frame);
};

function print(args: string[], targets: string[], frame: Frame): string {
  const ending = args.includes('-print0') ? '\0' : '\n';
  const format = args.includes('-printf') ? unescape(args[args.indexOf('-printf') + 1] ?? '') : `%p${ending}`;
  const directives = format.split('%').length;
  const lineFor = (target: string): string => {
    frame.reader.budget.spend(format.length + directives * target.length);
    return format.replace(/%./g, (directive) => (directive === '%p' ? target : UNKNOWN));
  };
  return targets.map(lineFor).join('');
}

function exec(name: string, words: string[], targets: string[], frame: Frame): string {
  // -execdir runs in the folder of each file found, so any relative path but `{}` leads somewhere unknown.
  const elsewhere = name.endsWith('dir') && words.slice(1).some((word) => !/^(-|\/|\{\}$)/.test(word));
  const job = frame.branched().with({ inDoubt: frame.doubtful || elsewhere });
  const runOn = (target: string): string => {
    for (const word of words) frame.reader.budget.spend(word.length + (word.split('{}').length - 1) * target.length);
    const command = words.map((word) => word.replaceAll('{}', () => target));
    return job.follow(`find ${name}`, 'call', (inner) => inner.child('process').run(command));
  };
  return targets.map(runOn).join('');
}

/**
 * An unfiltered -delete is `rm -rf`. A filtered one is an rm with a token of its own, so it neither matches a scar on
 * plain rm nor creates one.
 */
function remove(starts: string[], selection: Selection, frame: Frame): void {
  const whole = selection.maxDepth > 1 ? selection.trees(starts) : selection.targets(starts);
  const words = selection.filtered ? ['--selected', '--', ...selection.targets(starts)] : ['-rf', '--', ...whole];
  frame.follow('find -delete', 'effect', (inner) => inner.run(['rm', ...words]));
}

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
class Selection {
  filtered = false;
  /** The expression tests for a type other than plain files, so it may leave those. */
  testsOtherType = false;
  maxDepth = Infinity;
  pickerAt?: (start: string) => (entry: Entry) => boolean;
  /** The test that is being read follows a `!`. */
  isNegated = false;
  private group: Group = { earlier: [], current: undefined, isNegated: false };
  private readonly outer: Group[] = [];
  private readonly own = new Set<string>();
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

  /** The folders that an unfiltered `-delete` is taken to remove whole, less what a test of type leaves. */
  trees(starts: string[]): string[] {
    return this.testsOtherType && !this.filtered ? starts.map((start) => this.noted(start, start)) : starts;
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
    const [between, unknown] = this.maxDepth === 1 ? [WITH_HIDDEN, `${UNKNOWN}*`] : ['**/', UNKNOWN];
    const leaves = names ?? [this.filtered ? unknown : '*'];
    for (const start of starts) this.frame.reader.budget.spend(leaves.length * (start.length + TARGET_COST));
    return starts.flatMap((start) => leaves.map((leaf) => this.noted(`${start}/${between}${leaf}`, start)));
  }

  /** Keeps find's tests beside a pattern, for whatever is done to it later. */
  private noted(pattern: string, start: string): string {
    const { reader, cwd } = this.frame;
    const path = withoutHiddenMark(isRelative(pattern) ? `${cwd}/${pattern}` : pattern);
    if (this.own.has(path)) return pattern;
    this.own.add(path);
    // Two sets of tests for one pattern cannot be told apart.
    const mayLeave = this.filtered || this.testsOtherType || this.maxDepth < Infinity;
    const picker = mayLeave && !reader.finds.has(path) ? this.pickerAt?.(start) : undefined;
    reader.finds.set(path, picker ?? (() => true));
    return pattern;
  }
}
