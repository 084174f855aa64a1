import { quote } from '../../../common/text.js';
import { UNKNOWN } from '../../../common/unknown.js';
import { splitWords, type Options } from '../../../programs/options.js';
import { textOf } from '../files.js';
import { UNKNOWN_INPUT, type Frame, type Handler } from '../frame.js';
import { runInShell } from '../script.js';
import { unescape } from './printers.js';
import { eachReading } from './readings.js';

// Programs that run a command on each item of their input.

const XARGS = {
  valued:
    '-a --arg-file -d --delimiter -E -I -J -L -n --max-args -P --max-procs -s --max-chars -R -S --process-slot-var',
  attached: '-i -e -l',
  bare: '-0 --null -o --open-tty -p --interactive -r --no-run-if-empty -t --verbose -x --exit --replace --eof --max-lines --show-limits',
};

function fillIn(template: string, marker: string, item: string, frame: Frame): string {
  const pieces = template.split(marker);
  frame.reader.budget.spend(template.length + (pieces.length - 1) * item.length);
  return pieces.join(item);
}

export const runXargs: Handler = (args, frame) => eachReading(args, XARGS, 0, frame, readXargs);

function readXargs(options: Options, frame: Frame): string {
  const command = options.rest.length ? options.rest : ['echo'];
  const marker = options.has('-I -J -i --replace') ? options.value('-I -J -i --replace') || '{}' : undefined;
  const items = xargsItems(options, marker !== undefined, frame);
  const job = frame.settled().branched().with({ input: UNKNOWN_INPUT });
  const runOnce = (words: string[]): string =>
    job.follow('xargs', 'wrapper', (inner) => inner.child('process').run(words));
  if (marker) return items.map((item) => runOnce(command.map((word) => fillIn(word, marker, item, frame)))).join('');
  const size = Math.max(parseInt(options.value('-n --max-args') ?? ''), 0) || items.length;
  const batches = Array.from({ length: Math.ceil(items.length / size) }, (_, at) =>
    items.slice(at * size, (at + 1) * size),
  );
  return batches.map((batch) => runOnce([...command, ...batch])).join('');
}

function xargsItems(options: Options, byLine: boolean, frame: Frame): string[] {
  if (!frame.deep) return [UNKNOWN];
  const input = textOf(options.value('-a --arg-file') ?? '-', frame);
  frame.reader.budget.spend(input.length);
  const delimiter = options.has('-0 --null') ? '\0' : unescape(options.value('-d --delimiter') ?? '');
  if (!delimiter && !byLine) frame.reader.noteSplit(input);
  const items = splitItems(input, delimiter, byLine).filter(Boolean);
  return items.length ? items : [UNKNOWN];
}

function splitItems(input: string, delimiter: string, byLine: boolean): string[] {
  if (delimiter) return input.split(delimiter);
  return byLine ? input.split('\n').map((line) => splitWords(line).join(' ')) : splitWords(input);
}

const PARALLEL = {
  valued:
    '-j --jobs -P -n -N -L -S --sshlogin -a --arg-file -I -d --colsep --delay --timeout --retries --joblog --halt',
  bare: '-0 --null -k --keep-order -q --quote -X -m -u --ungroup -v -t --bar --eta --progress --tag --will-cite --lb --line-buffer',
};

export const runParallel: Handler = (args, frame) => eachReading(args, PARALLEL, 0, frame, readParallel);

function readParallel(options: Options, frame: Frame): string | undefined {
  if (options.has('--dry-run --dryrun')) return undefined;
  const end = [...options.rest, ':::'].findIndex((word) => word.startsWith(':::'));
  const words = options.rest.slice(0, end);
  const template = (options.has('-q --quote') ? words.map(quote) : words).join(' ');
  const items = parallelItems(options, end, frame);
  const marker = options.value('-I') || '{}';
  const job = (item: string): string => {
    if (!template) return item;
    return fillIn(template.includes(marker) ? template : `${template} ${marker}`, marker, quote(item), frame);
  };
  // GNU parallel changes the items if it has `{.}` or the like, or several sources.
  if (/\{[\d./#%=]/.test(template) || options.rest.slice(end + 1).includes(':::')) frame.doubt();
  const jobs = frame.settled().branched().with({ input: UNKNOWN_INPUT });
  return jobs.follow('parallel', 'carrier', (inner) => items.map((item) => runInShell(job(item), inner)).join(''));
}

function parallelItems(options: Options, end: number, frame: Frame): string[] {
  const [separator, ...given] = options.rest.slice(end);
  if (separator === ':::') return given.filter((word) => !word.startsWith(':::'));
  return separator || options.has('-a --arg-file') ? [UNKNOWN] : frame.stdin.split(/[\n\0]/).filter(Boolean);
}
