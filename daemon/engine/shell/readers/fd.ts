import { UNKNOWN } from '../../../common/unknown.js';
import { inAnyCase } from '../../../common/wildcard.js';
import { Options } from '../../../programs/options.js';
import type { Handler } from '../frame.js';

const VALUED =
  '-d --max-depth --min-depth --exact-depth -E --exclude -t --type -e --extension -S --size --changed-within ' +
  '--changed-before -o --owner -c --color -j --threads --max-results --ignore-file --search-path --base-directory';
const EXEC = ['-x', '--exec', '-X', '--exec-batch'];
const PLACEHOLDER = /\{(?:\/{0,2}|\/?\.)\}/g;

/** fd skips hidden and ignored files and may heed case, so what it finds is only a possibility. */
export const runFd: Handler = (args, frame, program) => {
  const execAt = [...args, '-x'].findIndex((word) => EXEC.includes(word));
  const endAt = [...args, ';'].indexOf(';', execAt);
  const options = new Options([...args.slice(0, execAt), ...args.slice(endAt + 1)], { valued: VALUED });
  const [pattern = '', ...paths] = options.operands;
  const starts = [...paths, ...options.values('--search-path')];
  const leaves = leavesOf(pattern, options).map(inAnyCase);
  frame.reader.budget.spend((starts.length + 1) * leaves.length * args.join().length);
  const found = (starts.length ? starts : ['.']).flatMap((start) => leaves.map((leaf) => `${start}/**/${leaf}`));
  frame.doubt();

  const command = args.slice(execAt + 1, endAt);
  if (!command.length) return found.map((path) => path + (options.has('-0 --print0') ? '\0' : '\n')).join('');
  const template = command.some((word) => word.match(PLACEHOLDER)) ? command : [...command, '{}'];
  const job = frame.settled().branched();
  const runOn = (path: string): string => {
    frame.reader.budget.spend(template.join().length * path.length);
    const words = template.map((word) => word.replace(PLACEHOLDER, (mark) => (mark === '{}' ? path : UNKNOWN)));
    return job.follow(`${program} --exec`, 'call', (inner) => inner.child('process').run(words));
  };
  return found.map(runOn).join('');
};

/** Globs that cover the names which fd picks. */
function leavesOf(pattern: string, options: Options): string[] {
  const extensions = options.values('-e --extension');
  if (extensions.length) return extensions.map((extension) => `*.${extension.replace(/^\./, '')}`);
  if (options.has('-p --full-path')) return [UNKNOWN];
  if (options.has('-g --glob')) return [/^[^{]+$/.test(pattern) ? pattern : UNKNOWN];
  const [, start, text, end] = /^(\^?)((?:[\w.-]|\\\.)*)(\$?)$/.exec(pattern) ?? [];
  if (text === undefined) return [UNKNOWN];
  const glob = text.replace(/\\?\./g, (dot) => (dot === '.' ? '?' : '.'));
  return [glob ? `${start ? '' : '*'}${glob}${end ? '' : '*'}` : '*'];
}
