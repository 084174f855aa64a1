import { basename } from 'node:path/posix';
import { parse as parseDotenv } from 'dotenv';
import { visit as visitJson } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { isPair, isScalar, parseAllDocuments, visit as visitYaml } from 'yaml';

// The keys and values of a file, each format by its library.

/** A nested key is written with dots, as `database.password`. */
export type Setting = [key: string, value: string];

/** Parses one format. Throws if the text is not in its format. */
type Reader = (text: string) => Setting[];

/** Unlike the default parser, the fast one takes linear time on a run of blank lines. */
const assignmentsIn: Reader = (text) => Object.entries(parseDotenv(text, { fast: true }));

/** What one line assigns. Unlike dotenv, a shell keeps a `#` inside a word, and drops the backslash before a `$`. */
export function assignmentsInLine(line: string): Setting[] {
  const byDotenv = assignmentsIn(line);
  const [key, value] = byDotenv[0] ?? [];
  if (key === undefined || !value) return byDotenv;
  const start = line.indexOf(`${value}#`);
  const [word = ''] = start < 0 ? [value] : line.slice(start).split(/\s/, 1);
  return [...byDotenv, [key, word], [key, word.replace(/\\(["$`\\])/g, '$1')]];
}

const readJson: Reader = (text) => {
  const settings: Setting[] = [];
  const visitor: Parameters<typeof visitJson>[1] = {
    onLiteralValue(value, offset, length, _line, _column, pathOf) {
      const key = pathOf().filter((name) => typeof name === 'string');
      // A number is taken as it is written, since parsing a long one would lose its last digits.
      settings.push([key.join('.'), typeof value === 'string' ? value : text.slice(offset, offset + length)]);
    },
    onError() {
      throw new Error('not JSON');
    },
  };
  visitJson(text, visitor, { allowTrailingComma: true });
  return settings;
};

/** The tree is walked as it is written, since aliases can make a small file's value huge. */
const readYaml: Reader = (text) => {
  const settings: Setting[] = [];
  for (const document of parseAllDocuments(text, { schema: 'failsafe', uniqueKeys: false, prettyErrors: false })) {
    if (document.errors.length) throw new Error('not YAML');
    visitYaml(document, {
      Scalar(role, { source = '', range }, parents) {
        if (role === 'key') return;
        const key = parents.flatMap((parent) => (isPair(parent) && isScalar(parent.key) ? String(parent.key) : []));
        settings.push([key.join('.'), source]);
        // A folded value is printed line by line.
        const written = text.slice(range?.[0], range?.[1]);
        if (written.includes('\n')) settings.push([key.join('.'), written.replace(/^[|>][+-]?/, '')]);
      },
    });
  }
  return settings;
};

function settingsIn(value: unknown, key: string[]): Setting[] {
  if (Array.isArray(value)) return value.flatMap((item) => settingsIn(item, key));
  if (typeof value !== 'object' || value === null || value instanceof Date) return [[key.join('.'), String(value)]];
  return Object.entries(value).flatMap(([name, inner]) => settingsIn(inner, [...key, name]));
}

const readToml: Reader = (text) => settingsIn(parseToml(text, { integersAsBigInt: 'asNeeded' }), []);

/** The first that fits a file's name counts, so `.env.json` and `secrets.json.bak` are JSON. */
const READERS: [name: RegExp, read: Reader][] = [
  [/\.json[c5]?(?:\.|$)/i, readJson],
  [/\.ya?ml(?:\.|$)/i, readYaml],
  [/\.toml(?:\.|$)/i, readToml],
  [/(?:^|\.)(?:env|envrc|flaskenv|dev\.vars)(?:[._-]|$)/i, assignmentsIn],
];

/** Undefined for a file in none of the formats, and for one with a mistake in it. */
export function settingsOf(path: string, text: string): Setting[] | undefined {
  const [, byName] = READERS.find(([name]) => name.test(basename(path))) ?? [];
  const read = byName ?? (text.startsWith('{') ? readJson : undefined);
  try {
    return read?.(text);
  } catch {
    return undefined;
  }
}
