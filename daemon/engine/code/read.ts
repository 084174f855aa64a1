import { UNKNOWN } from '../../common/unknown.js';
import type { CodeEffect, Language, Surroundings } from './effect.js';
import { Evaluator } from './evaluate.js';
import { parseJavaScript } from './javascript.js';
import type { Library } from './library-common.js';
import { libraryFor, mayAct } from './library.js';
import { parsePerl } from './perl.js';
import { parsePython } from './python.js';
import { parseRuby } from './ruby.js';
import type { Node, Spend } from './tree.js';

const PARSERS: Record<Language, (source: string, spend: Spend) => Node> = {
  python: parsePython,
  javascript: parseJavaScript,
  perl: parsePerl,
  ruby: parseRuby,
};

/**
 * What a program would do, in order, without running it. Throws only what `surroundings.spend` throws, or a
 * RangeError when the nesting is too deep for the stack.
 */
export function readCode(language: Language, source: string, surroundings: Surroundings): CodeEffect[] {
  if (!mayAct(language, source, surroundings.calls)) return [];
  return evaluate(language, source, surroundings, libraryFor(language, surroundings.calls));
}

export function evaluate(
  language: Language,
  source: string,
  surroundings: Surroundings,
  library: Library,
): CodeEffect[] {
  const spend: Spend = (characters) => surroundings.spend(characters);
  const { cwd, args, file } = surroundings;
  const evaluator = new Evaluator((code) => PARSERS[language](code, spend), library, {
    cwd,
    file,
    args: language === 'javascript' && !expectsInlineArguments(source) ? [UNKNOWN, ...args] : args,
    variable: (name) => surroundings.variable(name),
    randomPart: () => surroundings.randomPart(),
    spend,
  });
  return evaluator.read(source);
}

/** Under `node -e` the arguments start at `argv[1]`, and in a script at `argv[2]`. The code shows which it expects. */
function expectsInlineArguments(source: string): boolean {
  return /argv(\[1\]|\.slice\(1\))/.test(source) && !source.includes('argv.slice(2)');
}
