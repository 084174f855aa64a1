import { UNKNOWN } from '../../unknown.js';
import type { Frame, Handler } from '../frame.js';
import { unescape } from './printers.js';

/** Tests that pick files by name, path, time, size, owner or the like. Depth and -type leave a tree doomed. */
const FILTER =
  /^-(i?(l?name|path|wholename|regex)|[acmB](time|min|newer)|newer\w*|used|size|(no)?(user|group)|[ug]id|perm|inum|samefile|links)$/;
const BARE_FILTER = /^-(empty|nouser|nogroup|readable|writable|executable|false)$/;
const OTHER_VALUED = /^-(m(ax|in)depth|x?type|printf|fprint0?|fls|regextype|fstype)$/;
const TARGET_COST = 16;
const EXEC = /^-(exec|ok)(dir)?$/;

/** What the expression has chosen so far. */
class Selection {
  filtered = false;
  maxDepth = Infinity;
  /** False once a negation, a prune or the like makes the names no guide to what is chosen. */
  byNameAlone = true;
  readonly names: string[] = [];

  constructor(private readonly frame: Frame) {}

  /** Glob patterns for the chosen files, with `**` for any depth. */
  targets(starts: string[]): string[] {
    if (this.maxDepth === 0) return starts;
    const leaves = this.leaves();
    const between = this.maxDepth === 1 ? '' : '**/';
    for (const start of starts) this.frame.reader.budget.spend(leaves.length * (start.length + TARGET_COST));
    return starts.flatMap((start) => leaves.map((leaf) => `${start}/${between}${leaf}`));
  }

  private leaves(): string[] {
    if (!this.filtered) return ['*'];
    return this.byNameAlone && this.names.length > 0 ? this.names : [UNKNOWN];
  }
}

export const runFind: Handler = (typed, frame) => {
  const args = typed.slice([...typed, ''].findIndex((word) => !/^(-[HLPEXdsx]|-O\d|--)$/.test(word)));
  const end = [...args, '-'].findIndex((word) => /^[-(!]/.test(word));
  const starts = end ? args.slice(0, end) : ['.'];
  const selection = new Selection(frame);
  // Past a link, or in another case of letters, it finds more than the patterns say.
  if (typed.some((word) => ['-L', '-H', '-follow', '-iname'].includes(word))) frame.doubt();
  const start = frame.settled();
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
      selection.filtered = true;
    } else if (FILTER.test(word)) {
      const value = args[++at] ?? '';
      if (/name|path/.test(word) && /^\*+$/.test(value) && selection.byNameAlone) continue;
      selection.filtered = true;
      if (word === '-name' || word === '-iname') selection.names.push(value);
    } else if (OTHER_VALUED.test(word)) {
      at++;
    } else if (
      ['!', '-not', ','].includes(word) ||
      (['-o', '-or'].includes(word) && !isName(args[at - 2], args[at + 1]))
    ) {
      selection.byNameAlone = false;
    }
  }
  return output ?? print(args, selection.targets(starts), frame);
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

function isName(...words: (string | undefined)[]): boolean {
  return words.every((word) => word === '-name' || word === '-iname');
}

function exec(name: string, words: string[], targets: string[], frame: Frame): string {
  // -execdir runs in the folder of each find, where only `{}` means what it says here.
  const elsewhere = name.endsWith('dir') && words.slice(1).some((word) => !/^(-|\/|\{\}$)/.test(word));
  const job = frame.branched().with({ inDoubt: frame.doubtful || elsewhere });
  const runOn = (target: string): string => {
    for (const word of words) frame.reader.budget.spend(word.length + (word.split('{}').length - 1) * target.length);
    const command = words.map((word) => word.replaceAll('{}', () => target));
    return job.follow(`find ${name}`, 'call', (inner) => inner.child('process').run(command));
  };
  return targets.map(runOn).join('');
}

/** An unfiltered -delete is `rm -rf`. A filtered one is an rm with a token of its own, so it neither meets nor leaves a broader scar. */
function remove(starts: string[], selection: Selection, frame: Frame): void {
  const whole = selection.maxDepth > 1 ? starts : selection.targets(starts);
  const words = selection.filtered ? ['--selected', '--', ...selection.targets(starts)] : ['-rf', '--', ...whole];
  frame.follow('find -delete', 'effect', (inner) => inner.run(['rm', ...words]));
}
