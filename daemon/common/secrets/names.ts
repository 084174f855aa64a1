/** `sure` names a secret whatever its value. `maybe` is also an everyday word, as `key` is, so the value decides. */
export type Secrecy = 'sure' | 'maybe';

const MAX_NAME = 100;
const HINT = /pass|pw|secret|token|cred|key|auth|cookie|pat|sig|pin|psk|jwt|bearer|sess|otp/i;

const SURE =
  /pass(?:word|wd|phrase|code)|secret(?!ar)|token(?!i[sz])|credential|(?:api|access|private|master|license)_?key|authorization|cookie(?!cutter)/;
const SURE_ENDING = /(?:key|pass|pwd?|auth)$|_(?:pat|pin|otp)$|(?:^|_)(?:creds?|psk|jwt|bearer|sessionid|phpsessid)$/;
const NUMBERED_OR_STAGED = /_(?:\d{1,4}|prod|production|dev|test|staging|live|old|new|value|data|hex|b64|base64)$/;
const EVERYDAY = /^(?:keys?|pass|pwd|auth|pw|pat|pin|sig|signature|otp|tokens|secrets|cookies)$|_keys$|_signature$/;

/** What is said of a secret without being one: `--password-file`, `TOKEN_URL`, `secret_name`. */
const ABOUT_A_SECRET = new Set(
  `file files path dir directory name names type kind url uri endpoint stdin fd env var helper store jar command cmd
  length len size count limit max min ttl timeout age expiry expires lifetime policy prompt field class format
  required enabled arn ref index list ids hashers validators domain secure httponly samesite`.split(/\s+/),
);
const NOT_A_SECRET =
  /(?:mon|hot|tur|don|hoc|whis)key$|(?:by|com|sur|low|high|band)_?pass$|^old_?pwd$|^(?:no|ask|max|min|num|use|with|has|is)_|(?:^|_)(?:primary|foreign|sort|cache|partition|public|pub|host|lookup|group|natural|tag|parameter|recv|list|gen|apt)_keys?$/;

/** Whether a variable, option, header or key of this name holds a secret. */
export function secrecyOf(name: string): Secrecy | undefined {
  const tail = name.slice(-MAX_NAME);
  if (!HINT.test(tail)) return undefined;
  const parts = tail
    .replace(/(?<=[a-z])(?=[A-Z])/g, '_')
    .toLowerCase()
    .split(/[^a-z0-9]/)
    .filter(Boolean);
  const plain = parts.join('_').replace(NUMBERED_OR_STAGED, '').replace(/\d$/, '');
  if (ABOUT_A_SECRET.has(parts.at(-1) ?? '') || NOT_A_SECRET.test(plain)) return undefined;
  if (EVERYDAY.test(plain)) return name === name.toUpperCase() && plain !== 'pwd' ? 'sure' : 'maybe';
  return SURE.test(plain) || SURE_ENDING.test(plain) ? 'sure' : undefined;
}

const REFERENCE = /^(?:\$[A-Z_][A-Z_\d]*|\$\d|\$\{\w+\}|\{\w+\}|%s|\$\([^()]*\))$/;
const CONSTANT = /^(?:true|false|none|null|nil|undefined|lambda|str|int|string|bytes)$/i;

/** A value that only points at a secret, or is no secret under any name. */
export function isPlaceholder(value: string): boolean {
  return REFERENCE.test(value) || CONSTANT.test(value);
}

export function isFile(value: string): boolean {
  return (
    /^(?:~|\.{1,2})\/|^\/(?:etc|home|Users|root|run|var|tmp|usr|opt|srv|dev|mnt)\b/.test(value) ||
    /\.(?:pem|key|crt|pub|p12|json|ya?ml|txt|env|conf|cfg|ini|toml|log|md|csv|gz|zip|py|js|ts|sh|html)$/.test(value)
  );
}

/** Unlike a word, a number or a name in code. */
export function looksMadeUp(value: string): boolean {
  if (value.length < 6 || /\s/.test(value) || isFile(value) || /^[\d.,:-]+$/.test(value)) return false;
  return /[\d!@#%^+]/.test(value) || /^[A-Za-z]{12,}$/.test(value) || /^[A-Z]{8,}$/.test(value);
}

export function isSecret(secrecy: Secrecy, value: string): boolean {
  return !isPlaceholder(value) && (secrecy === 'sure' || looksMadeUp(value));
}
