import { DOWNLOAD, isFixed, isKnown, UNKNOWN } from '../../../common/unknown.js';
import { Options, splitWords } from '../../../programs/options.js';
import { textOf, versionsOf } from '../files.js';
import { UNKNOWN_INPUT, type Frame, type Handler } from '../frame.js';
import { IN_DOUBT, STOPS_ON_ERROR, type Scope } from '../scope.js';
import { readInNewShell, readScript, runInShell } from '../script.js';
import { enterFolder } from '../working-folder.js';
import { readVersions } from './agent-text.js';

export const SHELLS = new Set(['sh', 'bash', 'dash', 'zsh', 'ksh', 'ash', 'mksh', 'rbash', 'fish']);

const SHELLS_OWN = ['IFS', 'PWD', 'OLDPWD', 'BASH_SOURCE'];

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

export const runShell: Handler = (args, outer, shell) => {
  const { letters, operands } = shellOptions(args);
  const stopsOnError = letters.includes('e');
  // zsh's options can make it act as bash does, so its text is read both ways too.
  const frame = (stopsOnError ? outer.child('subshell') : outer).with({ mayBeZsh: outer.deep && shell === 'zsh' });
  if (stopsOnError) frame.assign(STOPS_ON_ERROR, [], true);
  const [first, ...others] = operands;
  if (letters.includes('n')) return '';
  if (letters.includes('c')) {
    frame.reader.noteSplit(first ?? '');
    return frame.follow(`${shell} -c`, 'shell', (inner) => readInNewShell(first ?? '', inner, others));
  }
  if (first === undefined || letters.includes('s')) return runStdin(shell, operands, frame);
  const versions = versionsOf(first, frame);
  if (!versions.length) return undefined;
  const input = versions[0]?.text === frame.input.text ? UNKNOWN_INPUT : frame.input;
  return frame.follow(`${shell} ${first}`, 'script', (inner) =>
    readVersions(versions, inner.with({ input }), (text, at) => readInNewShell(text, at, operands)),
  );
};

export function runStdin(shell: string, args: string[], frame: Frame): string {
  const text = frame.stdin;
  const read = (inner: Frame): string => readInNewShell(text, inner.with({ input: UNKNOWN_INPUT }), [shell, ...args]);
  return text === UNKNOWN ? `${UNKNOWN}\n` : frame.follow(shell, 'script', read);
}

/**
 * Unread text that runs in this shell may assign to anything, as a settings file does to its defaults. A temporary name
 * and what the call was started with are left alone, or no clean-up after `source venv/bin/activate` would be spared.
 */
function doubtAssignments({ scope, reader }: Frame): void {
  for (let owner: Scope | undefined = scope; owner; owner = owner.kind === 'subshell' ? owner.parent : undefined) {
    reader.budget.spend(owner.own.size);
    for (const [name, binding] of owner.own) {
      const isGiven = !/^[a-z_]\w*$/i.test(name) || SHELLS_OWN.includes(name) || name in reader.start.variables;
      if (isGiven || scope.get(name) !== binding || !binding.values.every(isKnown)) continue;
      scope.set(name, { ...binding, branch: IN_DOUBT });
    }
  }
}

export const runEval: Handler = (args, frame) => {
  const text = args.slice(args[0] === '--' ? 1 : 0).join(' ');
  frame.reader.noteSplit(text);
  const output = frame.follow('eval', 'script', (inner) => readScript(text, inner));
  if (!isFixed(text)) doubtAssignments(frame);
  return output;
};

export const runSource: Handler = ([path = '', ...args], frame) => {
  const versions = versionsOf(path, frame);
  if (!versions.length) {
    doubtAssignments(frame);
    return undefined;
  }
  if (args.length) frame.assign('@', args);
  return frame.follow(`source ${path}`, 'script', (inner) =>
    readVersions(versions, inner.with({ input: UNKNOWN_INPUT }), readScript),
  );
};

/** `./tidy.sh`, by its `#!` line. Undefined if the agent did not write the file. */
export function runAgentFile(path: string, args: string[], frame: Frame): string | undefined {
  const texts = frame.deep ? versionsOf(path, frame).map(({ text }) => text) : [];
  // A download that is run by its own name may as well be a binary.
  const isScript = (text: string): boolean =>
    text.trim() !== UNKNOWN &&
    !text.slice(0, 80).includes('\0') &&
    (!text.startsWith(DOWNLOAD) || /\.(ba)?sh$/.test(path));
  const interpreters = new Set(texts.filter(isScript).map((text) => /^#!(.{1,255})/.exec(text)?.[1] ?? 'sh'));
  const runBy = (line: string): string =>
    frame.follow(path, 'carrier', (inner) => inner.run([...splitWords(line), path, ...args]));
  return interpreters.size ? [...interpreters].map(runBy).join('') : undefined;
}

const SCHEDULE = /^[ \t]*(?:@\w+|[\d*][^ \t]*(?:[ \t]+[^ \t]+){4})[ \t]+/;

/** The commands of a new table, which cron runs from the home folder. */
export const runCrontab: Handler = (args, frame) => {
  const options = new Options(args, { valued: '-u' });
  if (options.has('-l -r -e -n -T -V')) return undefined;
  const lines = textOf(options.operands[0] ?? '-', frame).split('\n');
  const cron = frame.settled().later().child('process').with({ input: UNKNOWN_INPUT });
  enterFolder(cron.variable('HOME'), cron);
  for (const line of lines) {
    const schedule = SCHEDULE.exec(line)?.[0];
    if (schedule) cron.follow('cron', 'carrier', (inner) => runInShell(line.slice(schedule.length), inner));
  }
  return '';
};
