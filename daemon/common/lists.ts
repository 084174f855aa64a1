/** The first item for each key, in order. */
export function distinctBy<T>(items: T[], keyOf: (item: T) => string): T[] {
  const byKey = new Map<string, T>();
  for (const item of items) if (!byKey.has(keyOf(item))) byKey.set(keyOf(item), item);
  return [...byKey.values()];
}

/** A set of names, written with blanks between them. */
export function setOf(names: string): Set<string> {
  return new Set(names.trim().split(/\s+/));
}
