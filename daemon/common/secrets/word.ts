import { merged, type Span } from './span.js';

/** A stretch of the source, and what it stands for once quotes and escapes are gone. */
export interface Piece extends Span {
  value: string;
}

/** A word as a program would get it, which remembers where each part of it was written. */
export interface Word {
  value: string;
  pieces: Piece[];
  /** Where in `value` each piece begins. */
  offsets: number[];
}

export interface Command {
  words: Word[];
  /** Here-strings and here-documents. */
  input: Word[];
  /** The files that it is redirected to. */
  output: string[];
}

export interface Words {
  pipelines: Command[][];
  /** Text that may hold commands or data of its own: quoted words, here-documents, substitutions. */
  inner: Word[];
}

export function wordOf(pieces: Piece[]): Word {
  let value = '';
  const offsets: number[] = [];
  for (const piece of pieces) {
    offsets.push(value.length);
    value += piece.value;
  }
  return { value, pieces, offsets };
}

export function verbatim(text: string, start: number): Piece {
  return { value: text, start, end: start + text.length };
}

/** Splits text at its backslash escapes. `meaning` gets the character after the backslash. */
export function unescaped(text: string, start: number, meaning: (character: string) => string): Piece[] {
  return [...text.matchAll(/\\[^]?|[^\\]+/g)].map(({ 0: part, index }) => ({
    ...verbatim(part, start + index),
    value: part.startsWith('\\') ? meaning(part.slice(1)) : part,
  }));
}

const BLANKS: Record<string, string> = { n: '\n', r: '\r', t: '\t', '\n': '' };

/** An escape in a string of C, Python, JavaScript or JSON. */
export function asInCode(character: string): string {
  return BLANKS[character] ?? character;
}

/** Where a stretch of a word's value was written. The quotes are left out, so masking never unbalances them. */
export function inSource({ pieces, offsets }: Word, { start, end }: Span): Span[] {
  const spans: Span[] = [];
  for (let index = pieceAt(offsets, start); index < pieces.length; index++) {
    const piece = pieces[index];
    const offset = offsets[index] ?? end;
    if (!piece || offset >= end) break;
    if (piece.value.length !== piece.end - piece.start) {
      spans.push(piece);
      continue;
    }
    const shift = piece.start - offset;
    spans.push({ start: Math.max(piece.start, start + shift), end: Math.min(piece.end, end + shift) });
  }
  return merged(spans);
}

/** The last piece that begins at or before this place in the value. */
function pieceAt(offsets: number[], at: number): number {
  let low = 0;
  let high = offsets.length - 1;
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if ((offsets[middle] ?? 0) <= at) low = middle;
    else high = middle - 1;
  }
  return low;
}
