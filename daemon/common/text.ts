/** One line with no control or direction characters, safe to show in a terminal or a chat. */
export function oneLine(text: string): string {
  return text
    .replace(/\s+/g, ' ')
    .replace(/[\p{Cc}\p{Cs}\p{Bidi_Control}]/gu, '\uFFFD')
    .trim();
}

/** At most `length` code points, the last of them `ending` if any were cut. */
export function cut(text: string, length: number, ending = '…'): string {
  const points = [...text.slice(0, 2 * length + 1)];
  return points.length <= length ? text : points.slice(0, length - ending.length).join('') + ending;
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

/** The first word in lower case, and all that follows it. */
export function firstWord(text: string): [string, string] {
  const [, word = '', rest = ''] = /^(\S*)\s*(.*)$/s.exec(text.trim()) ?? [];
  return [word.toLowerCase(), rest];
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

export function withUserHome(path: string, userHome: string): string {
  return path.replace(/^~(?=\/|$)/, () => userHome);
}
