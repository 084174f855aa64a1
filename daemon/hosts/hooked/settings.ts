import { parse, type ParseError } from 'jsonc-parser';

// Reading the JSON settings of a host, which may hold comments.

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

export function valueAt(json: unknown, keys: string[]): unknown {
  return keys.reduce((value, key) => (Object(value) as Record<string, unknown>)[key], json);
}
