// Rejected syntax of no known form. It is taken apart, so that every command in it or after it is still read.
import type { SyntaxNode } from 'unbash';
import { respellBracedCase } from './braced-case.js';
import { insert, isUnfinished, replace, textAt, type Edit } from './edit.js';
import { startsCommand, type Rejected } from './repairs.js';

const PUNCTUATION = /^(?:[;&|()<>]{1,3}|then|elif|else|fi|do|done|in|esac|\}|\]\])$/;
const FUNCTION_HEAD = /^(?:function[ \t]{1,9})?[^\s(]{1,80}(?:[ \t]{0,9}\([ \t]{0,9}\))?/;
const OPENING = /^(?:\[\[|[({]|[a-z]{2,6})/;
const STOPS_PARSER = /^unexpected /;
const LACKS_COMMAND = /^expected command after/;
const COMPOUNDS = ['TestCommand', 'Case', 'If', 'While', 'For', 'Select', 'ArithmeticFor', 'Subshell', 'BraceGroup'];

/** A bracket that is never closed takes in the rest of the text. A quote does too, but then that is no command. */
export function dropOpenBracket({ text, errors }: Rejected): Edit[] {
  const error = errors.find(({ message }) => /^unterminated (?!.{0,20}(?:quote|here))/i.test(message));
  const respelled = error ? respellBracedCase(error.pos, text.length, text) : [];
  if (respelled.length) return respelled;
  const [head] = (error && /^[^({[`]{0,100}[({[`]/.exec(textAt(error.pos, text))) ?? [];
  return error && head ? [replace(error.pos, head, `${head.slice(0, -1).replace(/[$<>]$/, '')} `)] : [];
}

/** Gets the parser past its first complaint. Every edit but one takes something away, so the rounds come to an end. */
export function skipUnknownForm({ text, errors, nodes }: Rejected): Edit[] {
  const error = errors.find(
    ({ message, pos }) => STOPS_PARSER.test(message) || (LACKS_COMMAND.test(message) && text[pos] === ';'),
  );
  if (!error) {
    const endless = errors.length ? nodes.find(takesInTheRest) : undefined;
    return endless ? opened(endless, text) : [];
  }
  const { message, pos } = error;
  const around = nodes.filter(
    (node) => COMPOUNDS.includes(node.type) && node.pos < pos && (isUnfinished(node) || node.end > pos),
  );
  const holdsPatterns = around.findLast(({ type }) => type === 'TestCommand' || type === 'Case');
  if (holdsPatterns) return opened(holdsPatterns, text);
  if (LACKS_COMMAND.test(message)) return [insert(pos, ' :')];
  const token = /^unexpected token '(.{1,200})'$/s.exec(message)?.[1] ?? '';
  const typed = token && text.startsWith(token, pos) ? token : /^\S{0,200}/.exec(textAt(pos, text))?.[0];
  if (typed) return skipToken(typed, pos, around.at(-1), text);
  // The token is the end of a line.
  return around.slice(-1).flatMap((node) => opened(node, text));
}

function takesInTheRest(node: SyntaxNode): boolean {
  if (node.type === 'Function') return isUnfinished(node.body);
  return (node.type === 'TestCommand' || node.type === 'Case') && isUnfinished(node);
}

function skipToken(token: string, pos: number, around: SyntaxNode | undefined, text: string): Edit[] {
  const isAtStart = startsCommand(pos, text);
  // If an added semicolon did not help, it is removed again, along with the word after it.
  const [helpless] = (!isAtStart && token === ';' && /^;\S{0,99}/.exec(textAt(pos, text))) || [];
  if (helpless) return [replace(pos, helpless, ' ')];
  if (PUNCTUATION.test(token)) return [replace(pos, token, isAtStart ? ' ' : ';')];
  if (!isAtStart) return [insert(pos, ';')];
  return around ? opened(around, text) : [replace(pos, token, ' ')];
}

/** Takes away the word that opens a compound command or a function, which leaves its parts as plain commands. */
function opened({ type, pos }: SyntaxNode, text: string): Edit[] {
  const head = (type === 'Function' ? FUNCTION_HEAD : OPENING).exec(textAt(pos, text))?.[0];
  const isFollowedByWords = ['TestCommand', 'Case', 'For', 'Select'].includes(type);
  return head ? [replace(pos, head, isFollowedByWords ? ':' : ' ')] : [];
}
