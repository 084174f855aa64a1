// The forms of zsh that bash rejects. The parser stops or goes astray there, so the text is edited until it reads on to the end.
import type { CompoundList, ParsedScript, SyntaxNode } from 'unbash';
import { UNKNOWN } from '../../../common/unknown.js';
import { insert, isUnfinished, replace, textAt, type Edit } from './edit.js';
import { markBrackets } from './globs.js';

type ParseError = NonNullable<ParsedScript['errors']>[number];

export interface Rejected {
  text: string;
  errors: readonly ParseError[];
  nodes: SyntaxNode[];
}

/**
 * zsh's short forms, as `for f (a b) cmd`, have one statement for a body. Where that ends shows only once it parses, so
 * a word that starts with this stands before it until then, and names what will close it.
 */
export const BODY = '\uFDD6';
const CLOSERS: Record<string, string> = { done: '; done', fi: '; fi', call: '; }; anonymous ' };
const ANONYMOUS = `anonymous() { ${BODY}call;`;

const LOOP_NAMES = /^(for|foreach|select)((?:[ \t]{1,9}(?!in\s|do\s)\w{1,80}){1,9})[ \t]{0,9}(\(|in\s)/;
const BETWEEN_COMMANDS = /^(?:[\s;]|#[^\n]{0,200}\n){0,200}/;
const COMMAND_START = /(?:^|[\n;&|({]|(?<![^\s;&|({])(?:!|if|elif|then|else|while|until|do|time))$/;

/** The edits for the first kind of zsh form that is there. Inner forms come before those that hold them. */
export function repairKnownForm(rejected: Rejected): Edit[] {
  for (const repair of [loopHeads, closingBraces, atErrors, shortBodyStart, shortBodyEnd]) {
    const edits = repair(rejected);
    if (edits.length) return edits;
  }
  return [];
}

/** `for f (a b)`, `for key value in …` and `foreach f (a b) … end`. */
function loopHeads({ text, nodes, errors }: Rejected): Edit[] {
  const lacksDone = errors.some(({ message }) => message.includes("'done' to close"));
  return nodes.flatMap((node) => {
    const name = node.type === 'Command' ? node.name?.text : undefined;
    if (name === 'end' && lacksDone) return replace(node.pos, name, 'done');
    if (node.type !== 'For' && node.type !== 'Select' && name !== 'foreach') return [];
    const [head = '', keyword, typedNames = '', opener] = LOOP_NAMES.exec(textAt(node.pos, text)) ?? [];
    const names = typedNames.trim().split(/\s+/);
    if (!opener || (opener !== '(' && names.length === 1)) return [];
    const unknown = names.map((each) => `${each}=${UNKNOWN}`).join(' ');
    const start = replace(node.pos, head.trimEnd(), names.length > 1 ? `${unknown}; for _ in ` : `for ${names[0]} in `);
    if (opener !== '(') return start;
    const end = markBrackets(start.end - 1, text)?.end;
    if (end === undefined) return [];
    const [after = ''] = /^[ \t]{0,9};?/.exec(textAt(end, text)) ?? [];
    const needsDo = keyword === 'foreach' && !/^(?:do\s|\{)/.test(textAt(skipBetween(end, text), text));
    return [start, replace(end - 1, `)${after}`, needsDo ? '; do ' : '; ')];
  });
}

/** zsh needs no semicolon before the brace that ends a group. */
function closingBraces({ nodes, errors }: Rejected): Edit[] {
  if (!errors.some(({ message }) => message.includes("expected '}'"))) return [];
  return nodes.flatMap((node) => {
    if (node.type !== 'Command') return [];
    const words = [...node.prefix, node.name, ...node.suffix].flatMap((each) =>
      each?.type === 'Redirect' ? (each.target ?? []) : each && 'text' in each ? each : [],
    );
    const last = words.find(({ text }) => /(?<!\\)\}$/.test(text) && !text.includes('{'));
    return last ? insert(last.end - 1, '; ') : [];
  });
}

function atErrors({ text, errors }: Rejected): Edit[] {
  return errors.flatMap(({ message, pos }) => {
    const rest = textAt(pos, text);
    const [anonymous] = /^\([ \t]{0,9}\)/.exec(rest) ?? [];
    if (anonymous && startsCommand(pos, text)) return replace(pos, anonymous, ANONYMOUS);
    if (message.includes('function body')) return functionHead(pos, text);
    if (message === "unexpected token 'always'") return replace(pos, 'always', ';');
    // `&|` disowns a job, and `;|` goes on to the next pattern of a case.
    if (rest.startsWith('|') && text[pos - 1] === '&') return replace(pos, '|', '');
    if (rest.startsWith('|') && text[pos - 1] === ';') return replace(pos, '|', ';&');
    return bracketsInWord(pos, text);
  });
}

/** A function with no name runs at once. One with several is read as if it did. */
function functionHead(pos: number, text: string): Edit[] {
  const from = Math.max(0, pos - 200);
  const start = text.slice(from, pos).lastIndexOf('function');
  const [head] =
    (start >= 0 && /^function(?:[ \t]{1,9}[\w-]{1,80}){0,9}(?=\s{1,9}\{)/.exec(textAt(from + start, text))) || [];
  return head ? [replace(from + start, head, ANONYMOUS)] : [];
}

/** The parser may complain at the opening bracket, inside, or at the closing one. */
function bracketsInWord(errorAt: number, text: string): Edit[] {
  const from = Math.max(0, errorAt - 200);
  const line = text.slice(from, errorAt + 1);
  const pos = from + line.lastIndexOf('(');
  if (line.lastIndexOf('(') <= line.lastIndexOf('\n') || startsCommand(pos, text)) return [];
  const before = text.slice(Math.max(0, pos - 100), pos);
  // `=(cmd)` is a file that holds what the command prints.
  if (/\s=$/.test(before)) return [replace(pos - 1, '=', '<')];
  if (/(?:[$<>]|\w\+?=)$/.test(before) || text[pos + 1] === ')') return [];
  const edit = markBrackets(pos, text);
  return edit && edit.end > errorAt ? [edit] : [];
}

export function startsCommand(pos: number, text: string): boolean {
  const before =
    text
      .slice(Math.max(0, pos - 100), pos)
      .split('\n')
      .at(-1) ?? '';
  return COMMAND_START.test(before.trimEnd());
}

function skipBetween(pos: number, text: string): number {
  return pos + (BETWEEN_COMMANDS.exec(text.slice(pos, pos + 2000))?.[0].length ?? 0);
}

/** Where the head of a loop or of an `if` ends, and the word that bash wants after it. */
function headOf(node: SyntaxNode, text: string): { end: number; wants: string } | undefined {
  const endOf = ({ commands }: CompoundList): number => {
    const last = commands.at(-1)?.command;
    return last && !isUnfinished(last) ? last.end : 0;
  };
  switch (node.type) {
    case 'If':
    case 'Elif':
      return { end: endOf(node.clause), wants: 'then' };
    case 'While':
      return { end: endOf(node.clause), wants: 'do' };
    case 'For':
    case 'Select': {
      const bareIn = /^\s{1,9}in\b/.exec(textAt(node.name.end, text))?.[0] ?? '';
      return { end: node.wordlist?.at(-1)?.end ?? node.name.end + bareIn.length, wants: 'do' };
    }
    case 'ArithmeticFor':
      return { end: markBrackets(text.indexOf('(', node.pos), text)?.end ?? 0, wants: 'do' };
    default:
      return undefined;
  }
}

function shortBodyStart({ text, nodes, errors }: Rejected): Edit[] {
  if (!errors.some(({ message }) => /^expected '(?:do|then)'$/.test(message))) return [];
  for (const node of nodes) {
    const head = headOf(node, text);
    if (!head?.end) continue;
    const pos = skipBetween(head.end, text);
    const isLoopWithBraces = text[pos] === '{' && /For|Select/.test(node.type);
    if (isLoopWithBraces || /^\w{0,9}/.exec(textAt(pos, text))?.[0] === head.wants) continue;
    const separator = /[;\n]/.test(text.slice(head.end, pos)) ? '' : ';';
    return [insert(pos, `${separator} ${head.wants} ${BODY}${head.wants === 'do' ? 'done' : 'fi'}; `)];
  }
  return [];
}

function shortBodyEnd({ text, nodes }: Rejected): Edit[] {
  const pos = text.lastIndexOf(BODY);
  const [mark = '', kind = ''] = /^.(done|fi|call);/.exec(textAt(pos, text)) ?? [];
  if (pos < 0 || !mark) return [];
  const start = skipBetween(pos + mark.length, text);
  const body = nodes.find((node) => node.type === 'Statement' && node.pos === start);
  const end = body?.type === 'Statement' ? body.command.end : 0;
  if (end <= start) return [replace(pos, mark, `:${CLOSERS[kind]};`)];
  const [next = '', keyword] = (kind === 'fi' && /^[ \t]{0,9}(else|elif)\b/.exec(textAt(end, text))) || [];
  const closer = keyword ? `; ${keyword}${keyword === 'else' ? ` ${BODY}fi;` : ''}` : CLOSERS[kind];
  return [replace(pos, mark, ''), replace(end, next, closer ?? '')];
}
