/** Lists of options are written as they are typed, with spaces between: `-n --adjustment`. */
export interface OptionSpec {
  /** Options whose value is the rest of the word, else the next word. */
  valued?: string;
  /** Options whose value, if any, is the rest of the word: `sed -i.bak`. */
  attached?: string;
  /** Options known to take no value. `readingsOf` reads an option that no list has in both ways. */
  bare?: string;
  /** For a program with too many valued options to list: all but these take a value. */
  switches?: string;
  /** Options after which every word is left for the command: `python -m`. */
  final?: string;
  /** No option follows the kept operands: in `docker run image -c x`, -c is the container's. */
  endsAtOperands?: boolean;
}

const lists = new Map<string, string[]>();
const MAX_LISTS = 5000;

function listed(names: string): string[] {
  let list = lists.get(names);
  if (!list) {
    if (lists.size >= MAX_LISTS) lists.clear();
    lists.set(names, (list = names.split(' ')));
  }
  return list;
}

/** A command line, read the way getopt_long reads it. */
export class Options {
  readonly flags: { name: string; value?: string }[] = [];
  readonly operands: string[] = [];
  /** The words from the first operand past `keep`, untouched: the command that a wrapper runs. */
  readonly rest: string[] = [];
  /** How many operands came before `--`, if it was there. */
  dashesAt?: number;
  /** The positions of unlisted options whose next word may or may not be their value. */
  readonly unsure: number[] = [];
  abbreviations = true;

  constructor(
    args: readonly string[],
    private readonly spec: OptionSpec = {},
    keep = Infinity,
    /** The positions in `unsure` to read in the less usual way. */
    readonly reversed: readonly number[] = [],
  ) {
    for (let at = 0; at < args.length; at++) {
      const word = args[at] ?? '';
      const last = this.flags.at(-1);
      const isPastFinal = last !== undefined && this.isAmong(last.name, spec.final);
      const ended = isPastFinal || (spec.endsAtOperands && this.operands.length === keep);
      if (!ended && this.dashesAt === undefined && word.startsWith('-') && word !== '-') {
        if (word === '--') this.dashesAt = this.operands.length;
        else if (this.readOption(word, at, args[at + 1])) at++;
      } else if (this.operands.length < keep && !isPastFinal) {
        this.operands.push(word);
      } else {
        this.rest = args.slice(at);
        break;
      }
    }
  }

  has(names = ''): boolean {
    return this.flags.some(({ name }) => this.isAmong(name, names));
  }

  values(names = ''): string[] {
    return this.flags.flatMap(({ name, value }) => (value !== undefined && this.isAmong(name, names) ? [value] : []));
  }

  value(names?: string): string | undefined {
    return this.values(names).at(-1);
  }

  private isAmong(name: string, names = ''): boolean {
    if (!names) return false;
    const abbreviated = this.abbreviations && name.length > 2 && name.startsWith('--');
    return listed(names).some((full) => (abbreviated ? full.startsWith(name) : full === name));
  }

  private takesValue(name: string): boolean {
    const { valued, switches, bare = '' } = this.spec;
    // An option's whole name is never short for a longer one.
    if (listed(bare).includes(name)) return false;
    return switches === undefined ? this.isAmong(name, valued) : !listed(switches).includes(name);
  }

  /** Whether an option at the end of its word takes the next word as its value. */
  private takesNext(name: string, position: number, next: string | undefined): boolean {
    const usually = this.takesValue(name);
    if (next === undefined || next.startsWith('-')) return usually;
    const { valued, attached, switches, bare, final } = this.spec;
    if ([valued, attached, switches, bare, final].some((names) => this.isAmong(name, names))) return usually;
    this.unsure.push(position);
    return usually !== this.reversed.includes(position);
  }

  /** Returns whether the next word was used as a value. */
  private readOption(word: string, position: number, next: string | undefined): boolean {
    if (word.startsWith('--')) {
      const [, typed = '', value] = /^([^=]*)(?:=(.*))?$/s.exec(word) ?? [];
      const name = typed.toLowerCase();
      const takesNext = value === undefined && this.takesNext(name, position, next);
      this.flags.push({ name, value: takesNext ? next : value });
      return takesNext;
    }
    for (let at = 1; at < word.length; at++) {
      const name = `-${word.charAt(at)}`;
      const isLast = at === word.length - 1;
      if (isLast && this.takesNext(name, position, next)) {
        this.flags.push({ name, value: next });
        return true;
      }
      if (this.isAmong(name, this.spec.attached) || (!isLast && this.takesValue(name))) {
        this.flags.push({ name, value: word.slice(at + 1) });
        return false;
      }
      // Each letter is added once, so that a huge cluster of options gives a short list.
      if (word.indexOf(word.charAt(at), 1) === at) this.flags.push({ name });
    }
    return false;
  }
}

const MAX_READINGS = 32;

/**
 * The ways to read a command line when an option that no list has may or may not take the next word. The usual
 * reading comes first, then those that differ from it in one option, in two, and so on.
 */
export function readingsOf(args: readonly string[], spec: OptionSpec = {}, keep = Infinity): Options[] {
  const readings = [new Options(args, spec, keep)];
  for (const { unsure, reversed } of readings) {
    for (const position of unsure.filter((each) => each > (reversed.at(-1) ?? -1))) {
      if (readings.length === MAX_READINGS) return readings;
      readings.push(new Options(args, spec, keep, [...reversed, position]));
    }
  }
  return readings;
}

/** Splits at blanks, honouring quotes and backslashes but expanding nothing, as xargs and `env -S` do. */
export function splitWords(text: string): string[] {
  const words: string[] = [];
  let inWord = false;
  for (const [token, single, double, escaped] of text.matchAll(/'([^']*)'|"([^"]*)"|\\(.)|\s+|[^\s'"\\]+/gs)) {
    const blank = /^\s/.test(token);
    if (!blank) words.push((inWord ? (words.pop() ?? '') : '') + (single ?? double ?? escaped ?? token));
    inWord = !blank;
  }
  return words;
}
