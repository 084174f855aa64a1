import { cut, detached, oneLine } from './text.js';

const MASK = '<redacted>';

/** One shell word, quoted parts included. Only the end of the text closes an open quote, so no quote has two readings. */
const WORD = String.raw`(?:\\"(?:[^"\\]|\\[^"])*(?:\\"|(?="|\\?$))|"(?:[^"\\]|\\[^])*(?:"|\\?$)|'[^']*(?:'|$)|\\[^]|[^\s"'\\;&|])+`;
const SECRET = String.raw`(?:secret|token|passw(?:or)?d|passphrase|credential|api[_-]?key|(?<!mon|hot|by|com|old)(?:key|pass|pwd|auth|_pat)s?(?![a-z])|authorization|cookie)`;
const NAME = String.raw`${SECRET}[\w.-]{0,64}`;
/** A flag later in the same command, past any quoted text or continued line. */
const PROGRAM_THEN = (programs: string, flag: string): string =>
  String.raw`\b(?:${programs})\b(?:"[^"]{0,2000}"|'[^']{0,2000}'|\\[^]|[^\n;&|"'\\]){0,300}?\s${flag}`;

/** Each pattern's first group is kept and the rest of the match is masked. */
const PATTERNS = [
  /()-----BEGIN [A-Z ]{0,40}PRIVATE KEY[^]*?(?:-----END [A-Z ]{0,60}-----|$)/g,
  /(:\/\/[^\s:/]{0,256}:)[^\s/]{1,1024}(?=@)/g,
  /(:\/\/[^\s:/@]{1,256}:)(?!\d+\/)[^\s@]{1,256}(?=@)/g,
  /(\b(?:authorization|cookie|x-[\w-]{0,40}(?:key|token|secret)|api-?key|private-token)\\?["']?:\s*\\?["']?(?:(?:bearer|basic|token) +)?)[^"'\n]+/gi,
  /(\bbearer +)[\w.~+/=-]{8,}/gi,
  new RegExp(String.raw`("[\w.-]{0,64}?${NAME}=)(?:[^"\\]|\\[^])+`, 'gi'),
  new RegExp(String.raw`('[\w.-]{0,64}?${NAME}=)[^']+`, 'gi'),
  new RegExp(String.raw`(${NAME}\+?=)${WORD}`, 'gi'),
  new RegExp(
    String.raw`(${NAME}\\?["']?(?::(?=\\?["'])|: {1,8}| {1,8}= {1,8})(?!(?:bearer|basic|token) <))${WORD}`,
    'gi',
  ),
  new RegExp(String.raw`(\bset +[\w.-]{0,64}?${NAME} +)${WORD}`, 'gi'),
  new RegExp(String.raw`(\becho +)${WORD}(?= *\| *(?:sudo -S|[^\n;&|]{0,200}--password-stdin))`, 'g'),
  /(:\/\/)[\w.~-]{20,256}(?=@)/g,
  new RegExp(
    String.raw`(\s--?[\w-]{0,32}(?:password|passwd|passphrase|token|secret|api-?key|access-key|secret-key)\s+(?!-))${WORD}`,
    'gi',
  ),
  new RegExp(`(${PROGRAM_THEN('sshpass|login', String.raw`-p\s*`)})${WORD}`, 'g'),
  new RegExp(`(${PROGRAM_THEN(String.raw`mysql\w*|mariadb[\w-]*`, '-p')})${WORD}`, 'g'),
  new RegExp(`(${PROGRAM_THEN('redis-cli', String.raw`-a\s+`)})${WORD}`, 'g'),
  new RegExp(`(${PROGRAM_THEN('curl', String.raw`(?:-u\s*|--user[\s=]+)`)})${WORD}`, 'g'),
  /()(?<![A-Za-z0-9])(?:sk-|gsk_|xai-|tvly-|pplx-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|xox[a-z]-|xapp-|glpat[-_]|ya29\.|pypi-)[\w.-]{8,}/g,
  /()(?<![A-Za-z0-9])(?:(?:hf|npm)_[A-Za-z0-9.]{12,}|AIza[\w.-]{8,}|A[KS]IA[A-Z0-9.]{8,})/g,
  /()(?<![\w-])eyJ[\w-]{6,}\.[\w.-]{4,}/g,
  /()(?<![0-9a-f])[0-9a-f]{32,}/gi,
];

/** Masks secret-shaped text and leaves the rest legible. */
export function redact(text: string): string {
  return PATTERNS.reduce((masked, pattern) => masked.replace(pattern, `$1${MASK}`), text);
}

const MAX_REDACTED = 20_000;

/** A command as it may be stored or shown: masked first, then one line, then cut. */
export function preview(text: string, length = 500): string {
  // Huge text is dropped from a blank onwards, so that no half of a secret is left too short for its pattern.
  const head = text.length > MAX_REDACTED ? `${/^.*\s/s.exec(text.slice(0, MAX_REDACTED))?.[0] ?? ''}…` : text;
  return detached(cut(oneLine(redact(head)), length));
}
