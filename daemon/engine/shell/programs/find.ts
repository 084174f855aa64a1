import type { Frame } from '../frame.js';
import { run, type Handler } from '../run.js';
import { UNKNOWN } from '../../unknown.js';
import { unescape } from './printers.js';

/** Tests that pick files by name, path, time, size, owner or the like. Depth and -type leave a tree doomed. */
const FILTER =
  /^-(i?(l?name|path|wholename|regex)|[acmB](time|min|newer)|newer\w*|used|size|(no)?(user|group)|[ug]id|perm|inum|samefile|links)$/;
const BARE_FILTER = /^-(empty|nouser|nogroup|readable|writable|executable|false)$/;
const OTHER_VALUED = /^-(m(ax|in)depth|x?type|printf|fprint0?|fls|regextype|fstype)$/;
const EXEC = /^-(exec|ok)(dir)?$/;

/** What the expression has chosen so far. */
class Selection {
  filtered = false;
  maxDepth = Infinity;
  /** False once a negation, a prune or the like makes the names no guide to what is chosen. */
  byNameAlone = true;
  readonly names: string[] = [];

  /** Glob patterns for the chosen files, with `**` for any depth. */
  targets(starts: string[]): string[] {
    if (this.maxDepth === 0) return starts;
    const named = this.byNameAlone && this.names.length > 0;
    const leaves = !this.filtered ? ['*'] : named ? this.names : [UNKNOWN];
    return starts.flatMap((start) => leaves.map((leaf) => `${start}/${this.maxDepth === 1 ? '' : '**/'}${leaf}`));
  }
}

export const runFind: Handler = (typed, frame) => {
  const args = typed.slice([...typed, ''].findIndex((word) => !/^(-[HLPEXdsx]|-O\d|--)$/.test(word)));
  const end = [...args, '-'].findIndex((word) => /^[-(!]/.test(word));
  const starts = end ? args.slice(0, end) : ['.'];
  const selection = new Selection();
  selection.maxDepth = Number(args.includes('-maxdepth') ? args[args.indexOf('-maxdepth') + 1] : Infinity);
  let output: string | undefined;
  for (let at = end; at < args.length; at++) {
    const word = args[at] ?? '';
    if (EXEC.test(word)) {
      const from = at + 1;
      while (++at < args.length && args[at] !== ';' && !(args[at] === '+' && args[at - 1] === '{}'));
      output = (output ?? '') + exec(word, args.slice(from, at), selection.targets(starts), frame);
      // What follows depends on the command's exit status.
      selection.filtered ||= args[at] === ';' && !['echo', 'ls', 'chmod'].includes(args[from] ?? '');
    } else if (word === '-delete') {
      remove(starts, selection, frame);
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
  if (output !== undefined) return output;
  const format = args.includes('-printf')
    ? unescape(args[args.indexOf('-printf') + 1] ?? '')
    : args.includes('-print0')
      ? '%p\0'
      : '%p\n';
  const print = (target: string): string =>
    format.replace(
      /%./g,
      (directive) => (frame.reader.budget.spend(target.length), directive === '%p' ? target : UNKNOWN),
    );
  return selection
    .targets(starts)
    .map((target) => (frame.reader.budget.spend(format.length), print(target)))
    .join('');
};

function isName(...words: (string | undefined)[]): boolean {
  return words.every((word) => word === '-name' || word === '-iname');
}

function exec(name: string, words: string[], targets: string[], frame: Frame): string {
  const runOn = (target: string): string => {
    for (const word of words) frame.reader.budget.spend(word.length + (word.split('{}').length - 1) * target.length);
    const command = words.map((word) => word.replaceAll('{}', () => target));
    return frame.follow(`find ${name}`, 'call', (inner) => run(command, inner.child('process')));
  };
  return targets.map(runOn).join('');
}

/** An unfiltered -delete is `rm -rf`. A filtered one is an rm with a token of its own, so it neither meets nor leaves a broader scar. */
function remove(starts: string[], selection: Selection, frame: Frame): void {
  const whole = selection.maxDepth > 1 ? starts : selection.targets(starts);
  const words = selection.filtered ? ['--selected', '--', ...selection.targets(starts)] : ['-rf', '--', ...whole];
  frame.follow('find -delete', 'effect', (inner) => run(['rm', ...words], inner));
}
