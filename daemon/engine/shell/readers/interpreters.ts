import { randomPart, UNKNOWN } from '../../../common/unknown.js';
import { pathIn } from '../../../disk/paths.js';
import { Options, type OptionSpec } from '../../../programs/options.js';
import type { CodeEffect, Language, Surroundings } from '../../code/effect.js';
import { readCode } from '../../code/read.js';
import { isTooLong } from '../../limits.js';
import { versionsOf, write } from '../files.js';
import type { Frame, Handler } from '../frame.js';
import { runInShell } from '../script.js';
import { enterFolder } from '../working-folder.js';
import { readVersions } from './agent-text.js';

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
  const file = snippets.length || path === '-' ? undefined : pathIn(frame.cwd, path);
  frame.follow(program, 'effect', (inner) =>
    readVersions(known, inner, (text, at) => readCodeIn(language, text, args, at, file)),
  );
  return undefined;
};

/** To node, `-pe code` and `-p -e code` both mean `-p code`. */
function withoutBarePrint(args: string[]): string[] {
  return args
    .filter((word, at) => word !== '-p' || args[at + 1] !== '-e')
    .map((word) => (word === '-pe' ? '-e' : word));
}

// Turns what inline code would do into invocations.

export function readCodeIn(language: Language, source: string, args: string[], outer: Frame, file?: string): string {
  if (isTooLong(source)) return outer.giveUp('too-long');
  const { reader } = outer;
  const process = outer.child('process').entering(source).begin();
  const surroundings: Surroundings = {
    cwd: process.cwd,
    args,
    file,
    calls: reader.start.calls,
    spend: reader.budget.spend,
    variable: (name) => process.variable(name),
    randomPart: () => randomPart(++reader.serial),
  };
  reader.budget.spend(source.length);
  const effects = readCode(language, source, surroundings);
  // A program may stop halfway, so later commands cannot rely on any of its steps having run.
  const frameOf = framesOfBranches(outer.trail.length ? process.settled().branched() : process.settled());
  for (const effect of effects) {
    const frame = frameFor(effect, frameOf(effect.branches));
    frame.follow(effect.via, 'effect', (inner) => apply(effect, inner));
  }
  return UNKNOWN;
}

/** Gives each branch of the code one branch of the reading. */
function framesOfBranches(trunk: Frame): (branches: readonly number[]) => Frame {
  const frames = new Map<number, Frame>();
  return (branches) =>
    branches.reduce((outer, branch) => {
      const frame = frames.get(branch) ?? outer.branched();
      frames.set(branch, frame);
      return frame;
    }, trunk);
}

function frameFor(effect: CodeEffect, outer: Frame): Frame {
  const input = { text: ('stdin' in effect && effect.stdin) || UNKNOWN, doubtful: effect.textIsDoubtful };
  const inDoubt = outer.doubtful || effect.doubtful === true;
  const frame = outer.child('process').with({ input, inDoubt, position: effect.position });
  if (effect.cwd !== undefined) enterFolder(effect.cwd, frame);
  for (const [name, value] of effect.environment ?? []) frame.assign(name, [value], true);
  return frame;
}

function apply(effect: CodeEffect, frame: Frame): string {
  if ('script' in effect) return runInShell(effect.script, frame);
  if ('words' in effect) return frame.run(effect.words);
  if ('write' in effect) {
    write(effect.write, { text: effect.text, doubtful: effect.textIsDoubtful }, effect.append, frame);
    return '';
  }
  const making = frame.begin();
  const path = making.resolve(effect.temporary);
  making.record(effect.folder ? ['mktemp', '-d'] : ['mktemp']).makes = path;
  return '';
}
