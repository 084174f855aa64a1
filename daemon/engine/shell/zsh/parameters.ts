// zsh's own forms of `${…}`: flags, subscripts that count from 1, and modifiers.
import { basename, dirname, extname } from 'node:path/posix';
import type { ParameterExpansionPart } from 'unbash';
import { isKnown, UNKNOWN } from '../../../common/unknown.js';
import { hasWildcard } from '../../../common/wildcard.js';
import type { Frame } from '../frame.js';

const FLAGGED = /^\$\{[=~]{1,2}(\w{1,80})\}$/;
const MODIFIED = /^\$\{\w{1,80}(?:\[[^\]]{1,80}\])?((?::[aAcehlPqQrtu]){1,8})\}$/;

/** Whether bash has no such form: a flag, as in `${(f)x}`, or one expansion inside another. */
export function isZshOnly({ parameter, operation }: ParameterExpansionPart): boolean {
  return !parameter || operation?.type === 'Unknown';
}

/** The name in `${=x}`, which is split at blanks, or in `${~x}`, which is globbed. */
export function flaggedName({ text }: ParameterExpansionPart): string | undefined {
  return FLAGGED.exec(text)?.[1];
}

/** The letters of `${f:h:t}`. */
export function modifiersOf({ text }: ParameterExpansionPart): string[] | undefined {
  return MODIFIED.exec(text)?.[1]?.slice(1).split(':');
}

export function modified(value: string, letter: string, frame: Frame): string {
  if (!isKnown(value)) return UNKNOWN;
  const extension = basename(value).startsWith('.') ? extname(`x${basename(value)}`) : extname(value);
  // A wildcard stands for names that may have an extension of their own.
  const isExtensionKnown = !value.endsWith('/') && !hasWildcard(extension || basename(value));
  switch (letter) {
    case 'h':
      return value.includes('**') ? UNKNOWN : dirname(value);
    case 't':
      return basename(value);
    case 'r':
      return isExtensionKnown ? value.slice(0, value.length - extension.length) : UNKNOWN;
    case 'e':
      return isExtensionKnown ? extension.slice(1) : UNKNOWN;
    case 'l':
      return value.toLowerCase();
    case 'u':
      return value.toUpperCase();
    case 'a':
      return frame.resolve(value);
    default:
      return UNKNOWN;
  }
}

/** What `[2]`, `[-1]` or `[2,4]` picks: items of a list, or letters of any other value. */
export function subscripted(values: string[], index: string, isList: boolean): string[] | undefined {
  const [, first, last = first] = /^(-?\d{1,9})(?:,(-?\d{1,9}))?$/.exec(index) ?? [];
  if (first === undefined || !values.every(isKnown) || values.some(hasWildcard)) return undefined;
  const items = isList ? values : [...values.join('')];
  const positionOf = (text = ''): number => (Number(text) < 0 ? items.length + 1 : 0) + Number(text);
  const picked = items.slice(Math.max(0, positionOf(first) - 1), Math.max(0, positionOf(last)));
  return isList && picked.length ? picked : [picked.join('')];
}
