import { basename } from 'node:path/posix';
import {
  forEachChild,
  type ArithmeticCommandExpansion,
  type CommandExpansionPart,
  type HereDoc,
  type LiteralPart,
  type ProcessSubstitutionPart,
  type SyntaxNode,
  type Word,
  type WordPart,
} from 'unbash';
import { isKnown, UNKNOWN } from '../../common/unknown.js';
import { hasWildcard } from '../../common/wildcard.js';
import { expandBraces } from './braces.js';
import { openPipe } from './files.js';
import { UNKNOWN_INPUT, type Frame } from './frame.js';
import type { Input } from './reader.js';
import { expandParameter, valuesOf } from './parameters.js';
import { Source } from './scope.js';
import { DEFAULT_IFS, inSubshell, readParsed, readScript } from './script.js';
import { plainGlobs, qualifierCode, withPlainBrackets } from './zsh/globs.js';
import { flaggedName } from './zsh/parameters.js';

type Substitution = CommandExpansionPart | ProcessSubstitutionPart | ArithmeticCommandExpansion;

const WORD_COST = 16;
/** The parser scans these again at each level of nesting. */
const PARSED_WHEN_USED = ['CommandExpansion', 'ProcessSubstitution', 'ParameterExpansion', 'ArithmeticExpansion'];
const PARSE_COST = 4;
const SPLIT_AFTER = ['SimpleExpansion', 'ParameterExpansion', 'CommandExpansion'];

/** The arguments that a word becomes. Globs stay as they are written. */
export function expandWord(word: Word, frame: Frame, isGlobbed = true): string[] {
  return fieldsOf(word, frame).flatMap((field) => (isGlobbed ? globsOf(field, frame) : withPlainBrackets(field)));
}

/** The files that a redirect writes. zsh writes to each that a list, a brace or a glob names. */
export function expandTargets(word: Word, frame: Frame): string[] {
  const isSeveral = (part: WordPart): boolean =>
    part.type === 'BraceExpansion' ||
    (part.type === 'ParameterExpansion' && frame.scope.get(part.parameter)?.isList === true) ||
    (part.type === 'SimpleExpansion' && frame.scope.get(part.text.slice(1))?.isList === true);
  if (word.parts?.some(isSeveral) && frame.takesZshWay()) return expandWord(word, frame);
  return globsOf(joinParts(word, frame), frame);
}

function globsOf(field: string, frame: Frame): string[] {
  for (const code of qualifierCode(field)) {
    frame.branched().follow('glob qualifier', 'script', (inner) => readScript(code, inner));
  }
  return plainGlobs(field, frame.reader.budget);
}

function fieldsOf(word: Word, frame: Frame): string[] {
  if (!word.parts) return [joinParts(word, frame)];
  const words = frame.deep ? expandBraces(word.parts, frame.reader.budget) : [word.parts];
  const fields = words.flatMap((parts) => splitFields(parts, frame));
  if (fields.length === 1) noteLines(fields[0] ?? '', word, frame);
  return fields;
}

/** The value of a word where the shell does not split it, as in an assignment. */
export function expandText(word: Word, frame: Frame): string {
  return withPlainBrackets(joinParts(word, frame));
}

function joinParts(word: Word, frame: Frame): string {
  frame.reader.budget.spend(WORD_COST + (word.parts ? 0 : word.value.length));
  if (!word.parts) return withTilde(word, frame);
  const text = word.parts.map((part, index) => expandPart(part, frame, index === 0).join(' ')).join('');
  noteLines(text, word, frame);
  return text;
}

/** Text of several lines may be run later, and each of its commands then has a line of its own. */
function noteLines(text: string, typed: { text: string; pos: number }, frame: Frame): void {
  if (typed.text.includes('\n')) frame.noteOrigin(text, frame.source.originAt(typed.pos), typed.text);
}

