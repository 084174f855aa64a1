// Reading the JSON settings of a host, which may hold comments.

const STRING_OR_COMMENT = /"(?:[^"\\]|\\.)*"?|\/\/.*|\/\*[^]*?(?:\*\/|$)/g;

/** Undefined if the text is not JSON. A blank file holds no settings. */
export function jsonIn(text: string): unknown {
  try {
    const bare = text.replace(STRING_OR_COMMENT, (found) => (found.startsWith('"') ? found : ' '));
    return JSON.parse(bare.trim() || '{}');
  } catch {
    return undefined;
  }
}

export function valueAt(json: unknown, keys: string[]): unknown {
  return keys.reduce((value, key) => (Object(value) as Record<string, unknown>)[key], json);
}
