import { Recent } from '../recent.js';
import { Finder } from './finder.js';
import type { Span } from './span.js';

// The values of hidden files that this thread has seen. They are never written down, and the redactor masks them.

/** One version of a hidden file. */
export interface FileValues {
  path: string;
  /** Of its path and its bytes. */
  digest: string;
  values: [key: string, value: string][];
}

/** Whose a value is. The key is empty for a value that has none. */
export interface ValueName {
  path: string;
  key: string;
}

const MAX_FINDERS = 16;

const finders = new Recent<string, Finder<ValueName>>(MAX_FINDERS);

/** A value as it stands, and inside a JSON string as JavaScript, Python and PHP write one. */
function spellingsOf(value: string): string[] {
  const escaped = JSON.stringify(value).slice(1, -1);
  const ascii = escaped.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return [value, escaped, ascii, ascii.replaceAll('/', '\\/')];
}

function newFinder(files: FileValues[]): Finder<ValueName> {
  const names = new Map<string, ValueName>();
  for (const { path, values } of files) {
    for (const [key, value] of values) {
      // A program may print JSON, which a host then puts in a JSON string.
      const spellings = /^[\w .:@+=,-]{0,1000}$/.test(value) ? [value] : spellingsOf(value).flatMap(spellingsOf);
      for (const spelling of spellings) if (!names.has(spelling)) names.set(spelling, { path, key });
    }
  }
  return new Finder(names);
}

/** From now on the redactor masks these values too. */
export function finderOf(files: FileValues[]): Finder<ValueName> {
  const key = files.map(({ digest }) => digest).join();
  return finders.set(key, finders.get(key) ?? newFinder(files));
}

export function hiddenValuesIn(text: string): Span[] {
  return finders.values().flatMap((finder) => finder.wholeIn(text));
}
