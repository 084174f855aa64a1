import type { LiteralPart, WordPart } from 'unbash';
import { UNKNOWN } from '../../common/unknown.js';
import type { Budget } from '../limits.js';

type Atom = WordPart | '{' | ',' | '}';

/** A longer run of numbers is left unknown: `{1..100000}` is ordinary, and spells no program or flag. */
const MAX_NUMBERS = 20;
const ATOM_COST = 16;

/** Brace expansion: the parts of one word become the parts of several. */
export function expandBraces(parts: readonly WordPart[], budget: Budget): (readonly WordPart[])[] {
  if (!parts.some((part) => part.type === 'BraceExpansion')) return [parts];
  const words: WordPart[][] = [];
  const pending = [parts.flatMap(atoms)];
  for (let word = pending.pop(); word; word = pending.pop()) {
    const group = firstGroup(word, budget);
    if (!group) {
      words.push(word.map((atom) => (typeof atom === 'string' ? literal(atom) : atom)));
      continue;
    }
    for (const choice of group.choices.reverse()) {
      budget.spend(word.length * ATOM_COST);
      pending.push([...word.slice(0, group.start), ...choice, ...word.slice(group.end + 1)]);
    }
  }
  return words;
}

function literal(text: string): LiteralPart {
  return { type: 'Literal', pos: 0, end: 0, text, value: text.replace(/\\(.)/gs, '$1') };
}

function atoms(part: WordPart): Atom[] {
  if (part.type !== 'BraceExpansion') return [part];
  const inside = (part.parts ?? [literal(part.text.slice(1, -1))]).flatMap((inner) => {
    if (inner.type !== 'Literal') return atoms(inner);
    const pieces = inner.text.match(/[{},]|\\.?|[^\\{},]+/gs) ?? [];
    return pieces.map((piece) => (piece === '{' || piece === ',' || piece === '}' ? piece : literal(piece)));
  });
  return ['{', ...inside, '}'];
}

function firstGroup(word: Atom[], budget: Budget): { start: number; end: number; choices: Atom[][] } | undefined {
  for (let start = word.indexOf('{'); start >= 0; start = word.indexOf('{', start + 1)) {
    budget.spend(word.length);
    const choices: Atom[][] = [];
    for (let end = start + 1, from = end, depth = 0; end < word.length; end++) {
      const atom = word[end];
      if (atom === '{') depth++;
      else if (atom === '}' && depth > 0) depth--;
      else if (depth === 0 && (atom === ',' || atom === '}')) {
        choices.push(word.slice(from, end));
        from = end + 1;
        if (atom === ',') continue;
        const expanded = choices.length > 1 ? choices : sequence(choices.flat());
        if (expanded) return { start, end, choices: expanded };
        break;
      }
    }
  }
  return undefined;
}

function sequence([only, ...others]: Atom[]): Atom[][] | undefined {
  if (typeof only !== 'object' || others.length) return undefined;
  const match = /^(?:(-?\d+)\.\.(-?\d+)|([a-z])\.\.([a-z]))(?:\.\.-?(\d+))?$/i.exec(only.text);
  if (!match) return undefined;
  const [, low, high, first, last, stride] = match;
  const from = first ? first.charCodeAt(0) : Number(low);
  const to = last ? last.charCodeAt(0) : Number(high);
  const step = (Number(stride) || 1) * (to < from ? -1 : 1);
  const length = Math.floor((to - from) / step) + 1;
  if (!first && !(length <= MAX_NUMBERS && !/^0\d/.test(low ?? ''))) return [[literal(UNKNOWN)]];
  const show = first ? String.fromCharCode : String;
  return Array.from({ length }, (_, index) => [literal(show(from + index * step))]);
}
