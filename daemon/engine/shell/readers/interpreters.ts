import { UNKNOWN } from '../../../common/unknown.js';
import { Options, type OptionSpec } from '../../../programs/options.js';
import type { Language } from '../../code/effect.js';
import { versionsOf } from '../files.js';
import type { Handler } from '../frame.js';
import { readVersions } from './agent-text.js';
import { readCodeIn } from './inline-code.js';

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
    inert: '-V -h' },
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
  const module = language === 'python' ? options.value('-m') : undefined;
  if (module)
    return frame.follow(`${program} -m`, 'carrier', (inner) => inner.child('process').run([module, ...options.rest]));
  if (options.has(inert) && !snippets.length) return undefined;
  const [path = '-', ...scriptArgs] = options.rest;
  const args = snippets.length ? options.rest : scriptArgs;
  const versions = snippets.length ? [{ text: snippets.join('\n') }] : versionsOf(path, frame);
  const known = versions.filter(({ text }) => text !== UNKNOWN);
  if (!known.length) return undefined;
  invocation.code = known.map(({ text }) => text).join('\n');
  frame.follow(program, 'effect', (inner) =>
    readVersions(known, inner, (text, at) => readCodeIn(language, text, args, at)),
  );
  return undefined;
};

/** To node, `-pe code` and `-p -e code` both mean `-p code`. */
function withoutBarePrint(args: string[]): string[] {
  return args
    .filter((word, at) => word !== '-p' || args[at + 1] !== '-e')
    .map((word) => (word === '-pe' ? '-e' : word));
}
