import type { Span } from './span.js';

// Secrets that show what they are, with no name beside them.

/** The secret is the last group that took part, or else the whole match. */
const PATTERNS = [
  /(?<![A-Za-z0-9])(?:sk-|gsk_|xai-|tvly-|pplx-|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|xox[a-z]-|xapp-|gl(?:pat|rt|dt)[-_]|ya29\.|pypi-|hv[sb]\.|do[por]_v1_|dckr_pat_|shp(?:at|ss)_|GOCSPX-|AGE-SECRET-KEY-|tskey-)[\w.-]{8}[\w.-]*/dg,
  /(?<![A-Za-z0-9])(?:(?:hf|npm)_[A-Za-z0-9.]{12}[A-Za-z0-9.]*|(?:AIza|SG\.)[\w.-]{8}[\w.-]*|A[KS]IA[A-Z0-9.]{8}[A-Z0-9.]*)/dg,
  /(?<![\w-])eyJ[\w-]{6}[\w.-]{5}[\w.-]*/dg,
  /\bbearer {1,8}([\w.~+/=-]{8}[\w.~+/=-]*)/dgi,
  /(?:hooks\.slack\.com\/services|discord(?:app)?\.com\/api\/webhooks)\/([\w/-]+)/dg,
  // Go's address of a MySQL database
  /\w:([^\s:@'"]{1,100})@(?:tcp\(|unix\(|\/)/dg,
  /\d{8}:(AA[\w-]{20}[\w-]*)/dg,
];

export function selfEvident(text: string): Span[] {
  const known = PATTERNS.flatMap((pattern) =>
    [...text.matchAll(pattern)].map(({ indices }) => {
      const [start, end] = indices?.at(-1) ?? [0, 0];
      return { start, end };
    }),
  );
  return [...known, ...longHex(text), ...privateKeys(text), ...urlPasswords(text)];
}

function longHex(text: string): Span[] {
  return [...text.matchAll(/[0-9a-f]{16}[0-9a-f]*/gi)]
    .filter(([digits]) => digits.length >= 32)
    .map(({ 0: digits, index }) => ({ start: index, end: index + digits.length }));
}

/** A key that is cut short is masked to the end of the text. */
function privateKeys(text: string): Span[] {
  const spans: Span[] = [];
  let open: Span | undefined;
  for (const { 0: line, index } of text.matchAll(/-----(?:BEGIN [A-Z ]{0,20}PRIVATE KEY|END [A-Z ]{0,40}-----)/g)) {
    if (line.startsWith('-----END')) {
      if (open) open.end = index + line.length;
      open = undefined;
    } else if (!open) {
      open = { start: index, end: text.length };
      spans.push(open);
    }
  }
  return spans;
}

const MIN_TOKEN_AS_USER = 20;

/** `scheme://user:password@host`, where people leave a `/` or an `@` in the password as it is, and `scheme://token@host`. */
function urlPasswords(text: string): Span[] {
  return [...text.matchAll(/:\/\/(?:[^\s:]|:(?!\/\/))*/g)].flatMap(({ 0: match, index }) => {
    const rest = match.slice(3);
    const [authority = ''] = rest.split('/', 1);
    const at = authority.includes('@') ? authority.lastIndexOf('@') : rest.indexOf('@');
    const colon = authority.indexOf(':');
    const start = index + 3;
    if (at < 0) return [];
    if (colon < 0 || colon > at)
      return at >= MIN_TOKEN_AS_USER && at < authority.length ? { start, end: start + at } : [];
    const password = rest.slice(colon + 1, at);
    const isPortOrVariable = /^\d+\/|^\$\{\w+\}$|^\$[A-Z_]+$/.test(password);
    return isPortOrVariable ? [] : { start: start + colon + 1, end: start + at };
  });
}
