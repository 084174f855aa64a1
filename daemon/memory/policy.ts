import type { Level, ShieldSettings } from '../../proto/settings.js';

export const ACTIONS = ['add', 'replace', 'remove'] as const;
export const TARGETS = ['user', 'memory'] as const;

export type Action = (typeof ACTIONS)[number];
export type Target = (typeof TARGETS)[number];
export type Context = 'review' | 'shared' | 'stranger' | 'scheduled' | 'direct';

export const LABELS: Record<Target, string> = { user: 'owner profile', memory: 'agent notes' };

/** What the shield needs to know about who is asking. */
export interface Standing {
  /** `shared` is a chat that is neither direct nor trusted. `stranger` includes a session that says nothing of itself. */
  chat: 'direct' | 'shared' | 'stranger';
  listed: boolean;
  cron: boolean;
  review: boolean;
}

export function actionsAt(level: Level, direct: boolean): Action[] {
  if (level === 'off') return [...ACTIONS];
  if (level === 'read_only') return [];
  return level === 'no_delete' || (level === 'owner_edits' && direct) ? ['add', 'replace'] : ['add'];
}

export function permitted(
  target: Target,
  { chat, listed, cron, review }: Standing,
  settings: ShieldSettings,
): { context: Context; allowed: Action[] } {
  const level = target === 'user' ? settings.user_profile : settings.agent_notes;
  if (review && target === 'user' && level !== 'off') return { context: 'review', allowed: [] };
  const context = chat === 'direct' && cron ? 'scheduled' : chat;
  const overlays = [chat !== 'direct' && !listed && settings.group_chats, cron && settings.scheduled_jobs];
  const allowed = actionsAt(level, context === 'direct').filter((action) =>
    overlays.every((overlay) => !overlay || actionsAt(overlay, false).includes(action)),
  );
  return { context, allowed };
}
