import { dirname } from 'node:path/posix';
import { unescape } from 'node:querystring';
import { namedValues } from '../../common/secrets/named-values.js';
import { looksMadeUp, secrecyOf } from '../../common/secrets/names.js';
import { isWorthMasking, looksRandom } from './everyday.js';
import { assignmentsInLine, settingsOf, type Setting } from './formats.js';

// What is secret in a hidden file.

/** Only so much of a hidden file is read for its values. */
export const MAX_HIDDEN_BYTES = 1_000_000;
const MIN_LONG_LINE = 16;
const MAX_KEY = 80;

export interface HiddenContent {
  /** The names of its keys, which the model may know. A file in none of the formats has none. */
  keys: string[];
  /** The key is empty for a value that has none. */
  values: Setting[];
}

/** Go's database addresses have no scheme: `root:PASSWORD@tcp(db)/shop`. */
const URL_PASSWORD = /(?::\/\/[^\s:/@]{0,200}|^\w{1,64}(?=:[^\s/]{1,500}@tcp\()):([^\s/]{1,500})@/g;
const JSON_MEMBER = /^"([\w.-]{1,80})" {0,8}: {0,8}("[^"]{0,4000}"),?$/;
const COMMENT_START = /^(?:#{1,9}|\/\/|;)/;

const tokensIn = (text: string): string[] => text.split(/[^\w+-]/).filter(looksRandom);

/**
 * The values that follow a name such as `password`, as in `Server=db;Password=X;`, `?token=X` and
 * `define('DB_PASSWORD', 'X')`.
 */
const namedSecretsIn = (text: string): string[] => namedValues(text).map(({ start, end }) => text.slice(start, end));

/** A program may print these parts of a value without the rest. */
function partsOf(key: string, value: string): Setting[] {
  const passwords = [...value.matchAll(URL_PASSWORD)].flatMap(([, password = '']) => [password, unescape(password)]);
  const lines = value.includes('\n') ? value.split('\n').map((line) => line.trim()) : [];
  const parts = [
    ...[...passwords, ...namedSecretsIn(value)].filter((password) => isWorthMasking('password', password)),
    ...lines.filter((line) => isWorthMasking('', line)),
    ...tokensIn(value),
  ];
  return parts.map((part) => [key, part]);
}

function secretsIn([key, written]: Setting): Setting[] {
  const value = written.trim();
  const whole: Setting[] = isWorthMasking(key, value) ? [[key, value]] : [];
  return [...whole, ...partsOf(key, value)];
}

/**
 * Whether a key is a real name, and so safe to show. A token can stand where a key does, and base64 that ends in `=`
 * reads as an assignment.
 */
function isName([key, value]: Setting): boolean {
  const isPadding = /^={0,2}$/.test(value) && key.length >= MIN_LONG_LINE && /^[A-Za-z\d]{1,80}$/.test(key);
  return key.length <= MAX_KEY && !key.split('.').some(looksRandom) && !(isPadding && /\d/.test(key));
}

/** A parser drops a value that is commented out or assigned again later, and it is as secret as the others. */
function droppedIn(line: string): Setting[] {
  return assignmentsInLine(line.replace(COMMENT_START, '')).filter(
    ([key, value]) => !/\s/.test(value) && (secrecyOf(key) === 'sure' || looksRandom(value) || value.includes('@')),
  );
}

/** `key = value`, or a line of JSON or of a YAML list, from a file with a mistake in it. */
function settingsInLine(line: string): Setting[] {
  return assignmentsInLine(line.replace(/^- /, '').replace(JSON_MEMBER, '$1=$2')).filter(isName);
}

/** In a file of no known format a long line is one value, unless it plainly has a key, which then stays legible. */
function secretsInLine(line: string): Setting[] {
  const settings = settingsInLine(line);
  const assigned = settings.flatMap(secretsIn);
  // `region = us-east-1` is an everyday line, but a sentence after a colon is not.
  const isEveryday = settings.some(([key, value]) => key.length < MIN_LONG_LINE && /^\S{1,80}$/.test(value));
  if (assigned.length || isEveryday) return [...assigned, ...partsOf('', line)];
  const isLong = line.length >= MIN_LONG_LINE || looksMadeUp(line);
  return isLong ? secretsIn(['', line]) : [];
}

export function readHidden(path: string, bytes: Uint8Array): HiddenContent {
  const text = new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n');
  const lines = text.split('\n').map((line) => line.trim());
  const settings = settingsOf(path, text);
  const named = settings?.map((setting): Setting => (isName(setting) ? setting : ['', setting[1]])) ?? [];
  const found = settings
    ? [
        ...named.flatMap(secretsIn),
        ...lines.flatMap(droppedIn).filter(isName).flatMap(secretsIn),
        // Secrets that have no key, such as a token in a comment.
        ...tokensIn(text).map((token): Setting => ['', token]),
      ]
    : lines.flatMap(secretsInLine);

  // A project's name is often a value too, and to mask it would spoil every path in an output.
  const folders = dirname(path).split('/');
  const secrets = found.filter(([key, value]) => !folders.includes(value) || secrecyOf(key) === 'sure');
  const keyByValue = new Map(secrets.toReversed().map(([key, value]) => [value, key]));
  return {
    keys: [...new Set(named.map(([key]) => key))].filter(Boolean),
    values: [...keyByValue].map(([value, key]) => [key, value]),
  };
}
