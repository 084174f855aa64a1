import { quote } from '../../../common/text.js';
import type { Frame } from '../frame.js';
import { Options, splitWords } from '../../options.js';
import { run, type Handler } from '../run.js';
import { UNKNOWN } from '../../unknown.js';
import { unescape } from './printers.js';
import { runInShell } from './shells.js';

// Programs that run a command on each item of their input.

const XARGS = {
  valued: '-a --arg-file -d --delimiter -E -I -J -L -n --max-args -P --max-procs -s --max-chars -R -S',
  attached: '-i -e -l',
};

function fillIn(template: string, marker: string, item: string, frame: Frame): string {
  const pieces = template.split(marker);
  frame.reader.budget.spend(template.length + (pieces.length - 1) * item.length);
  return pieces.join(item);
}

export const runXargs: Handler = (args, frame) => {
  const options = new Options(args, XARGS, 0);
  const command = options.rest.length ? options.rest : ['echo'];
  const marker = options.has('-I -J -i --replace') ? options.value('-I -J -i --replace') || '{}' : undefined;
  const items = xargsItems(options, marker !== undefined, frame);
  const runOnce = (words: string[]): string =>
    frame.follow('xargs', 'wrapper', (inner) => run(words, inner.child('process').with({ stdin: UNKNOWN })));
  if (marker) return items.map((item) => runOnce(command.map((word) => fillIn(word, marker, item, frame)))).join('');
  if (options.value('-n --max-args') === '1') return items.map((item) => runOnce([...command, item])).join('');
  return runOnce([...command, ...items]);
};

function xargsItems(options: Options, byLine: boolean, frame: Frame): string[] {
  if (!frame.deep) return [UNKNOWN];
  const input = frame.textOf(options.value('-a --arg-file') ?? '-');
  const delimiter = options.has('-0 --null') ? '\0' : unescape(options.value('-d --delimiter') ?? '');
  const lines = (): string[] => input.split('\n').map((line) => splitWords(line).join(' '));
  const items = (delimiter ? input.split(delimiter) : byLine ? lines() : splitWords(input)).filter(Boolean);
  return items.length ? items : [UNKNOWN];
}

const PARALLEL = {
  valued:
    '-j --jobs -P -n -N -L -S --sshlogin -a --arg-file -I -d --colsep --delay --timeout --retries --joblog --halt',
};

export const runParallel: Handler = (args, frame) => {
  const options = new Options(args, PARALLEL, 0);
  if (options.has('--dry-run --dryrun')) return undefined;
  const end = [...options.rest, ':::'].findIndex((word) => word.startsWith(':::'));
  const words = options.rest.slice(0, end);
  const template = (options.has('-q --quote') ? words.map(quote) : words).join(' ');
  const given = options.rest.slice(end + 1).filter((word) => !word.startsWith(':::'));
  const fromStdin = end === options.rest.length && !options.has('-a --arg-file');
  const items = fromStdin
    ? frame.stdin.split(/[\n\0]/).filter(Boolean)
    : options.rest[end] === ':::'
      ? given
      : [UNKNOWN];
  const marker = options.value('-I') || '{}';
  const job = (item: string): string => {
    if (!template) return item;
    return fillIn(template.includes(marker) ? template : `${template} ${marker}`, marker, quote(item), frame);
  };
  const read = (inner: Frame): string =>
    items.map((item) => runInShell(job(item), inner.with({ stdin: UNKNOWN }))).join('');
  return frame.follow('parallel', 'carrier', read);
};
