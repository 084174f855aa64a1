// Limits count work and never time, so a call gets the same verdict on a busy machine.

import { supervisor } from '../disk/supervisor.js';

export const MAX_CHARACTERS = 200_000;
export const MAX_SHELLS = 8;
export const MAX_WRAPPERS = 8;

/** All that expansion may build, in characters. Each word and command also costs a fixed amount. */
export const MAX_EXPANDED = 6_000_000;

/** Why a part of a call was not read. */
export type Limit =
  | 'too-long'
  | 'too-expanded'
  | 'too-nested'
  | 'too-many-shells'
  | 'too-many-wrappers'
  | 'unknown-scheduled-text'
  | 'unreadable'
  | 'late';

export class PastLimit extends Error {
  constructor(readonly limit: Limit) {
    super(limit);
  }
}

export function isTooLong(text: string): boolean {
  if (text.length <= MAX_CHARACTERS) return false;
  if (text.length > 2 * MAX_CHARACTERS) return true;
  return text.replace(/[\uD800-\uDBFF](?=[\uDC00-\uDFFF])/g, '').length > MAX_CHARACTERS;
}

/** The work that one stage of a call may take. */
export class Budget {
  private left = MAX_EXPANDED;

  readonly spend = (characters: number): void => {
    supervisor?.beforeWork?.(characters);
    this.left -= characters;
    if (this.left < 0) throw new PastLimit('too-expanded');
  };
}
