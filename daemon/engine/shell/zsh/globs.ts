// The brackets in zsh's globs: `*.(ts|js)` is a group of choices, and `*.log(N)` ends in qualifiers.
// They get through the parser as reserved characters, and are worked out once the word has its value.
import { UNKNOWN, WITH_HIDDEN } from '../../../common/unknown.js';
import type { Budget } from '../../limits.js';
import type { Edit } from './edit.js';

const OPEN = '\uFDD3';
const OR = '\uFDD4';
const CLOSE = '\uFDD5';
const MARKS: Record<string, string> = { '(': OPEN, '|': OR, ')': CLOSE };
const MAX_BRACKETS = 2000;
const PATTERN_COST = 16;

const TOKEN = /'[^']{0,2000}'|"(?:\\.|[^"\\]){0,2000}"|\\.|\$\(|./gs;
const INNERMOST_GROUP = /\uFDD3([^\uFDD3\uFDD5]*)\uFDD5/;
const QUALIFIERS = /\uFDD3([^\uFDD3-\uFDD5]*)\uFDD5$/;
/** A modifier, a word to put in front, a function or code can turn a match into any other name. */
const RENAMES = /:[a-zA-Z&]|P\W|\+[a-z_]|reply/i;
const CLOSING: Record<string, string> = { '[': ']', '{': '}', '<': '>' };

/** Hides from the parser the bracket that opens at `pos`, and all up to its partner. Undefined if it has none. */
export function markBrackets(pos: number, text: string): Edit | undefined {
  const open: string[] = [];
  let marked = '';
  for (const { 0: token, index } of text.slice(pos, pos + MAX_BRACKETS).matchAll(TOKEN)) {
    if (token === '(' || token === '$(') open.push(token);
    if (open.includes('$(')) marked += token;
    else marked += MARKS[token] ?? (/^[ \t;&<>]$/.test(token) ? `\\${token}` : token);
    if (token === ')') open.pop();
    if (!open.length) return { pos, end: pos + index + 1, text: marked };
  }
  return undefined;
}

/** Where nothing is globbed, as in an assignment, the brackets are text. */
export function withPlainBrackets(word: string): string {
  return word.includes(OPEN) ? word.replaceAll(OPEN, '(').replaceAll(OR, '|').replaceAll(CLOSE, ')') : word;
}

/** Plain globs that together match all that the word could. Qualifiers only narrow a glob, but for `D`. */
export function plainGlobs(word: string, budget: Budget): string[] {
  if (!word.includes(OPEN)) return [word];
  const [whole = '', qualifiers = ''] = QUALIFIERS.exec(word) ?? [];
  const code = qualifierCode(word);
  const letters = code.reduce((rest, each) => rest.replace(each, ''), qualifiers);
  if (RENAMES.test(letters) || code.some((each) => /reply/i.test(each))) return [UNKNOWN];
  const pending = [word.slice(0, word.length - whole.length)];
  const globs: string[] = [];
  for (const glob of pending) {
    budget.spend(PATTERN_COST + glob.length);
    const group = INNERMOST_GROUP.exec(glob);
    const choices = group?.[1]?.split(OR) ?? [];
    // A flag, such as `(#i)`, changes how the rest is matched.
    if (choices[0]?.startsWith('#')) return [UNKNOWN];
    budget.spend(choices.length * glob.length);
    pending.push(...choices.map((choice) => glob.replace(INNERMOST_GROUP, () => choice)));
    if (!group) globs.push(glob);
  }
  return [...new Set(globs)].filter(Boolean).map((glob) => (letters.includes('D') ? WITH_HIDDEN + glob : glob));
}

/** The commands that a word's qualifiers run for each match, as in `*(e:'cmd':)`. */
export function qualifierCode(word: string): string[] {
  const qualifiers = (word.endsWith(CLOSE) && QUALIFIERS.exec(word)?.[1]) || '';
  const code: string[] = [];
  for (let at = qualifiers.indexOf('e'); at >= 0; at = qualifiers.indexOf('e', at + 1)) {
    const opening = qualifiers.charAt(at + 1);
    if (!/^\W$/.test(opening)) continue;
    const end = qualifiers.indexOf(CLOSING[opening] ?? opening, at + 2);
    if (end < 0) break;
    code.push(qualifiers.slice(at + 2, end));
    at = end;
  }
  return code;
}
