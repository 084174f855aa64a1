import { done, Refusal, type Outcome } from '../../proto/outcome.js';
import { preview } from '../common/redact.js';
import { cut, oneLine } from '../common/text.js';
import { inZone, secondsIn, toMinute } from '../common/time.js';
import type { Caller } from '../engine/caller.js';
import type { AuditRow } from '../state/memory/audit.js';
import { HISTORY_PREVIEW, type HistoryEntry, type HistoryEvent } from '../state/scars/history.js';
import type { Scar } from '../state/scars/scar.js';
import { duration } from '../../proto/settings.js';
import type { Services } from './services.js';

// Writing the history. A failure here must never change an answer.

type Actor = Pick<Caller, 'surface'> & Partial<Pick<Caller, 'messaging' | 'job'>>;

const MAX_NAME = 80;

function whoActs({ messaging, job }: Actor): Pick<HistoryEntry, 'user' | 'job'> {
  if (job) return { job: preview(job, MAX_NAME) };
  return messaging?.userId ? { user: cut(oneLine(messaging.userId), MAX_NAME) } : {};
}

/** `Codex`, `irc, user 42` or `cron job nightly-backup`. */
function actorInWords({ surface, user, job }: Pick<HistoryEntry, 'surface' | 'user' | 'job'>): string {
  if (job) return `${surface} job ${job}`;
  return user ? `${surface}, user ${user}` : surface;
}

/** `text` has been redacted already. */
export function noteInHistory(
  { sidecar, home, settings }: Services,
  caller: Actor,
  event: HistoryEvent,
  text: string,
  scar?: Scar,
  more?: Partial<HistoryEntry>,
): HistoryEntry | undefined {
  const line = cut(oneLine(text), HISTORY_PREVIEW);
  const who = settings.reach === 'deep' ? whoActs(caller) : {};
  return sidecar.quietly('write the history', () =>
    home.history.add(event, caller.surface.slice(0, 40), line, scar, { ...who, ...more }),
  );
}

export function noteInAudit(
  { sidecar, home, settings }: Services,
  { messaging }: Caller,
  event: Pick<AuditRow, 'outcome' | 'target' | 'denied' | 'tool' | 'excerpt'>,
  context = 'direct',
): void {
  if (!settings.memory_shield.audit_log) return;
  const where = {
    chat_type: messaging.chatType || context,
    platform: messaging.platform,
    chat: messaging.chatName.slice(0, 200),
    user_id: messaging.userId.slice(0, 200),
    user: messaging.userName.slice(0, 200),
  };
  sidecar.quietly("write the memory shield's log", () => home.memory.audit.add({ ...event, ...where }));
}

export function history({ home }: Services, { utcOffset, scarCommand, userHome }: Caller, amount: string): Outcome {
  const isSpan = duration.safeParse(amount.toLowerCase()).success;
  if (!isSpan && !/^([1-9]\d{0,3})?$/.test(amount)) {
    throw new Refusal(
      'bad_argument',
      'Give a number of rows, or a span of time.',
      `Use: ${scarCommand} history 50, or ${scarCommand} history 7d`,
    );
  }
  const all = home.history.entries();
  const since = Date.now() / 1000 - secondsIn(amount.toLowerCase());
  const newest = isSpan ? all.filter(({ ts }) => ts >= since) : all.slice(-Number(amount || 20));
  const entries = newest.reverse().map(({ ts, event, surface, user, job, preview: text, scar }) => ({
    ts,
    event,
    surface,
    user,
    job,
    preview: preview(text),
    scar: parseInt(scar ?? '', 10) || null,
  }));
  const lines = entries.map(({ ts, event, preview: text, scar, ...actor }) => {
    const what = scar ? `${event}, scar #${scar}` : event;
    const shown = text.replaceAll(` ${userHome}/`, ' ~/');
    return oneLine(`${toMinute(inZone(utcOffset, ts * 1000))} ${what} (${actorInWords(actor)}): ${cut(shown, 120)}`);
  });
  const message = lines.length
    ? ['Newest first:', ...lines].join('\n')
    : `Nothing has happened here ${isSpan ? 'in that time' : 'yet'}.`;
  return done('read', message, { entries });
}
