/** One `key = value` line of Codex's config.toml, with the header of its table. */
export interface Entry {
  table: string;
  key: string;
  value: string;
}

/** Codex writes one setting a line, so that is all of TOML that is read here. */
export function entriesIn(config: string): Entry[] {
  let table = '';
  return config.split('\n').flatMap((raw) => {
    const line = raw.trim();
    if (line.startsWith('[')) table = line.slice(1, line.lastIndexOf(']'));
    const equals = line.indexOf('=');
    if (equals < 0 || /^[[#]/.test(line)) return [];
    return [{ table, key: line.slice(0, equals).trim(), value: line.slice(equals + 1).trim() }];
  });
}
