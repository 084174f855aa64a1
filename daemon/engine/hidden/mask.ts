import { basename } from 'node:path/posix';
import type { Finder, Found } from '../../common/secrets/finder.js';
import type { ValueName } from '../../common/secrets/hidden.js';
import type { Span } from '../../common/secrets/span.js';

// Takes hidden values out of a call's output.

/** How a host starts the note that stands for what it has cut: `…900 tokens truncated…`, `... [OUTPUT TRUNCATED`. */
const CUT_NOTE = /(?:\n|\\n){0,2}(?:\.\.\.|…)[ \w[(]{0,20}truncated/gi;
/** The marks that may end a host's note about a cut. The output resumes after one of the first few. */
const NOTE_END = /…|\n|\\n/g;
const NOTE = { characters: 400, ends: 6 };
/** A host may cut an output of this length at either end, with no note. */
const LONG_OUTPUT = 8000;
/** At the end of a shorter output, a piece of a value that is shorter than this counts as a coincidence. */
const MIN_PART_AT_END = 12;

export interface Masked<Output> {
  output: Output;
  /** Empty if the output held no value. */
  names: ValueName[];
}

function partsAtEnds(text: string, finder: Finder<ValueName>): Found<ValueName>[] {
  const all = { start: 0, end: text.length };
  const parts = [finder.tailStarting(text, all), finder.headEnding(text, all)].flatMap((part) => part ?? []);
  // Whether a piece of a value is worth masking. Addresses and phrases often start or end alike by chance.
  const isTelling = ({ start, end }: Span): boolean =>
    end - start >= MIN_PART_AT_END && !/[\s:]/.test(text.slice(start, end));
  return text.length >= LONG_OUTPUT ? parts : parts.filter(isTelling);
}

function partsAtCuts(text: string, finder: Finder<ValueName>): Found<ValueName>[] {
  const notes = [...text.matchAll(CUT_NOTE)].map(({ index, 0: note }) => ({ start: index, end: index + note.length }));
  return notes.flatMap((note, at) => {
    const head = finder.headEnding(text, { start: notes[at - 1]?.end ?? 0, end: note.start });
    const end = notes[at + 1]?.start ?? text.length;
    const noteEnds = [...text.slice(note.end, Math.min(end, note.end + NOTE.characters)).matchAll(NOTE_END)];
    const tails = noteEnds
      .slice(0, NOTE.ends)
      .map(({ index, 0: mark }) => finder.tailStarting(text, { start: note.end + index + mark.length, end }));
    return [head, ...tails].flatMap((part) => part ?? []);
  });
}

/** The text that replaces a value. It needs no escape inside a JSON string. */
function maskFor({ key, path }: ValueName): string {
  return `<hidden by scar: ${(key || basename(path)).replace(/[^\w.-]/g, '_')}>`;
}

function maskText(text: string, finder: Finder<ValueName>, names: Set<ValueName>): string {
  const found = [...finder.wholeIn(text), ...partsAtCuts(text, finder), ...partsAtEnds(text, finder)];
  let masked = '';
  let from = 0;
  for (const { start, end, owner } of found.sort((a, b) => a.start - b.start || b.end - a.end)) {
    if (end <= from) continue;
    if (start >= from) masked += text.slice(from, start) + maskFor(owner);
    names.add(owner);
    from = end;
  }
  return masked + text.slice(from);
}

/** The output is any JSON value, and keeps its shape. */
export function maskOutput<Output>(output: Output, finder: Finder<ValueName>): Masked<Output> {
  const names = new Set<ValueName>();
  const mask = (value: unknown): unknown => {
    if (typeof value === 'string') return maskText(value, finder, names);
    if (Array.isArray(value)) return value.map(mask);
    if (typeof value !== 'object' || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, mask(inner)]));
  };
  return { output: mask(output) as Output, names: [...names] };
}
