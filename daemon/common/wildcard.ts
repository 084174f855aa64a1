export function hasWildcard(text: string): boolean {
  return /[*?[]/.test(text);
}

/** Shell pattern matching. It backs up to the last `*` only, so no pattern can make it explode. */
export function matchesWildcard(pattern: string, text: string): boolean {
  const items = pattern.match(/\[[!^]?\]?[^\]]{0,64}\]|./gs) ?? [];
  let item = 0;
  let star = -1;
  let resume = 0;
  for (let at = 0; at < text.length;) {
    if (items[item] === '*') {
      star = item++;
      resume = at;
    } else if (matchesOne(items[item], text.charAt(at))) {
      item++;
      at++;
    } else if (star >= 0) {
      item = star + 1;
      at = ++resume;
    } else {
      return false;
    }
  }
  return items.slice(item).every((left) => left === '*');
}

function matchesOne(item: string | undefined, character: string): boolean {
  if (item === undefined || item.length === 1) return item === '?' || item === character;
  const negated = /^\[[!^]/.test(item);
  const ranges = item.slice(negated ? 2 : 1, -1).match(/.-.|./gs) ?? [];
  return ranges.some((range) => range.charAt(0) <= character && character <= range.slice(-1)) !== negated;
}

/** Matches a path name by name, with `**` for any depth. With `orAbove`, a match of a folder that holds it counts too. */
export function matchesPath(patterns: string[], names: string[], orAbove = false): boolean {
  // Every position in the patterns that the names so far could have led to.
  let positions = withSkips([0], patterns);
  for (const name of names) {
    if (orAbove && positions.includes(patterns.length)) return true;
    const next = positions.flatMap((at) => {
      const pattern = patterns[at];
      if (pattern === '**') return at;
      return pattern !== undefined && matchesWildcard(pattern, name) ? at + 1 : [];
    });
    positions = withSkips(next, patterns);
  }
  return positions.includes(patterns.length);
}

/** `**` may stand for no folder at all. */
function withSkips(positions: number[], patterns: string[]): number[] {
  const all = new Set(positions);
  for (const at of all) if (patterns[at] === '**') all.add(at + 1);
  return [...all];
}

export function isExtendedGlob(name: string): boolean {
  return /[!@+*?]\(/.test(name) && name.includes(')');
}

/** `!(a|b)` and `@(a|b)` are worked out. Any other group may match any text. */
export function matchesExtendedGlob(pattern: string, name: string): boolean {
  const [, operator, list] = /^([!@])\(([^()]*)\)$/.exec(pattern) ?? [];
  if (list === undefined) {
    const start = Math.max(0, pattern.indexOf('(') - 1);
    return matchesWildcard(`${pattern.slice(0, start)}*${pattern.slice(pattern.lastIndexOf(')') + 1)}`, name);
  }
  return list.split('|').some((each) => matchesWildcard(each, name)) === (operator === '@');
}

/** A glob that matches what this one does, in either case. */
export function inAnyCase(pattern: string): string {
  return pattern.replace(/\[[!^]?\]?[^\]]{0,64}\]|\p{L}/gu, (item) => {
    return item.startsWith('[') ? '?' : `[${item.toLowerCase()}${item.toUpperCase()}]`;
  });
}
