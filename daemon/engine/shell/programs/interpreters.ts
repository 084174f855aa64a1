import type { Effect, Language } from '../../code/effect.js';
import { readCode } from '../../code/read.js';
import type { Frame } from '../frame.js';
import { isTooLong } from '../../limits.js';
import { Options, type OptionSpec } from '../../options.js';
import { run, type Handler } from '../run.js';
import { UNKNOWN } from '../../unknown.js';
import { TOO_LONG } from '../walk.js';
import { readAdded, runInShell } from './shells.js';

interface Interpreter extends OptionSpec {
  language: Language;
  names: RegExp;
  /** Options whose value is code. */
  inline: string;
  /** With one of these options it runs none of the code in view. */
  inert: string;
}

// prettier-ignore
const INTERPRETERS: Interpreter[] = [
  { language: 'python', names: /^(i?python|pypy)[\d.]*$/, inline: '-c', valued: '-c -m -W -X', final: '-c -m',
    inert: '-m -V -h' },
  { language: 'javascript', names: /^(node|nodejs|tsx|ts-node|bun)$/, inline: '-e --eval -p --print', inert: '-c --check -v',
    valued: '-e --eval -p --print -r --require --import --input-type --loader --env-file -C --conditions' },
  { language: 'perl', names: /^perl[\d.]*$/, inline: '-e -E', valued: '-e -E -I', attached: '-i -M -m -F -x -C -d -V',
    inert: '-c -v' },
  { language: 'ruby', names: /^ruby[\d.]*$/, inline: '-e', valued: '-e -r -I -C -E', attached: '-i -F -x -W', inert: '-c' },
];

export function interpreterFor(program: string): Interpreter | undefined {
  return INTERPRETERS.find(({ names }) => names.test(program));
}

export const runInterpreter: Handler = (typed, frame, program) => {
  const interpreter = interpreterFor(program);
  const invocation = frame.reader.reading.invocations.at(-1);
  if (!interpreter || !invocation || !frame.deep) return undefined;
  const { language, inline, inert } = interpreter;
  const options = new Options(language === 'javascript' ? withoutBarePrint(typed) : typed, interpreter, 0);
  const snippets = options.values(inline);
  if (options.has(inert) && !snippets.length) return undefined;
  const [path = '-', ...scriptArgs] = options.rest;
  const file = snippets.length ? { text: snippets.join('\n'), before: '' } : frame.file(path);
  if (!file || file.text === UNKNOWN) return undefined;
  invocation.code = file.text;
  frame.follow(program, 'effect', (inner) =>
    readAdded(file, inner, (text) => readCodeIn(language, text, snippets.length ? options.rest : scriptArgs, inner)),
  );
  return undefined;
};

/** To node, `-pe code` and `-p -e code` both mean `-p code`. */
function withoutBarePrint(args: string[]): string[] {
  return args
    .filter((word, at) => word !== '-p' || args[at + 1] !== '-e')
    .map((word) => (word === '-pe' ? '-e' : word));
}

export function readCodeIn(language: Language, source: string, args: string[], frame: Frame): string {
  if (isTooLong(source)) return frame.giveUp(TOO_LONG);
  const { budget } = frame.reader;
  const process = frame.child('process');
  const surroundings = {
    cwd: frame.cwd,
    args,
    spend: budget.spend,
    variable: (name: string) => process.variable(name),
  };
  budget.spend(source.length);
  for (const effect of readCode(language, source, surroundings)) {
    const doubtful = frame.doubtful || frame.reader.doubt || effect.doubtful;
    const inside = process.child('process').with({ doubtful, stdin: ('stdin' in effect && effect.stdin) || UNKNOWN });
    if (effect.cwd !== undefined) inside.changeFolder(effect.cwd);
    inside.follow(effect.via, 'effect', (inner) => apply(effect, inner));
  }
  return UNKNOWN;
}

function apply(effect: Effect, frame: Frame): string {
  if ('script' in effect) return runInShell(effect.script, frame);
  if ('words' in effect) return run(effect.words, frame);
  frame.write(effect.write, effect.text, effect.append);
  return '';
}
