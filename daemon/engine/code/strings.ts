// What the languages do to text, on strings that may hold UNKNOWN.
import { posix } from 'node:path';
import { isFixed, UNKNOWN } from '../../common/unknown.js';

export const ESCAPE = /\\(?:[xu]\{[\da-fA-F]{1,6}\}|x[\da-fA-F]{1,2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[0-7]{1,3}|[^])/g;
const CONTROLS: Partial<Record<string, string>> = { n: '\n', t: '\t', r: '\r', f: '\f', v: '\v', a: '\x07', b: '\b' };

/** Python keeps the backslash of an escape that it does not know. Perl and Ruby drop it. */
export function unescape(source: string, keepsBackslash: boolean): string {
  return source.replace(ESCAPE, (escape) => {
    const body = escape.slice(1);
    if (/^[0-7]/.test(body)) return String.fromCharCode(parseInt(body, 8));
    if (body.length > 1) return String.fromCodePoint(Math.min(parseInt(body.replace(/^.\{?/, ''), 16), 0x10ffff));
    if (body === '\n') return '';
    return CONTROLS[body] ?? (keepsBackslash && !`\\'"`.includes(body) ? escape : body);
  });
}

export function parseNumber(source: string): number {
  const digits = source.replaceAll('_', '');
  return /^0[0-7]+$/.test(digits) ? parseInt(digits, 8) : Number(digits);
}

/** Splits as `shlex.split` does: quotes count, and nothing is expanded. */
export function shellSplit(source: string): string[] {
  const unquote = (piece: string): string => {
    if (piece.startsWith('\\')) return piece.slice(1);
    return piece.startsWith("'") ? piece.slice(1, -1) : piece.slice(1, -1).replace(/\\(["\\])/g, '$1');
  };
  const words = source.match(/(?:'[^']*'?|"(?:\\[^]|[^"\\])*"?|\\[^]?|[^\s'"\\]+)+/g) ?? [];
  return words.map((word) => word.replace(/'[^']*'?|"(?:\\[^]|[^"\\])*"?|\\[^]?/g, unquote));
}

export function shellQuote(word: string): string {
  return /^[\w./:=@%+,-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** Gives the text for a placeholder's name or position. */
export type Lookup = (key: string | number) => string;

export function percentFormat(template: string, lookup: Lookup): string {
  let position = 0;
  return template.replace(/%(?:\((\w+)\))?([-+#\d.]{0,9}[a-zA-Z%])/g, (_, key: string | undefined, style: string) => {
    if (style === '%') return '%';
    const value = lookup(key ?? position++);
    if (style === 'r') return `'${value}'`;
    return /^[sdi]$/.test(style) ? value : UNKNOWN;
  });
}

export function braceFormat(template: string, lookup: Lookup): string {
  let position = 0;
  return template.replace(/\{\{|\}\}|\{([^{}]*)\}/g, (whole, field: string | undefined) => {
    if (field === undefined) return whole.charAt(0);
    const [, key = '', style] = /^(\w*)([^]*)$/.exec(field) ?? [];
    const given = /^\d+$/.test(key) ? Number(key) : key;
    const value = lookup(key === '' ? position++ : given);
    if (style === '!r') return `'${value}'`;
    return style ? UNKNOWN : value;
  });
}

/** Joins as Python does: an absolute part starts again. `..` stays, since what it cancels may be unknown or a link. */
export function joinPath(parts: string[]): string {
  const start = parts.findLastIndex((part) => part.startsWith('/'));
  return concatenatePath(parts.slice(Math.max(start, 0)));
}

export function concatenatePath(parts: string[]): string {
  const joined = parts.filter((part) => part !== '').join('/');
  return joined.replace(/\/(?:\.?\/)+/g, '/') || '.';
}

export function parentPath(path: string): string {
  return isFixed(posix.basename(path)) ? posix.dirname(path) : UNKNOWN;
}
