import { secretsInPipeline } from './secrets/arguments.js';
import { hiddenValuesIn } from './secrets/hidden.js';
import { namedValues } from './secrets/named-values.js';
import { selfEvident } from './secrets/self-evident.js';
import { merged, type Span } from './secrets/span.js';
import { inSource, type Word } from './secrets/word.js';
import { wordsIn } from './secrets/words.js';
import { cut, detached, oneLine } from './text.js';

const MASK = '<redacted>';
/** As long as the mask, and one plain word to every reader. The mask itself would read as two redirections. */
const MASK_AS_WORD = '\uE000'.repeat(MASK.length);
/** Quotes within quotes are opened this many times, so the work is a fixed multiple of the text's length. */
const MAX_DEPTH = 5;
const MAX_REDACTED = 20_000;
const MAX_PASSES = 4;

/** Masks secret-shaped text and the values of hidden files, and leaves the rest legible. */
export function redact(text: string): string {
  return withMasks(text, [...secretShapedIn(text), ...hiddenValuesIn(text)]);
}

/** Its result does not depend on which hidden files have been read. */
export function redactSecretShaped(text: string): string {
  return withMasks(text, secretShapedIn(text));
}

export function redactHidden(text: string): string {
  return withMasks(text, hiddenValuesIn(text));
}

function secretShapedIn(text: string): Span[] {
  // A continued line is a blank, also where a stored preview has already put it on one line.
  const plain = text.replaceAll(MASK, MASK_AS_WORD).replace(/(?<=\s)\\\s/g, '  ');
  return secretsIn(plain, 0);
}

function withMasks(text: string, secrets: Span[]): string {
  let masked = '';
  let from = 0;
  for (const { start, end } of merged(secrets)) {
    masked += text.slice(from, start) + MASK;
    from = end;
  }
  return masked + text.slice(from);
}

function secretsIn(text: string, depth: number): Span[] {
  const inText = [...selfEvident(text), ...namedValues(text)];
  if (depth === MAX_DEPTH) return inText;
  const { pipelines, inner } = wordsIn(text);
  const within = (word: Word): Span[] =>
    merged(secretsIn(word.value, depth + 1)).flatMap((span) => inSource(word, span));
  return [...inText, ...pipelines.flatMap(secretsInPipeline), ...inner.flatMap(within)];
}

/** A command as it may be stored or shown: masked first, then one line, then cut. */
export function preview(text: string, length = 500): string {
  let shown = headOf(text);
  // Joining lines and cutting can change how the words read, and a stored preview is masked again on every load.
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const next = cut(oneLine(redact(shown)), length);
    if (next === shown) break;
    shown = next;
  }
  return detached(shown);
}

/** Huge text is dropped from a blank onwards, so that no half of a secret is left too short to be known. */
function headOf(text: string): string {
  if (text.length <= MAX_REDACTED) return text;
  const blanks = [' ', '\t', '\n'].map((blank) => text.lastIndexOf(blank, MAX_REDACTED));
  return `${text.slice(0, Math.max(...blanks) + 1)}…`;
}
