import type { Level, ShieldSettings } from '../../../proto/settings.js';
import type { Caller } from '../../engine/caller.js';
import type { MemoryTarget } from '../../engine/call.js';

export const EFFECTS = ['add', 'replace', 'remove'] as const;

export type MemoryEffect = (typeof EFFECTS)[number];
export type Context = 'review' | 'shared' | 'stranger' | 'scheduled' | 'direct';

export function effectsAt(level: Level, direct: boolean): MemoryEffect[] {
  if (level === 'off') return [...EFFECTS];
  if (level === 'read_only') return [];
  return level === 'no_delete' || (level === 'owner_edits' && direct) ? ['add', 'replace'] : ['add'];
}

export function permitted(
  target: MemoryTarget,
  { audience, listed, scheduled, review }: Caller,
  settings: ShieldSettings,
): { context: Context; allowed: MemoryEffect[] } {
  const level = target === 'user' ? settings.user_profile : settings.agent_notes;
  if (review && target === 'user' && level !== 'off') return { context: 'review', allowed: [] };
  const context = audience === 'direct' && scheduled ? 'scheduled' : audience;
  const furtherLimits: Level[] = [];
  if (audience !== 'direct' && !listed) furtherLimits.push(settings.group_chats);
  if (scheduled) furtherLimits.push(settings.scheduled_jobs);
  const allowed = effectsAt(level, context === 'direct').filter((effect) =>
    furtherLimits.every((limit) => effectsAt(limit, false).includes(effect)),
  );
  return { context, allowed };
}
