import type { Reach, Settings } from '../../../proto/settings.js';

/** What scar does in Hermes beyond judging a call and keeping a Deny of a terminal command. */
const DEEP = [
  // Without trusted_users, the first person to write in a direct chat is the owner.
  'learns the owner',
  // Other people's chats and cron jobs are told only a scar's shape.
  'tells outsiders less',
  'keeps a Deny of code',
  'keeps a Deny under a plugin host',
  'notes the calls let through',
] as const;

type Part = (typeof DEEP)[number];

const PARTS: Record<Reach, readonly Part[]> = { classic: [], deep: DEEP };

export function hasPart({ reach }: Settings, part: Part): boolean {
  return PARTS[reach].includes(part);
}
