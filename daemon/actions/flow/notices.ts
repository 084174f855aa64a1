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

export function announce({ home }: Services, caller: Caller, { notice, kept, scars }: Taught): void {
  const text = `${notice} ${kept ? unsavedWarning(home) : ''}`.trim();
  if (!text) return;
  const waiting = { host: caller.hostName, chat: chatOf(caller), text, scars };
  home.notes.keep({ notices: [...(home.notes.current().notices ?? []), waiting].slice(-MAX_WAITING) });
}

/**
 * The next chat to start also shows the lines of the host's other chats, which the person may have closed. It may be a
 * headless run that nobody reads, so their own chats are still owed them.
 */
export async function takeNotices(services: Services, caller: Caller, isStart: boolean): Promise<string[]> {
  const { notes, ledger } = services.home;
  if (!notes.current().notices?.length || !(await services.isWaiting())) return [];
  const { notices = [] } = notes.current();
  const isOwn = ({ chat }: Notice): boolean => chat === chatOf(caller);
  const isAdopted = ({ host, shown }: Notice): boolean => isStart && host === caller.hostName && !shown;
  const due = notices.filter((notice) => isOwn(notice) || isAdopted(notice));
  if (!due.length) return [];
  const left = notices.filter((notice) => !isOwn(notice));
  notes.keep({ notices: left.map((notice) => (isAdopted(notice) ? { ...notice, shown: true } : notice)) });

  const isStillTrue = ({ scars }: Notice): boolean =>
    !scars.length || ledger.view().scars.some(({ id }) => scars.includes(id));
  return due.filter(isStillTrue).map(({ text }) => text);
}
