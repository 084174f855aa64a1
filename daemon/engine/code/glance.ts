// Most programs only compute and print. Parsing is the dearest part of a call, so those are spared it.

/** Methods of values that can come from anywhere, as a path does from `a / b`. */
const OF_ANY_VALUE = /^(Path|Any)\./;

/** A module's other name. */
const SPELLINGS: Partial<Record<string, string[]>> = { os: ['os', 'posix'] };

/**
 * Makes a test for whether a source could reach one of some calls. To reach `a.b`, it must spell out both `a` and
 * `b`, so the names must include every call that can look one up from text, such as `getattr` and `exec`.
 */
export function testFor(names: Iterable<string>): (source: string) => boolean {
  const modules = new Map<string, string[]>();
  const methods = new Set<string>();
  for (const name of names) {
    const parts = name.split('.');
    const [first = '', last = ''] = [parts[0], parts.at(-1)];
    if (OF_ANY_VALUE.test(name)) methods.add(last);
    else modules.set(last, [...(modules.get(last) ?? []), ...(SPELLINGS[first] ?? [first])]);
  }
  return (source) => {
    const words = new Set(source.match(/\w+/g));
    for (const [last, firsts] of modules) if (words.has(last) && firsts.some((first) => words.has(first))) return true;
    return [...methods].some((method) => words.has(method) && usesMethod(source, method));
  };
}

/** A method's name follows a dot, or starts the line after one. */
function usesMethod(source: string, method: string): boolean {
  for (let at = source.indexOf(method); at >= 0; at = source.indexOf(method, at + 1)) {
    let before = at - 1;
    while (/[ \t\f]/.test(source.charAt(before))) before--;
    if (/[.\n\r]/.test(source.charAt(before))) return true;
  }
  return false;
}
