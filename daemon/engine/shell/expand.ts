import { basename } from 'node:path/posix';
import { forEachChild } from 'unbash';
import type { HereDoc, LiteralPart, ParsedScript, SyntaxNode, Word, WordPart } from 'unbash';
import { expandBraces } from './braces.js';
import type { Frame } from './frame.js';
import { expandParameter, valuesOf } from './parameters.js';
import { isKnown, UNKNOWN } from '../unknown.js';
import { walkScript } from './walk.js';

export const DEFAULT_IFS = ' \t\n';
const WORD_COST = 16;
const SPLIT_AFTER = ['SimpleExpansion', 'ParameterExpansion', 'CommandExpansion'];

/** The arguments that a word becomes. Globs stay as they are written. */
export function expandWord(word: Word, frame: Frame): string[] {
  if (!word.parts) return [expandText(word, frame)];
  const words = frame.deep ? expandBraces(word.parts, frame.reader.budget) : [word.parts];
  return words.flatMap((parts) => splitFields(parts, frame));
}

/** The value of a word where the shell does not split it, as in an assignment. */
export function expandText(word: Word, frame: Frame): string {
  frame.reader.budget.spend(WORD_COST + (word.parts ? 0 : word.value.length));
  if (!word.parts) return withTilde(word, frame);
  return word.parts.map((part, index) => expandPart(part, frame, index === 0).join(' ')).join('');
}

export function expandHereDoc({ body, delimiter, operator }: HereDoc, frame: Frame): string {
  const unescaped = (): string => body.text.replace(/\\(?:([$`\\])|\n)/g, '$1');
  const expanded = (): string | undefined => body.parts?.map((part) => expandPart(part, frame).join(' ')).join('');
  const text = delimiter?.quoted ? body.text : (expanded() ?? unescaped());
  return operator === '<<-' ? text.replace(/^\t+/gm, '') : text;
}

/** Reads the commands inside something whose value does not matter, such as `[[ ]]` or arithmetic. */
export function visitSubstitutions(node: SyntaxNode, frame: Frame): void {
  if (node.type === 'Script') substitute('$()', node, frame);
  else forEachChild(node, (child) => visitSubstitutions(child, frame));
}

function splitFields(parts: readonly WordPart[], frame: Frame): string[] {
  const fields: string[] = [];
  let open = false;
  const add = (text: string, startsField: boolean, keepEmpty: boolean): void => {
    if (startsField) open = false;
    if (!text && !keepEmpty) return;
    frame.reader.budget.spend(WORD_COST);
    fields.push((open ? (fields.pop() ?? '') : '') + text);
    open = true;
  };
  for (const [position, part] of parts.entries()) {
    const splits = SPLIT_AFTER.includes(part.type);
    const values = expandPart(part, frame, position === 0);
    const pieces = splits ? values.flatMap((value) => splitAtIfs(value, frame)) : values;
    pieces.forEach((piece, index) => add(piece, index > 0, !splits));
  }
  return fields;
}

export function splitAtIfs(text: string, frame: Frame): string[] {
  const ifs = frame.variable('IFS');
  const separators = isKnown(ifs) ? ifs : DEFAULT_IFS;
  return text.split(new RegExp(`[${separators.replace(/[\\\]^-]/g, '\\$&')}]+`));
}

/** One value, or one for each element of `$@` or an array. */
function expandPart(part: WordPart, frame: Frame, first = false): string[] {
  const values = valuesOfPart(part, frame, first);
  for (const value of values) frame.reader.budget.spend(value.length + 1);
  return values;
}

function valuesOfPart(part: WordPart, frame: Frame, first: boolean): string[] {
  switch (part.type) {
    case 'Literal':
      return [first ? withTilde(part, frame) : part.value];
    case 'SingleQuoted':
      return [part.value];
    case 'AnsiCQuoted':
      return [part.value.split('\0', 1).join('')];
    case 'DoubleQuoted':
    case 'LocaleString':
      return part.parts.length ? joinQuoted(part.parts.map((child) => expandPart(child, frame))) : [''];
    case 'SimpleExpansion':
      return valuesOf(part.text.slice(1), undefined, frame) ?? [UNKNOWN];
    case 'ParameterExpansion':
      return expandParameter(part, frame);
    case 'CommandExpansion':
      return [withoutFinalNewlines(substitute('$()', part.script, frame))];
    case 'ProcessSubstitution':
      return [pipeTo(part.operator, part.script, frame)];
    default:
      visitSubstitutions(part, frame);
      return [part.type === 'ArithmeticExpansion' ? UNKNOWN : part.text];
  }
}

function joinQuoted(children: string[][]): string[] {
  const fields: string[] = [];
  for (const values of children) {
    values.forEach((value, index) => fields.push((index === 0 ? (fields.pop() ?? '') : '') + value));
  }
  return fields;
}

function withoutFinalNewlines(text: string): string {
  let end = text.length;
  while (text[end - 1] === '\n') end--;
  return text.slice(0, end);
}

function withTilde({ text, value }: Word | LiteralPart, frame: Frame): string {
  const [whole, name = '', user] = (text.includes('~') && /^(\w+=)?~([\w.+-]*)(?=\/|$)/.exec(text)) || [];
  if (whole === undefined) return value;
  const home = frame.variable(user === '+' ? 'PWD' : user === '-' ? 'OLDPWD' : 'HOME');
  return name + (['', '+', '-', basename(home)].includes(user ?? '') ? home : UNKNOWN) + value.slice(whole.length);
}

function substitute(name: string, script: ParsedScript | undefined, frame: Frame): string {
  const { reader } = frame;
  const doubt = reader.doubt;
  const first = reader.reading.invocations.length;
  const output = frame.follow(name, 'substitution', (inner) =>
    script ? walkScript(script, inner.child('subshell')) : inner.giveUp('is nested too deeply to read'),
  );
  reader.doubt = doubt || reader.reading.invocations.slice(first).some((invocation) => invocation.doubtful);
  return output;
}

/** A process substitution, as the name of a file that stands for its pipe. */
function pipeTo(operator: '<' | '>', script: ParsedScript | undefined, frame: Frame): string {
  const path = `/dev/fd/${100 + frame.reader.serial++}`;
  const run = (stdin: string): string => substitute(`${operator}()`, script, frame.with({ stdin }));
  const text = run(operator === '<' ? frame.stdin : UNKNOWN);
  if (operator === '<') frame.reader.files.set(path, { text, before: '' });
  else frame.reader.sinks.set(path, run);
  return path;
}