export function expandHereDoc({ body, delimiter, operator }: HereDoc, frame: Frame): string {
  const unescaped = (): string => body.text.replace(/\\(?:([$`\\])|\n)/g, '$1');
  const expanded = (): string | undefined => body.parts?.map((part) => expandPart(part, frame).join(' ')).join('');
  const indented = delimiter?.quoted ? body.text : (expanded() ?? unescaped());
  const text = operator === '<<-' ? indented.replace(/^\t+/gm, '') : indented;
  frame.reader.budget.spend(text.length);
  noteLines(text, body, frame);
  return text;
}

/** Reads the commands inside something whose value does not matter, such as `[[ ]]` or arithmetic. */
export function visitSubstitutions(node: SyntaxNode, frame: Frame): void {
  chargeParsing(node, frame);
  if ('script' in node) substitute('$()', node, frame);
  else forEachChild(node, (child) => visitSubstitutions(child, frame));
}

function chargeParsing({ type, pos, end }: SyntaxNode, frame: Frame): void {
  const cost = PARSE_COST + 2 * frame.trail.length;
  frame.reader.budget.spend(PARSED_WHEN_USED.includes(type) ? cost * (end - pos) : 1);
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
    const isExpansion = SPLIT_AFTER.includes(part.type);
    const values = expandPart(part, frame, position === 0);
    const splits = isExpansion && isSplit(part, values, frame);
    if (splits && values.some(hasWildcard) && separatorsOf(frame).includes(' ')) frame.reader.noteSplit(values.join());
    const pieces = splits ? values.flatMap((value) => splitAtIfs(value, frame)) : values;
    pieces.forEach((piece, index) => add(piece, index > 0, !isExpansion));
  }
  return fields;
}

/** zsh splits what a command prints, but a variable only when asked to, as in `${=name}`. */
function isSplit(part: WordPart, values: string[], frame: Frame): boolean {
  if (part.type === 'CommandExpansion' || !frame.mayBeZsh) return true;
  if (part.type === 'ParameterExpansion' && flaggedName(part)) return part.text.includes('=');
  return values.every((value) => splitAtIfs(value, frame).length === 1) || !frame.takesZshWay();
}

function separatorsOf(frame: Frame): string {
  const ifs = frame.variable('IFS');
  return isKnown(ifs) ? ifs : DEFAULT_IFS;
}

export function splitAtIfs(text: string, frame: Frame): string[] {
  const separators = separatorsOf(frame);
  return text.split(new RegExp(`[${separators.replace(/[\\\]^-]/g, '\\$&')}]+`));
}

/** One value, or one for each element of `$@` or an array. */
function expandPart(part: WordPart, frame: Frame, first = false): string[] {
  chargeParsing(part, frame);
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
      return part.parts.length ? joinQuoted(part.parts.map((child) => expandQuoted(child, frame))) : [''];
    case 'SimpleExpansion':
      return valuesOf(part.text.slice(1), undefined, frame) ?? [UNKNOWN];
    case 'ParameterExpansion':
      return expandParameter(part, frame, { expandText, visitSubstitutions });
    case 'CommandExpansion':
      return [withoutFinalNewlines(substitute('$()', part, frameOf(part, frame)))];
    case 'ProcessSubstitution':
      return [pipeTo(part, frame)];
    default:
      visitSubstitutions(part, frame);
      return [part.type === 'ArithmeticExpansion' ? UNKNOWN : part.text];
  }
}

/** In quotes, only `@` keeps a list's items apart. zsh's `"$list"` joins them. */
function expandQuoted(part: WordPart, frame: Frame): string[] {
  const values = expandPart(part, frame);
  const isJoined = values.length !== 1 && !/[@*]|^\$\{[!=]/.test(part.text);
  return isJoined ? [values.join(' ')] : values;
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

const TILDE_VARIABLES = new Map([
  ['+', 'PWD'],
  ['-', 'OLDPWD'],
]);

function withTilde({ text, value }: Word | LiteralPart, frame: Frame): string {
  const [whole, name = '', user = ''] = (text.includes('~') && /^(\w+=)?~([\w.+-]*)(?=\/|$)/.exec(text)) || [];
  if (whole === undefined) return value;
  const home = frame.variable(TILDE_VARIABLES.get(user) ?? 'HOME');
  return name + (['', '+', '-', basename(home)].includes(user) ? home : UNKNOWN) + value.slice(whole.length);
}

/** Backticks with escapes in them are parsed from a copy, whose positions say nothing about the script's lines. */
function frameOf({ text, pos }: CommandExpansionPart, frame: Frame): Frame {
  const copied = text.startsWith('`') && text.includes('\\');
  return copied ? frame.with({ source: new Source('', frame.source.originAt(pos)) }) : frame;
}

function substitute(name: string, { script, text, pos }: Substitution, frame: Frame): string {
  if (!script) return frame.deep ? frame.giveUp('too-nested') : UNKNOWN;
  // A substitution starts with no doubt, even if the words before it were doubtful.
  const apart = frame.with({ doubtsAtStart: Infinity });
  const inside = text.startsWith('`') ? text.slice(1, -1).replace(/\\([$`\\])/g, '$1') : text.slice(2, -1);
  const read = (subshell: Frame): string => readParsed(inside, script, subshell, pos);
  return apart.follow(name, 'substitution', (inner) => inSubshell(inner, read));
}

/** A process substitution, as the name of a file that stands for its pipe. */
function pipeTo(part: ProcessSubstitutionPart, frame: Frame): string {
  const { operator } = part;
  const { reader } = frame;
  const path = `/dev/fd/${100 + ++reader.serial}`;
  const run = (input: Input): string => substitute(`${operator}()`, part, frame.with({ input }));
  const { doubts } = reader;
  const text = run(operator === '<' ? frame.input : UNKNOWN_INPUT);
  if (operator === '<') openPipe(path, { text, doubtful: reader.doubts > doubts }, frame);
  else reader.sinks.set(path, run);
  return path;
}
