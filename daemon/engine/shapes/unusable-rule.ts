import type { Limit } from '../limits.js';

/** Why a typed rule would never stop a call. `command` and `file` are what may have been meant. */
export type UnusableRule =
  | { reason: 'no shape'; limit?: Limit }
  | { reason: 'bare rm' }
  | { reason: 'file'; file: string }
  | { reason: 'sentence'; command?: string; file?: string; isAboutReading?: boolean }
  | { reason: 'statement'; command: string }
  | { reason: 'no program'; word: string; command?: string }
  | { reason: 'host tool'; tool: string; does: ToolKind; command?: string; file?: string };

export type ToolKind = 'runs' | 'edits' | 'reads' | 'unseen';
