/** JSON as Python's json.dumps spaces it. Existing audit logs and stored "always" answers depend on the exact text. */
export function pythonJson(value: unknown, sortKeys = false): string {
  if (Array.isArray(value)) return `[${value.map((item) => pythonJson(item, sortKeys)).join(', ')}]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const pairs = Object.entries(value);
  if (sortKeys) pairs.sort(([a], [b]) => (a < b ? -1 : 1));
  return `{${pairs.map(([key, item]) => `${JSON.stringify(key)}: ${pythonJson(item, sortKeys)}`).join(', ')}}`;
}
