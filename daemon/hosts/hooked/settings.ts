import { existsSync } from 'node:fs';
import { applyEdits, modify, parse, type ParseError } from 'jsonc-parser';
import { fileText, save, type SetupStep } from '../steps.js';

// Reading and tidying the JSON settings of a host, which may hold comments.

/** Undefined if the text is not JSON. A blank file holds no settings. */
export function jsonIn(text: string): unknown {
  const errors: ParseError[] = [];
  try {
    const json: unknown = parse(text.trim() || '{}', errors);
    return errors.length ? undefined : json;
  } catch {
    // Nested too deeply to follow.
    return undefined;
  }
}

export function valueAt(json: unknown, keys: (string | number)[]): unknown {
  return keys.reduce((value, key) => (Object(value) as Record<string, unknown>)[key], json);
}

export function without(text: string, keys: (string | number)[]): string {
  return valueAt(jsonIn(text), keys) === undefined ? text : applyEdits(text, modify(text, keys, undefined, {}));
}

/** The text without these entries, and without a section at the top that they leave empty. */
export function withoutEntries(text: string, ...entries: string[][]): string {
  const rest = entries.reduce(without, text);
  const sections = entries.map((keys) => keys.slice(0, 1));
  return sections.filter((keys) => JSON.stringify(valueAt(jsonIn(rest), keys)) === '{}').reduce(without, rest);
}

/** The file is read only when the step runs, since the host's own program changes it first. */
export function tidying(file: string, withoutScar: (text: string) => string): SetupStep[] {
  const run = (): void => {
    const text = fileText(file);
    if (withoutScar(text) !== text) save(file, withoutScar(text));
  };
  return existsSync(file) ? [{ says: `take any entry of scar's out of ${file}`, run }] : [];
}
