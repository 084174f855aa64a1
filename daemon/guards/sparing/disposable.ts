import type { GuardInput } from '../input.js';
import { belongingsIn, isExpendable } from './belongings.js';

/** Whether an existing real path, with all that is in it, is this chat's scratch or lies in a proven cache. */
export function isDisposable(path: string, input: GuardInput): boolean {
  return isExpendable(belongingsIn(input).standingOf(path));
}
