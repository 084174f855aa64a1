const MAX_DEPTH = 16;
const TOKEN = /[\w.'%\uFFFF]+|[<>=!]+|\S/g;

/** Whether a WHERE condition holds for every row: `1=1`, `true`, `id = id`, `a = 5 OR 'x' = 'x'`. */
export function isAlwaysTrue(condition: string): boolean {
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
