/** Lists of options are written as they are typed, with spaces between: `-n --adjustment`. */
export interface OptionSpec {
  /** Options whose value is the rest of the word, else the next word. */
  valued?: string;
  /** Options whose value, if any, is the rest of the word: `sed -i.bak`. */
  attached?: string;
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
  abbreviations = true;

  constructor(
    args: readonly string[],
    private readonly spec: OptionSpec = {},
    keep = Infinity,
  ) {
    for (let at = 0; at < args.length; at++) {
      const word = args[at] ?? '';
      const last = this.flags.at(-1);
      const ended =
        (spec.endsAtOperands && this.operands.length === keep) || (last && this.isAmong(last.name, spec.final));
      if (!ended && this.dashesAt === undefined && word.startsWith('-') && word !== '-') {
        if (word === '--') this.dashesAt = this.operands.length;
        else if (this.readOption(word, args[at + 1])) at++;
      } else if (this.operands.length < keep) {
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
    const { valued, switches } = this.spec;
    return switches === undefined ? this.isAmong(name, valued) : !listed(switches).includes(name);
  }

  /** Returns whether the next word was used as a value. */
  private readOption(word: string, next: string | undefined): boolean {
    if (word.startsWith('--')) {
      const [, typed = '', value] = /^([^=]*)(?:=(.*))?$/s.exec(word) ?? [];
      const name = typed.toLowerCase();
      const takesNext = value === undefined && this.takesValue(name);
      this.flags.push({ name, value: takesNext ? next : value });
      return takesNext;
    }
    for (let at = 1; at < word.length; at++) {
      const name = `-${word.charAt(at)}`;
      const valued = this.takesValue(name);
      if (valued || this.isAmong(name, this.spec.attached)) {
        const takesNext = valued && at === word.length - 1;
        this.flags.push({ name, value: takesNext ? next : word.slice(at + 1) });
        return takesNext;
      }
      // Once each, so that a huge cluster stays small.
      if (word.indexOf(word.charAt(at), 1) === at) this.flags.push({ name });
    }
    return false;
  }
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
