import { UNKNOWN } from '../common/unknown.js';

// Strings, quoted names and comments, each left open-ended so that an unclosed one costs a single pass.
const COMMON = String.raw`"[^"]*"?|\x60[^\x60]*\x60?|\/\*(?!!)[^]*?(?:\*\/|$)|--[^\n]*`;
const ESCAPED_STRING = String.raw`'(?:[^'\\]|\\[^])*'?`;
const DOLLAR_STRING = String.raw`\$(\w{0,63})\$[^]*?(?:\$\1\$|$)`;
const CLIENT_COMMAND = String.raw`(?<![^\n])[ \t]*\.[a-z][^\n]*|\\[a-z][^\n]*`;
const STANDARD = new RegExp(
  String.raw`\be${ESCAPED_STRING}|'[^']*'?|${DOLLAR_STRING}|${CLIENT_COMMAND}|${COMMON}`,
  'gi',
);
const MYSQL = new RegExp(String.raw`${ESCAPED_STRING}|#[^\n]*|\\g|\/\*!\d*|${COMMON}`, 'gi');

/** A statement also starts inside a WITH clause, and after one. */
function innerStatements(statement: string): string[] {
  // The brackets round EXPLAIN's options hold no statement.
  const explained = statement.replace(/^explain \([^)]*\) ?/, (start) =>
    /\banalyze[,)]|\banalyze (?:on|true)/.test(start) ? 'explain analyze ' : 'explain ',
  );
  return explained.split(/[()] ?(?=delete )/).flatMap((part) => {
    const returning = part.indexOf(' returning ');
    const end = returning < 0 ? -1 : part.slice(returning).search(/\) ?select /);
    return end < 0 ? [part] : [part.slice(0, returning + end), part.slice(returning + end + 1)];
  });
}

/** In lower case and single-spaced, without comments and the client's own commands. */
export function splitStatements(text: string, client: string, replaceQuoted: (token: string) => string): string[] {
  const replace = (token: string): string => {
    if (/^(?:e?'|["`$])/i.test(token)) return replaceQuoted(token);
    return /^\s*[\\.]/.test(token) ? ';' : ' ';
  };
  // An unknown first line, and mysql's `use`, need no semicolon.
  const script = text.startsWith(`${UNKNOWN}\n`) ? text.slice(1) : text;
  return script
    .replace(/^use \w+$/gim, ';')
    .replace(client.startsWith('m') ? MYSQL : STANDARD, replace)
    .toLowerCase()
    .replace(/\s+/g, ' ')
    .split(';')
    .flatMap((statement) => innerStatements(statement.trim()))
    .map((statement) => statement.trim());
}
