import { UNKNOWN } from '../../common/unknown.js';
import { splitStatements } from '../../programs/sql-text.js';

/** Statements in which quoted names are bare, and strings are numbered so that equal ones can be told. */
function namedStatements(text: string, client: string): string[] {
  const numbers = new Map<string, number>();
  return splitStatements(text, client, (token) => {
    if (/^["`]/.test(token)) return token.replace(/[^\w\uFFFF]/g, '');
    if (token === "'%'" || token.includes(UNKNOWN)) return token.includes(UNKNOWN) ? UNKNOWN : token;
    if (!numbers.has(token)) numbers.set(token, numbers.size);
    return `'${numbers.get(token)}'`;
  });
}

/**
 * The statements of an SQL script in lower case and single-spaced, with strings and quoted names as `x`.
 * One whose WHERE is always true is listed again without it.
 */
export function statements(text: string, client: string): string[] {
  const plain = splitStatements(text, client, () => ' x ');
  const isFiltered = (statement: string): boolean =>
    /^(?:delete|update) /.test(statement) && /\bwhere\b/.test(statement);
  if (!plain.some(isFiltered)) return plain;
  const unfiltered = namedStatements(text, client)
    .filter(isFiltered)
    .flatMap((statement) => {
      const at = statement.search(/\bwhere\b/);
      const [condition = ''] = statement.slice(at + 'where'.length).split(/ returning | order by /);
      return isAlwaysTrue(condition) ? statement.slice(0, at).trim() : [];
    });
  return [...plain, ...unfiltered];
}

const TABLE_LIST =
  /^(?:(?:drop (?:table|view|index|database|schema)|alter table)(?: if exists)?|truncate(?: table)?|delete from|update)(?: only)? /;

/** The tables, views and databases that a script drops, empties or changes, without schemas. UNKNOWN for any other. */
export function tablesIn(text: string, client: string): string[] {
  return namedStatements(text, client).flatMap((statement) => {
    const [start] = TABLE_LIST.exec(statement) ?? [];
    const reachesOthers = start === undefined || (statement.startsWith('truncate') && statement.endsWith(' cascade'));
    if (reachesOthers) return /^(?:drop|truncate|(?:explain analyze )?delete) /.test(statement) ? [UNKNOWN] : [];
    const list = statement.slice(start.length);
    const names = /^(?:drop|truncate)/.test(statement) ? list.split(',') : [list];
    return names.map((name) => name.trim().split(' ')[0]?.split('.').at(-1) ?? UNKNOWN);
  });
}

/** The databases that a script drops. */
export function databasesDroppedIn(text: string, client: string): string[] {
  return namedStatements(text, client).flatMap(
    (statement) => /^drop database (?:if exists )?(\S+)/.exec(statement)?.[1] ?? [],
  );
}

/** The tables that a scar's preview drops. None if it drops more than tables, or does not show which. */
export function droppedTablesIn(preview: string): string[] {
  const [, ...drops] = preview.toLowerCase().split(/\bdrop /);
  const lists = drops.map((drop) => /^table (?:if exists )?([^;']*)/.exec(drop)?.[1] ?? '');
  const names = lists.flatMap((list) => list.split(',')).map((name) => name.trim().split(' ')[0] ?? '');
  const tables = names.map(
    (name) =>
      name
        .replace(/["`\\]/g, '')
        .split('.')
        .at(-1) ?? '',
  );
  return tables.every((table) => /^\w+$/.test(table)) && !preview.endsWith('…') ? tables : [];
}

const MAX_DEPTH = 16;
const TOKEN = /[\w.'%\uFFFF]+|[<>=!]+|\S/g;

/** Whether a WHERE condition holds for every row: `1=1`, `true`, `id = id`, `a = 5 OR 'x' = 'x'`. */
function isAlwaysTrue(condition: string): boolean {
  return holds(condition.match(TOKEN) ?? [], 0) === true;
}

/** Undefined if it depends on the row. */
function holds(tokens: string[], depth: number): boolean | undefined {
  if (depth > MAX_DEPTH) return undefined;
  const valuesOf = (parts: string[][]): (boolean | undefined)[] => parts.map((part) => holds(part, depth + 1));
  const alternatives = splitAt('or', tokens);
  if (alternatives.length > 1) return valuesOf(alternatives).includes(true) || undefined;
  const requirements = splitAt('and', tokens);
  if (requirements.length > 1) return valuesOf(requirements).every(Boolean) || undefined;
  if (tokens[0] === 'not') return holds(tokens.slice(1), depth + 1) === false || undefined;
  if (tokens[0] === '(' && tokens.at(-1) === ')') return holds(tokens.slice(1, -1), depth + 1);
  return tokens.length === 1 ? truthOf(tokens[0] ?? '') : compare(tokens);
}

/** Splits outside brackets only. */
function splitAt(keyword: string, tokens: string[]): string[][] {
  const parts: string[][] = [[]];
  let depth = 0;
  for (const token of tokens) {
    if (token === '(') depth++;
    if (token === ')') depth--;
    if (token === keyword && depth === 0) parts.push([]);
    else parts.at(-1)?.push(token);
  }
  return parts;
}

function numberOf(token: string): number {
  if (token === 'true' || token === 'false') return Number(token === 'true');
  return /^\d/.test(token) ? Number(token) : NaN;
}

function truthOf(token: string): boolean | undefined {
  return Number.isNaN(numberOf(token)) ? undefined : numberOf(token) !== 0;
}

function compare([left = '', operator = '', ...others]: string[]): boolean | undefined {
  const right = others.join(' ');
  if (`${left}${right}`.includes('\uFFFF')) return undefined;
  if (operator === 'like') return right === "'%'" || undefined;
  const [a, b] = [numberOf(left), numberOf(right)];
  if (operator === 'is' && right === 'not null') return !Number.isNaN(a) || undefined;
  const orderHolds = (sign: string): boolean =>
    operator === '!=' ? sign !== '=' : operator.includes(sign) || (operator === 'is' && sign === '=');
  if (!/^(?:[<>=!]{1,3}|is)$/.test(operator)) return undefined;
  if (left === right) return orderHolds('=');
  if (Number.isNaN(a - b)) return undefined;
  if (a === b) return orderHolds('=');
  return orderHolds(a < b ? '<' : '>');
}
