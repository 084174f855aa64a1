import { EMPTY, UNKNOWN } from '../../../common/unknown.js';
import { inAnyCase } from '../../../common/wildcard.js';
import type { Frame, Handler } from '../frame.js';
import { unescape } from './printers.js';
import { Selection } from './selection.js';

/** Tests that pick files by name, path, time, size, owner or the like. Depth and -type leave a tree doomed. */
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
