// Strings, quoted names and comments, each left open-ended so that an unclosed one costs a single pass.
const COMMON = String.raw`"[^"]*"?|\x60[^\x60]*\x60?|\/\*(?!!)[^]*?(?:\*\/|$)|--[^\n]*`;
const STANDARD = new RegExp(
  String.raw`\be'(?:[^'\\]+|\\[^])*'?|'[^']*'?|\$(\w*)\$[^]*?(?:\$\1\$|$)|(?<![^\n])[ \t]*\.[a-z][^\n]*|\\[a-z][^\n]*|${COMMON}`,
  'gi',
);
const MYSQL = new RegExp(String.raw`'(?:[^'\\]+|\\[^])*'?|#[^\n]*|\\g|\/\*!\d*|${COMMON}`, 'gi');

/** The statements of an SQL script in lower case and single-spaced, with strings and quoted names as `x`. */
export function statements(text: string, client: string): string[] {
  const blank = (token: string): string =>
    /^(?:e?'|["`$])/i.test(token) ? ' x ' : /^\s*[\\.]/.test(token) ? ';' : ' ';
  return text
    .replace(/^\uFFFF\n|^use \w+$/gim, (line, at: number) => (at === 0 || line.length > 2 ? ';' : line))
    .replace(/^m/.test(client) ? MYSQL : STANDARD, blank)
    .toLowerCase()
    .replace(/\s+/g, ' ')
    .split(/;|[()] ?(?=delete )(?<!explain \([\w, ]{0,80}\) ?)|\) ?(?=select )(?<=\breturning [^;]{0,200})/)
    .map((statement) => statement.trim());
}
