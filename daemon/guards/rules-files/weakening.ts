import type { Rule } from '../../../proto/rules.js';
import type { Mistake } from '../../engine/rules-file/read.js';

/** How a call would weaken a rules file. */
export type Weakening =
  | { kind: 'loosens'; rule: Rule }
  | { kind: 'mistake'; mistake: Mistake }
  /** The new text is only known once the call has run. */
  | { kind: 'unknown text' }
  /** git would throw away changes to the file that no commit holds. */
  | { kind: 'discards' };

export interface WeakenedFile {
  path: string;
  weakening: Weakening;
}
