import type { Hearing } from '../hearing.js';
import { belongingsIn, isExpendable } from './belongings.js';

/** Whether an existing real path, with all that is in it, is this chat's scratch or lies in a proven cache. */
export function isDisposable(path: string, hearing: Hearing): boolean {
  return isExpendable(belongingsIn(hearing).standingOf(path));
}
