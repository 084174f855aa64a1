import type { ScarNotes } from '../../../proto/notes.js';
import type { Caller } from '../../engine/caller.js';
import { chatOf } from '../../state/chats.js';
import { unsavedWarning } from '../keep.js';
import type { Taught } from '../learn.js';
import type { Services } from '../services.js';

// Lines for the person that wait for an event whose reply the host shows. They are stored, because the next such event
// may come only after the computer has been restarted.

const MAX_WAITING = 50;

type Notice = NonNullable<ScarNotes['notices']>[number];

export function leaveNotice(
  { home }: Services,
  notice: Pick<Notice, 'host' | 'chat' | 'text' | 'for_agent'> & { scars?: number[] },
): void {
  const waiting = { scars: [], ...notice };
  home.notes.keep({ notices: [...(home.notes.current().notices ?? []), waiting].slice(-MAX_WAITING) });
}

export function announce(services: Services, caller: Caller, { notice, kept, scars }: Taught): void {
  const text = `${notice} ${kept ? unsavedWarning(services.home) : ''}`.trim();
  if (text) leaveNotice(services, { host: caller.hostName, chat: chatOf(caller), text, scars });
}

/** What the model is to be told as its turn starts. */
export function takeAgentsNotices({ home: { notes } }: Services, caller: Caller): string[] {
  const { notices = [] } = notes.current();
  const due = notices.filter(({ chat, for_agent }) => for_agent && chat === chatOf(caller));
  if (due.length) notes.keep({ notices: notices.filter((notice) => !due.includes(notice)) });
  return due.map(({ text }) => text);
}

/**
 * The next chat to start also shows the lines of the host's other chats, which the person may have closed. It may be a
 * headless run that nobody reads, so their own chats are still owed them.
 */
export async function takeNotices(services: Services, caller: Caller, isStart: boolean): Promise<string[]> {
  const { notes, ledger } = services.home;
  if (!notes.current().notices?.length || !(await services.isWaiting())) return [];
  const { notices = [] } = notes.current();
  const isOwn = ({ chat, for_agent }: Notice): boolean => chat === chatOf(caller) && !for_agent;
  const isAdopted = ({ host, shown, for_agent }: Notice): boolean =>
    isStart && host === caller.hostName && !shown && !for_agent;
  const due = notices.filter((notice) => isOwn(notice) || isAdopted(notice));
  if (!due.length) return [];
  const left = notices.filter((notice) => !isOwn(notice));
  notes.keep({ notices: left.map((notice) => (isAdopted(notice) ? { ...notice, shown: true } : notice)) });

  const isStillTrue = ({ scars }: Notice): boolean =>
    !scars.length || ledger.view().scars.some(({ id }) => scars.includes(id));
  return due.filter(isStillTrue).map(({ text }) => text);
}
