import type { Frame } from '../frame.js';
import type { AgentFile, Invocation } from '../../invocation.js';
import { splitWords } from '../../options.js';
import { run, type Handler } from '../run.js';
import { DOWNLOAD, UNKNOWN } from '../../unknown.js';
import { newShell, readScript } from '../walk.js';

export const SHELLS = new Set(['sh', 'bash', 'dash', 'zsh', 'ksh', 'ash', 'mksh', 'rbash', 'fish']);

/** Shells take `+o name` as well as `-o name`, and `-c` has no value of its own, so getopt does not fit. */
function shellOptions(args: string[]): { letters: string; operands: string[] } {
  let letters = '';
  let at = 0;
  for (; /^[-+]/.test(args[at] ?? ''); at++) {
    const word = args[at] ?? '';
    if (word === '--' || word === '-') return { letters, operands: args.slice(at + 1) };
    if (word === '--version' || word === '--help') letters += 'n';
    else if (word === '--rcfile' || word === '--init-file') at++;
    else if (!word.startsWith('--')) {
      letters = word.startsWith('-') ? letters + word : letters.replaceAll(word.includes('n') ? 'n' : '+', '');
      at += word.replace(/[^oO]/g, '').length;
    }
  }
  return { letters, operands: args.slice(at) };
}

export const runShell: Handler = (args, frame, shell) => {
  const { letters, operands } = shellOptions(args);
  const [first, ...others] = operands;
  if (letters.includes('n')) return '';
  if (letters.includes('c')) {
    return frame.follow(`${shell} -c`, 'shell', (inner) => readScript(first ?? '', newShell(inner, others)));
  }
  if (first === undefined || letters.includes('s')) return runStdin(shell, operands, frame);
  const file = frame.file(first);
  const stdin = file?.text === frame.stdin ? UNKNOWN : frame.stdin;
  return (
    file &&
    frame.follow(`${shell} ${first}`, 'script', (inner) =>
      readAdded(file, inner, (text) => readScript(text, newShell(inner.with({ stdin }), operands))),
    )
  );
};

export function runStdin(shell: string, args: string[], frame: Frame): string {
  const read = (inner: Frame): string =>
    readScript(frame.stdin, newShell(inner.with({ stdin: UNKNOWN }), [shell, ...args]));
  return frame.stdin === UNKNOWN ? `${UNKNOWN}\n` : frame.follow(shell, 'script', read);
}

/** Text that some program hands to `sh -c`. */
export function runInShell(text: string, frame: Frame): string {
  return frame.follow('sh -c', 'script', (inner) => readScript(text, newShell(inner)));
}

export const runEval: Handler = (args, frame) =>
  frame.follow('eval', 'script', (inner) => readScript(args.slice(args[0] === '--' ? 1 : 0).join(' '), inner));

export const runTrap: Handler = (args, frame) => {
  const [action = '', ...signals] = args.slice(args[0] === '--' ? 1 : 0);
  if (action.startsWith('-') || !signals.length) return '';
  // It runs later, when variables and the folder may have changed.
  const read = (): string =>
    frame.follow('trap', 'script', (inner) => readScript(action, inner.child('subshell').with({ doubtful: true })));
  read();
  if (/^[\w-]+$/.test(action) && !frame.scope.get(`${action}()`)) frame.reader.atExit.push(read);
  return '';
};

export const runSource: Handler = ([path = '', ...args], frame) => {
  const file = frame.file(path);
  if (file && args.length) frame.assign('@', args);
  const read = (inner: Frame, text: string): string => readScript(text, inner.with({ stdin: UNKNOWN }));
  return (
    file && frame.follow(`source ${path}`, 'script', (inner) => readAdded(file, inner, (text) => read(inner, text)))
  );
};

/** `./tidy.sh`, by its `#!` line. Undefined if the agent did not write the file. */
export function runAgentFile(path: string, args: string[], frame: Frame): string | undefined {
  const text = frame.deep ? frame.file(path)?.text : undefined;
  if (text === undefined || text.trim() === UNKNOWN) return undefined;
  // A download that is run by its own name may as well be a binary.
  if (text.startsWith(DOWNLOAD) && !/\.(ba)?sh$/.test(path)) return undefined;
  const interpreter = splitWords(/^#!(.{1,255})/.exec(text)?.[1] ?? 'sh');
  return frame.follow(path, 'carrier', (inner) => run([...interpreter, path, ...args], inner));
}

/** Reads a file and leaves out whatever it would have run before the agent changed it. */
export function readAdded({ text, before }: AgentFile, frame: Frame, read: (text: string) => string): string {
  if (!before) return read(text);
  const { invocations } = frame.reader.reading;
  const start = invocations.length;
  const identity = ({ program, args }: Invocation): string => JSON.stringify([program, args]);
  read(before);
  const old = new Map<string, number>();
  for (const key of invocations.splice(start).map(identity)) old.set(key, (old.get(key) ?? 0) + 1);
  const output = read(text);
  for (const invocation of invocations.splice(start)) {
    const left = old.get(identity(invocation)) ?? 0;
    if (left > 0) old.set(identity(invocation), left - 1);
    else invocations.push(invocation);
  }
  return output;
}
