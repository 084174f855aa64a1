import { isFile, isPlaceholder, looksMadeUp, secrecyOf } from '../../common/secrets/names.js';

// Which values are worth masking. To mask `3000` or `development` would spoil much output, and hide nothing.

const MIN_VALUE = 8;
const MIN_PASSWORD = 6;
const MIN_RANDOM = 16;

const STOCK_PASSWORDS = new Set(
  `password postgres postgresql changeme change-me change_me development production database localhost username
  administrator placeholder disabled required optional`.split(/\s+/),
);

/** These are everyday values, unless the key says that it holds a secret. */
const EVERYDAY_FORMS = [
  // One or two words, as `development` or `Europe/Berlin`.
  /^[A-Za-z][a-z]{0,10}(?:[ _./-][A-Za-z][a-z]{0,10})?$/,
  /^[A-Z]{1,11}$/,
  // A number, a version or a date.
  /^v?[\d.-]{1,11}$/,
  // A region, a time zone, a locale or an encoding.
  /^[a-z]{2,12}-[a-z]{4,9}-?\d$/,
  /^(?:America|Europe|Asia|Africa|Australia|Pacific)\/[A-Za-z_/]{1,30}$/,
  /^[a-z]{2}_[A-Z]{2}\.(?:UTF-8|utf8)$/,
  // An address that is reserved for examples.
  /^(?:https?:\/\/|[a-z-]{1,20}@)?(?:[a-z]{1,11}\.)?example\.(?:com|org|net)\/?$/,
  // This computer's own address, with no password or a stock one.
  /^(?:[a-z+]{1,24}:\/\/(?:[a-z_]{1,20}(?::(?:postgres|password|root|guest))?@)?)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0)(?::\d{1,5})?(?:\/[a-z]{0,11}(?:_[a-z]{1,11})?\d?){0,2}$/,
];

/** The keys whose values also appear in a project's code, so masking them hides nothing: `OPENAI_MODEL=gpt-4o-mini`. */
const EVERYDAY_KEY = /(?:^|[._])(?:model|module|version|level|format|driver|adapter|engine|image|node_options)$/i;
/** What a template asks its reader to replace. */
const TO_BE_FILLED_IN = /^(?:your[_ -][a-z_ -]{1,40}|<[a-z_ -]{1,40}>)$/i;

const PEM_BORDER = /^-----(?:BEGIN|END) [A-Z\d ]{1,40}-----$/;

/** Like a generated token, and unlike a name such as `oauth2ClientSecret` or `S3_E2E_BUCKET_NAME`. */
export function looksRandom(word: string): boolean {
  const digitsBeforeLetters = word.match(/\d[A-Za-z]/g)?.length ?? 0;
  return word.length >= MIN_RANDOM && digitsBeforeLetters >= (/^[A-Z\d_]{1,80}$/.test(word) ? 3 : 2);
}

export function isWorthMasking(key: string, value: string): boolean {
  if (value.length < MIN_PASSWORD || isPlaceholder(value) || STOCK_PASSWORDS.has(value.toLowerCase())) return false;
  // A line of dashes, or a row of `x` that stands for a value.
  if (new Set(value).size <= 2 || PEM_BORDER.test(value) || TO_BE_FILLED_IN.test(value)) return false;
  if (EVERYDAY_KEY.test(key) && secrecyOf(key) === undefined) return false;
  if (looksRandom(value)) return true;
  if (isFile(value) && !/\s|:\/\//.test(value)) return false;
  if (secrecyOf(key) === 'sure') return value.length >= MIN_VALUE || looksMadeUp(value) || /[^ -~]/.test(value);
  return value.length >= MIN_VALUE && !EVERYDAY_FORMS.some((form) => form.test(value));
}
