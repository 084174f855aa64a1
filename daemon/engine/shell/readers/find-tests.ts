import { basename } from 'node:path/posix';
import { isKnown, UNKNOWN } from '../../../common/unknown.js';
import { hasWildcard, inAnyCase, matchesWildcard } from '../../../common/wildcard.js';
import type { Entry } from '../../../disk/disk.js';
import { isWithin, pathIn } from '../../../disk/paths.js';
import type { Frame } from '../frame.js';

// find's expression, worked out for a file on disk. A test that is not worked out here may go either way.

/** The ways that a test may go for one file, and whether an action may have run on the way. */
interface Outcome {
  mayPass: boolean;
  mayFail: boolean;
  mayAct: boolean;
}

/** `name` is the path as find spells it. */
type Test = (entry: Entry, name: string) => Outcome;

const MINUTE_MS = 60_000;
const UNIT_MS: Record<string, number> = { time: 24 * 60 * MINUTE_MS, min: MINUTE_MS };
const TYPES: Record<string, Entry['kind']> = { f: 'file', d: 'folder', l: 'link' };
const MAX_WORDS = 200;
const EITHER_WAY: Test = () => ({ mayPass: true, mayFail: true, mayAct: false });

const surely =
  (holds: (entry: Entry, name: string) => boolean): Test =>
  (entry, name) => {
    const passes = holds(entry, name);
    return { mayPass: passes, mayFail: !passes, mayAct: false };
  };

const not =
  (test: Test): Test =>
  (entry, name) => {
    const { mayPass, mayFail, mayAct } = test(entry, name);
    return { mayPass: mayFail, mayFail: mayPass, mayAct };
  };

const and =
  (first: Test, second: Test): Test =>
  (entry, name) => {
    const a = first(entry, name);
    if (!a.mayPass) return a;
    const b = second(entry, name);
    return { mayPass: b.mayPass, mayFail: a.mayFail || b.mayFail, mayAct: a.mayAct || b.mayAct };
  };

/** Versions of find round an age in different ways, so within one unit of the limit it may go either way. */
function ageTest(field: 'modified' | 'changed', unit: number, value: string): Test {
  const [, sign, amount] = /^([+-]?)(\d{1,9})$/.exec(value) ?? [];
  if (amount === undefined) return EITHER_WAY;
  return (entry) => {
    const excess = (Date.now() - entry[field]) / unit - Number(amount);
    if (sign === '+') return { mayPass: excess > 0, mayFail: excess < 1, mayAct: false };
    if (sign === '-') return { mayPass: excess < 0, mayFail: excess > -1, mayAct: false };
    return { mayPass: Math.abs(excess) <= 1, mayFail: true, mayAct: false };
  };
}

function valuedTest(word: string, value: string, newerThan: (path: string) => number | undefined): Test {
  const [, stamp, unit = ''] = /^-([mc])(time|min)$/.exec(word) ?? [];
  if (!isKnown(value) || value.includes('\\') || value.includes('[:')) return EITHER_WAY;
  if (stamp) return ageTest(stamp === 'm' ? 'modified' : 'changed', UNIT_MS[unit] ?? NaN, value);
  const pattern = word.startsWith('-i') ? inAnyCase(value) : value;
  if (/^-i?name$/.test(word)) return surely((_, name) => matchesWildcard(pattern, basename(name)));
  if (/^-i?(path|wholename)$/.test(word)) return surely((_, name) => matchesWildcard(pattern, name));
  if (word === '-type' && TYPES[value]) return surely(({ kind }) => kind === TYPES[value]);
  if (word === '-xtype' && value === 'l')
    return and(
      surely(({ kind }) => kind === 'link'),
      EITHER_WAY,
    );
  const time = word === '-newer' ? newerThan(value) : undefined;
  return time === undefined ? EITHER_WAY : surely(({ modified }) => modified > time);
}

class Expression {
  private at = 0;
  hasAction = false;
  maxDepth = Infinity;

  constructor(
    private readonly words: string[],
    private readonly takesValue: (word: string) => boolean,
    private readonly newerThan: (path: string) => number | undefined,
  ) {}

  alternatives(): Test {
    const first = this.sequence();
    return this.take('-o', '-or') ? not(and(not(first), not(this.alternatives()))) : first;
  }

  private sequence(): Test {
    if (['-o', '-or', ')', undefined].includes(this.words[this.at])) return surely(() => true);
    this.take('-a', '-and');
    return and(this.single(), this.sequence());
  }

  private single(): Test {
    if (this.take('!', '-not')) return not(this.single());
    const word = this.words[this.at++] ?? '';
    if (word === '(') {
      const inner = this.alternatives();
      this.take(')');
      return inner;
    }
    if (/^-(exec|ok)/.test(word)) while (this.at < this.words.length && !this.take(';', '+')) this.at++;
    if (word === '-printf') this.at++;
    if (word === '-maxdepth') this.maxDepth = Number(this.words[this.at]);
    if (!/^-(exec|ok|delete|print)/.test(word))
      return this.takesValue(word) ? valuedTest(word, this.words[this.at++] ?? '', this.newerThan) : EITHER_WAY;
    this.hasAction = true;
    return () => ({ mayPass: true, mayFail: true, mayAct: true });
  }

  private take(...wanted: string[]): boolean {
    const isNext = wanted.includes(this.words[this.at] ?? '');
    if (isNext) this.at++;
    return isNext;
  }
}

/** Whether find, started at `start`, may hand a file to one of its actions. */
export function pickerFor(
  words: string[],
  start: string,
  takesValue: (word: string) => boolean,
  frame: Frame,
): (entry: Entry) => boolean {
  const { disk } = frame.reader.start;
  const isUnread =
    words.length > MAX_WORDS || words.some((word) => [',', '-daystart', '-follow', UNKNOWN].includes(word));
  if (!disk || frame.remote || frame.doubtful || isUnread || !isKnown(frame.cwd + start) || hasWildcard(start))
    return () => true;
  const { cwd } = frame;
  const expression = new Expression(words, takesValue, (path) => disk.stat(pathIn(cwd, path))?.mtimeMs);
  const test = expression.alternatives();
  return (entry) => {
    const top = disk.real(pathIn(cwd, start));
    const below = entry.path.slice(top.length);
    if (isWithin(entry.path, top) && below.split('/').length - 1 > expression.maxDepth) return false;
    const { mayPass, mayAct } = test(entry, below ? start.replace(/\/$/, '') + below : start);
    return expression.hasAction ? mayAct : mayPass;
  };
}
