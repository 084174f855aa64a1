import type { ParameterExpansionPart, ParameterOperation, SyntaxNode, Word } from 'unbash';
import { isKnown, UNKNOWN } from '../../common/unknown.js';
import { hasWildcard, matchesWildcard } from '../../common/wildcard.js';
import type { Frame } from './frame.js';
import { costOfParsing, parse } from './parse.js';
import { flaggedName, isZshOnly, modified, modifiersOf, subscripted } from './zsh/parameters.js';

/** `${a:-word}` holds words of its own, which expand.ts expands. */
interface Words {
  expandText(word: Word, frame: Frame): string;
  visitSubstitutions(node: SyntaxNode, frame: Frame): void;
}

/** Trimming by a pattern tries every cut, so it is done on short values only. */
const MAX_TRIMMED = 256;

/** The values of `$name` or `${name[index]}`: several for `@`, undefined when the text does not fix them. */
export function valuesOf(name: string, index: string | undefined, frame: Frame): string[] | undefined {
  if (name === 'argv' && !frame.scope.get(name) && frame.takesZshWay()) return valuesInZsh('@', index ?? '1,-1', frame);
  const zshValues = valuesInZsh(name, index, frame);
  if (zshValues) return zshValues;
  if (name === '@' || name === '*') [name, index] = ['@', name];
  else if (/^[1-9]\d*$/.test(name)) [name, index] = ['@', String(Number(name) - 1)];
  const values = frame.lookUp(name);
  if (!values || index === '@') return values;
  if (index === '*') return [values.join(frame.variable('IFS').charAt(0))];
  if (index !== undefined && !/^-?\d+$/.test(index)) return undefined;
  // An unknown element may have been any number of words.
  return [values.at(Number(index ?? 0)) ?? (values.every(isKnown) ? '' : UNKNOWN)];
}

/** To zsh `$list` is every item, and a subscript counts from 1. Undefined where bash's way holds. */
function valuesInZsh(name: string, index: string | undefined, frame: Frame): string[] | undefined {
  if (!frame.mayBeZsh || index === '@' || index === '*') return undefined;
  const binding = frame.scope.get(name);
  if (!binding || (index === undefined && !binding.isList) || !frame.takesZshWay()) return undefined;
  const values = frame.lookUp(name) ?? [];
  if (index === undefined) return values;
  return subscripted(values, index, name === '@' || binding.isList === true) ?? [UNKNOWN];
}

