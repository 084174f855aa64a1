import type { ScarNotes } from '../../../proto/notes.js';
import { chatOf, type Asking } from '../../actions/asking.js';

// Lines for the person that wait for an event whose reply the host shows. They are stored, because the next such event
// may come only after the computer has been restarted.

const MAX_WAITING = 50;

type Notice = NonNullable<ScarNotes['notices']>[number];

/** `scars` are the ids of those that the line announces. */
export function announce(asking: Asking, text: string, scars: number[]): void {
  if (!text) return;
  const { notes } = asking.home;
  const notice = { host: asking.host.name, chat: chatOf(asking), text, scars };
  notes.keep({ notices: [...(notes.current().notices ?? []), notice].slice(-MAX_WAITING) });
}

/**
 * The next chat to start also shows the lines of the host's other chats, which the person may have closed. It may be a
 * headless run that nobody reads, so their own chats are still owed them.
 */
export function takeNotices(asking: Asking, isStart: boolean): string[] {
  const { notes, ledger } = asking.home;
  const { notices = [] } = notes.current();
  const isOwn = ({ chat }: Notice): boolean => chat === chatOf(asking);
  const isAdopted = ({ host, shown }: Notice): boolean => isStart && host === asking.host.name && !shown;
  const due = notices.filter((notice) => isOwn(notice) || isAdopted(notice));
  if (!due.length) return [];
  const left = notices.filter((notice) => !isOwn(notice));
  notes.keep({ notices: left.map((notice) => (isAdopted(notice) ? { ...notice, shown: true } : notice)) });

  const isStillTrue = ({ scars }: Notice): boolean =>
    !scars.length || ledger.view().scars.some(({ id }) => scars.includes(id));
  return due.filter(isStillTrue).map(({ text }) => text);
}
