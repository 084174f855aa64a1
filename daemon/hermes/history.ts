import type { Scar } from '../../proto/ledger.js';
import { preview } from '../common/redact.js';
import type { AuditRow } from '../memory/audit.js';
import type { Retention } from '../memory/snapshots.js';
import { JOURNAL_PREVIEW, type Event } from '../scars/journal.js';
import type { Asking } from './sidecar.js';

// Records that must never change an answer.

export function noteInHistory({ sidecar, home, who }: Asking, event: Event, text: string, scar?: Scar): void {
  sidecar.quietly('write the history', () =>
    home.journal.add(event, who.surface.slice(0, 40), preview(text, JOURNAL_PREVIEW), scar),
  );
}

export function noteInAudit(
  { sidecar, home, who, caller, settings }: Asking,
  event: Pick<AuditRow, 'outcome' | 'target' | 'denied' | 'tool' | 'excerpt'>,
  context = 'direct',
): void {
  if (!settings.memory_shield.audit_log) return;
  const session = {
    chat_type: who.chatType || context,
    platform: caller.platform,
    chat: caller.chat_name.slice(0, 200),
    user_id: caller.user_id.slice(0, 200),
    user: caller.user_name.slice(0, 200),
  };
  sidecar.quietly("write the memory shield's log", () => home.shield.audit.add({ ...event, ...session }));
}

export function retentionOf({ settings, caller }: Asking): Retention {
  return { limit: settings.memory_shield.snapshots, utcOffset: caller.utc_offset };
}

export function noticeMemoryChanges(asking: Asking): void {
  if (!asking.settings.memory_shield.enabled) return;
  for (const file of Object.values(asking.home.shield.files)) {
    asking.sidecar.quietly('take a snapshot', () => file.noticeChange(retentionOf(asking)));
  }
}
