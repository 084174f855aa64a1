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