/** Of the forms that only zsh has, those that are not worked out are unknown. The commands inside them are still read. */
function expandZshOnly(part: ParameterExpansionPart, frame: Frame, words: Words): string[] {
  const name = flaggedName(part);
  if (name) return valuesOf(name, undefined, frame) ?? [UNKNOWN];
  const operand = `: \${_:-${part.text.slice(2)}`;
  if (/\$\(|`/.test(operand)) {
    frame.reader.budget.spend(costOfParsing(operand));
    words.visitSubstitutions(parse(operand), frame.with({ source: frame.source.rewritten('', part.pos) }));
  }
  return [UNKNOWN];
}

export function expandParameter(part: ParameterExpansionPart, frame: Frame, words: Words): string[] {
  if (frame.deep && isZshOnly(part)) return expandZshOnly(part, frame, words);
  const { prefix, operation } = part;
  const index = part.index && words.expandText(part.index, frame);
  let values = valuesOf(part.parameter, index, frame);
  if (prefix === '!' && index === '@') {
    const first = values && frame.takesZshWay() ? 1 : 0;
    return values?.map((_, position) => String(first + position)) ?? [UNKNOWN];
  }
  if (prefix) values = prefix === '!' && !index ? valuesOf(values?.[0] ?? UNKNOWN, undefined, frame) : undefined;
  if (!operation) return values ?? [UNKNOWN];
  const modifiers = frame.deep ? modifiersOf(part) : undefined;
  if (modifiers) return values ? withModifiers(values, modifiers, frame) : [UNKNOWN];
  // zsh's `${name::=word}` always assigns.
  if (part.text.startsWith(`\${${part.parameter}::=`)) frame.assign(part.parameter, [UNKNOWN]);
  if (operation.type === 'Default') return withDefault(part.parameter, values, operation, frame, words);
  const isWholeList = index === '@' || (!index && frame.scope.get(part.parameter)?.isList && frame.takesZshWay());
  const slicesList = operation.type === 'Slice' && (part.parameter === '@' || isWholeList);
  if (!values || !(slicesList || values.every(isKnown))) {
    words.visitSubstitutions(operation, frame);
    return [UNKNOWN];
  }
  if (operation.type !== 'Slice') return values.map(editor(operation, frame, words));
  const offset = Number(words.expandText(operation.offset, frame));
  const length = operation.length ? Number(words.expandText(operation.length, frame)) : Infinity;
  if (Number.isNaN(offset + length)) return [UNKNOWN];
  if (part.parameter === '@') return [UNKNOWN, ...values].slice(offset).slice(0, length);
  return isWholeList ? values.slice(offset).slice(0, length) : [values.join('').slice(offset).slice(0, length)];
}

/** To bash the letters are variables that give an offset and a length, and one that is not set counts as 0. */
function withModifiers(values: string[], letters: string[], frame: Frame): string[] {
  if (frame.takesZshWay())
    return values.map((value) => letters.reduce((text, letter) => modified(text, letter, frame), value));
  if (letters.some((letter) => frame.scope.get(letter))) return [UNKNOWN];
  return letters.length === 1 ? values : [''];
}

function withDefault(
  name: string,
  values: string[] | undefined,
  { operator, operand }: ParameterOperation & { type: 'Default' },
  frame: Frame,
  words: Words,
): string[] {
  const known = values?.every(isKnown) ?? false;
  // An empty value here also stands for one that is unset.
  const filled = values?.join('').replaceAll(UNKNOWN, '') ? values : undefined;
  const alternate = operator.endsWith('+');
  if (filled && !alternate) return filled;
  if (known && !filled && alternate) return [''];
  const text = words.expandText(operand, frame);
  if (operator.endsWith('?') || !frame.deep) return [UNKNOWN];
  // Wherever TMPDIR points, it is the temporary folder.
  if (!known && name !== 'TMPDIR') frame.doubt();
  if (operator.endsWith('=')) frame.assign(name, [text]);
  return [text];
}

function editor(operation: ParameterOperation, frame: Frame, words: Words): (value: string) => string {
  if (operation.type === 'CaseModification' && !operation.operand?.text) {
    const letters = operation.operator.length === 2 ? /.+/s : /./s;
    const upper = operation.operator.startsWith('^');
    return (value) => value.replace(letters, (text) => (upper ? text.toUpperCase() : text.toLowerCase()));
  }
  // In zsh's patterns, brackets hold choices.
  const typed = operation.type === 'Remove' ? operation.operand : operation.type === 'Replace' && operation.pattern;
  const hasChoices = typed && /^[^'"\\$(]{0,200}\(/.test(typed.text) && frame.takesZshWay();
  if (operation.type === 'Remove' && !hasChoices) {
    const pattern = words.expandText(operation.operand, frame);
    return (value) => trim(value, pattern, operation.operator, frame);
  }
  if (operation.type === 'Replace' && !hasChoices) {
    const pattern = words.expandText(operation.pattern, frame);
    const replacement = words.expandText(operation.replacement, frame);
    return (value) => replace(value, pattern, replacement, operation.operator, frame);
  }
  words.visitSubstitutions(operation, frame);
  return () => UNKNOWN;
}

function trim(value: string, pattern: string, operator: string, frame: Frame): string {
  if (!isKnown(pattern) || Math.max(value.length, pattern.length) > MAX_TRIMMED) return UNKNOWN;
  frame.reader.budget.spend(value.length * (1 + ((value.length * pattern.length) >> 6)));
  const fromStart = operator.startsWith('#');
  for (let tried = 0; tried <= value.length; tried++) {
    const size = operator.length === 2 ? value.length - tried : tried;
    const cut = fromStart ? size : value.length - size;
    const [head, tail] = [value.slice(0, cut), value.slice(cut)];
    if (matchesWildcard(pattern, fromStart ? head : tail)) return fromStart ? tail : head;
  }
  return value;
}

function replace(value: string, pattern: string, replacement: string, operator: string, frame: Frame): string {
  if (!isKnown(pattern) || hasWildcard(pattern)) return UNKNOWN;
  if (operator === '/#') return value.startsWith(pattern) ? replacement + value.slice(pattern.length) : value;
  if (operator === '/%')
    return value.endsWith(pattern) ? value.slice(0, value.length - pattern.length) + replacement : value;
  if (!pattern) return value;
  if (operator === '/') return value.replace(pattern, () => replacement);
  const pieces = value.split(pattern);
  frame.reader.budget.spend(pieces.length * replacement.length);
  return pieces.join(replacement);
}
