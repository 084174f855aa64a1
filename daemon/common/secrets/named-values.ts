import { isPlaceholder, isSecret, looksMadeUp, secrecyOf, type Secrecy } from './names.js';
import { matchAt, type Span } from './span.js';

// A secret's name and then its value, in any language: code, JSON, YAML, INI, SQL, XML, a header, a URL's query, prose.

interface Name extends Span {
  text: string;
  secrecy: Secrecy;
}

/** One way to join a name to its value. */
interface Link {
  /** What stands between them. */
  between: RegExp;
  applies?(name: Name, text: string): boolean;
  /** What a value without quotes may hold. */
  bare: RegExp;
  /** A further test of a value without quotes. */
  plausible?(value: string): boolean;
}

const WORD = /(?:[^\s"'`;&|\\]|\\[^"'])*/y;
const LINE = /[^\r\n]*/y;
const QUOTED_ONLY = /(?:)/y;

const isSure = ({ secrecy }: Name): boolean => secrecy === 'sure';
const isPassword = ({ text }: Name): boolean => /(?:pass(?:word|wd|phrase)|requirepass|masterauth)$/i.test(text);
const before = ({ start }: Name, text: string): string => text.slice(Math.max(0, start - 40), start);

const startsLine = (name: Name, text: string): boolean => isSure(name) && /\n[ \t-]{0,39}$/.test(before(name, text));

/** Tried in order. */
const LINKS: Link[] = [
  // Authorization: Bearer X
  {
    between: /: {0,8}(?:(?:bearer|basic|token|digest|bot) {1,8})?(?![\s"'\\])/iy,
    applies: ({ text }) => /^(?:proxy-|set-)?(?:authorization|cookie)$/i.test(text),
    bare: /[^"'\r\n\\]*/y,
  },
  // ${TOKEN:=X}
  { between: /:?[-=]/y, applies: (name, text) => before(name, text).endsWith('${'), bare: /[^}\n]*/y },
  // password: |, with X on the lines below
  { between: /: {1,8}[|>][+-]?\r?\n {1,40}/y, applies: isSure, bare: /[^\n]*(?:\n {2}[^\n:]*(?![^\n]))*/y },
  // name: DB_PASSWORD, value: X
  { between: /\\?["']?,?\s{0,40}\\?["']?(?:parameter)?value\\?["']? ?[:=] ?/iy, applies: isSure, bare: WORD },
  // A line of YAML or INI
  { between: /(?: {0,40}:| {1,40}=) {1,40}/y, applies: startsLine, bare: LINE },
  // password: str = "X"
  { between: / ?: ?(?:str|string|bytes|&str) ?= ?/iy, bare: QUOTED_ONLY },
  // TOKEN=X
  { between: /\+?=(?![=>~\s])(?:\\\n)?/y, bare: WORD },
  // "password" : "X", env["TOKEN"] = "X", :token => "X"
  { between: /\\?["'][\]}]?\s{0,40}(?::|=>|=(?!=))\s{0,40}/y, bare: WORD },
  { between: /[\]}]?[ \t]{0,40}(?:[:?]=|=>|=(?![=~]))[ \t]{1,40}|[ \t]{1,40}=(?![=~])| {0,8}: {1,40}/y, bare: WORD },
  // process.env.TOKEN || "X"
  { between: /(?:["'][\])])? ?(?:\|\||\?\?| or ) ?(?=\\?["'])/y, applies: isSure, bare: QUOTED_ONLY },
  // password:X
  { between: /:(?![:/])/y, bare: WORD, plausible: looksMadeUp },
  // <password>X</password>
  { between: />/y, applies: (name, text) => before(name, text).endsWith('<'), bare: /[^<\n]*(?=<\/)/y },
  // setenv("TOKEN", "X")
  {
    between: /["'] ?,\s{0,40}/y,
    applies: (name, text) => isSure(name) && /\(["']$/.test(before(name, text)),
    bare: QUOTED_ONLY,
  },
  // the password is X
  { between: / (?:is|was):? /y, bare: WORD, plausible: looksMadeUp },
  // SQL's PASSWORD 'X', set_password("X"), and .netrc's password X
  { between: /\(| ==?=? /y, applies: isPassword, bare: QUOTED_ONLY },
  { between: /[ \t]{1,8}(?![-$])/y, applies: isPassword, bare: WORD, plausible: looksMadeUp },
];

/** Phrases that stand before a password without naming it. */
const PHRASES =
  /\bidentified (?:with \w{1,40} )?(?:by|as) (?!password )|\bpassword for \S{1,80} ?= ?|(?:\.login|\.auth|BasicAuth|DigestAuth|\bauth ?= ?)\([^\n,()]{1,80}, ?(?=["'])/gi;

export function namedValues(text: string): Span[] {
  const spans: Span[] = [];
  const names = /[A-Za-z_](?:[\w.]|-(?!\}))*/g;
  for (let found = names.exec(text); found; found = names.exec(text)) {
    const secrecy = secrecyOf(found[0]);
    const value = secrecy && valueOf({ text: found[0], secrecy, start: found.index, end: names.lastIndex }, text);
    if (!value) continue;
    if (value.secret) spans.push(value);
    // No stretch is read as a value twice, which keeps this linear. A value that stays may hold names of its own.
    if (value.secret || value.end - value.start > MAX_REREAD) names.lastIndex = value.end;
  }
  return [...spans, ...afterPhrases(text)];
}

const MAX_REREAD = 200;

interface Value extends Span {
  secret: boolean;
}

function valueOf(name: Name, text: string): Value | undefined {
  // What a test prints.
  if (text.startsWith('PASS: ', name.start)) return undefined;
  for (const link of LINKS) {
    const between = matchAt(link.between, text, name.end);
    if (between === undefined || link.applies?.(name, text) === false) continue;
    const at = name.end + between.length;
    const quoted = quotedAt(text, at);
    if (quoted) return { ...quoted, secret: isSecret(name.secrecy, text.slice(quoted.start, quoted.end)) };
    const value = withoutClosers(matchAt(link.bare, text, at) ?? '');
    const secret = isSecret(name.secrecy, value) && !isCode(value) && link.plausible?.(value) !== false;
    return { start: at, end: at + value.length, secret };
  }
  return undefined;
}

function afterPhrases(text: string): Span[] {
  const spans: Span[] = [];
  let readTo = 0;
  for (const { 0: phrase, index } of text.matchAll(PHRASES)) {
    if (index < readTo) continue;
    const start = index + phrase.length;
    const quoted = quotedAt(text, start);
    const span = quoted ?? { start, end: start + (matchAt(WORD, text, start) ?? '').length };
    const value = text.slice(span.start, span.end);
    if (quoted ? !isPlaceholder(value) : looksMadeUp(value)) spans.push(span);
    readTo = span.end;
  }
  return spans;
}

/** A quote that is followed by a blank or a closing mark ends the string that the name is in: `input("Password: ")`. */
const OPENING = /(?:[bfruE$]|\[ ?)?(?:"""|'''|\\?["'](?![\s),;]|$)|(?<=[=:] )`)/y;

/** The inside of the string that opens here. One that never closes runs to the end of the text. */
function quotedAt(text: string, at: number): Span | undefined {
  const opening = matchAt(OPENING, text, at);
  if (!opening) return undefined;
  const quote = opening.replace(/^[^\\"'`]+/, '');
  const start = at + opening.length;
  let end = start;
  while (end < text.length) {
    if (quote === "'" && text.startsWith("''", end) && end > start) end += 2;
    else if (text.startsWith(quote, end)) break;
    else end += text[end] === '\\' ? 2 : 1;
  }
  return { start, end: Math.min(end, text.length) };
}

function withoutClosers(value: string): string {
  let end = value.length;
  while (end > 0 && ',)]}: '.includes(value.charAt(end - 1))) end--;
  return value.slice(0, end);
}

const CODE =
  /^(?:[a-z_][a-z_.]*[([]|(?:self|this|cls|os|process|args|config|settings|request)\.|\$[({]|\[$|\{(?:$|[a-z_]+\b)|\()/;

/** An expression that yields the value, and is not the value. */
function isCode(value: string): boolean {
  return CODE.test(value);
}
