/** What a terminal, an editor or a chat app would act on: controls, direction marks and line separators. */
// eslint-disable-next-line no-control-regex -- \p{Cc} and its kin would load Unicode tables on every command's start
const ACTIVE = /[\0-\x08\x0B-\x1F\x7F-\x9F\u061C\u200E\u200F\u2028-\u202E\u2066-\u2069\uD800-\uDFFF]/gu;

/** Lines with no control or direction characters, safe to show in a terminal. */
export function printable(text: string): string {
  return text.replace(ACTIVE, '\uFFFD');
}

/** The same, on one line. */
export function oneLine(text: string): string {
  return printable(text.replace(/\s+/g, ' ')).trim();
}

/** The same JSON value, with escapes for the active characters that JSON.stringify leaves raw. */
export function printableJson(json: string): string {
  return json.replace(ACTIVE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** At most `length` code points, the last of them `ending` if any were cut. */
export function cut(text: string, length: number, ending = '…'): string {
  const points = [...text.slice(0, 2 * length + 1)];
  return points.length <= length ? text : points.slice(0, length - ending.length).join('') + ending;
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

/** `a, b and c` */
export function inList(items: string[]): string {
  return new Intl.ListFormat('en-GB').format(items);
}

/** The first word in lower case, and all that follows it. */
export function firstWord(text: string): [string, string] {
  const trimmed = text.trim();
  const [word = ''] = trimmed.split(/\s/, 1);
  return [word.toLowerCase(), trimmed.slice(word.length).trimStart()];
}

/** A copy to keep. V8 makes a substring a view of its source, which could be a whole request. */
export function detached(text: string): string {
  return structuredClone(text);
}

/** As one word of a shell command. */
export function quote(word: string): string {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}

/** A tool's argument, or nothing if it is not text. */
export function textIn(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

/** A tool's arguments, or any other JSON object. */
export type Arguments = Record<string, unknown>;

/** A field that should hold an object. Events and transcripts are read leniently, since hosts change them often. */
export function objectIn(value: unknown): Arguments {
  return typeof value === 'object' && value !== null ? (value as Arguments) : {};
}

export function numberIn(value: unknown): number | undefined {
  return typeof value === 'number' ? value : undefined;
}

export function withUserHome(path: string, userHome: string): string {
  return path.replace(/^~(?=\/|$)/, () => userHome);
}

/** For a command that the person is to paste. */
export function quoteIfNeeded(word: string): string {
  return /^[\w./-]+$/.test(word) ? word : quote(word);
}
