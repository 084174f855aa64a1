import type { MemoryTarget } from '../../engine/call.js';

export const SEPARATOR = '\n§\n';
export const MAX_MEMORY_BYTES = 4_000_000;
/** How much of a call or an entry the shield quotes. */
export const EXCERPT = 160;

export const LABELS: Record<MemoryTarget, string> = { user: 'owner profile', memory: 'agent notes' };

export function entriesOf(text: string): string[] {
  return text
    .split(/\r?\n§\r?\n/)
    .map((entry) => entry.trim())
    .filter(Boolean);
}
