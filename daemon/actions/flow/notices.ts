import type { ScarNotes } from '../../../proto/notes.js';
import type { Caller } from '../../engine/caller.js';
import { chatOf } from '../../state/chats.js';
import { unsavedWarning } from '../keep.js';
import type { Taught } from '../learn.js';
import type { Services } from '../services.js';
import type { HookRequest, Reply } from './events.js';

// Lines for the person that wait for an event whose reply the host shows. They are stored, because the next such event
// may come only after the computer has been restarted.

const MAX_WAITING = 50;
const MAX_SHOWN_TO_OWNER = 5;
/** The owner may read a line in another host than the one that it comes from. */
const SCAR_COMMAND = /(?<=: )[/!]scar(?= )/g;

type Notice = NonNullable<ScarNotes['notices']>[number];

export function leaveNotice(
  { home }: Services,
  notice: Pick<Notice, 'host' | 'chat' | 'text' | 'for_agent' | 'for_owner'> & { scars?: number[] },
): void {
  const waiting = { scars: [], ...notice };
  home.notes.keep({ notices: [...(home.notes.current().notices ?? []), waiting].slice(-MAX_WAITING) });
}

export function announce(services: Services, caller: Caller, { notice, kept, scars }: Taught): void {
  const text = `${notice} ${kept ? unsavedWarning(services.home) : ''}`.trim();
  if (text) leaveNotice(services, { host: caller.hostName, chat: chatOf(caller), text, scars });
}

/** For when the chat that a line is about has nobody in it. A job that runs every minute leaves its line once. */
export function tellOwner(services: Services, host: string, text: string, scars: number[] = []): void {
  const waiting = services.home.notes.current().notices?.filter(({ for_owner }) => for_owner) ?? [];
  if (waiting.some((notice) => notice.text === text)) return;
  leaveNotice(services, { host, chat: '', text, scars, for_owner: true });
}

/** In a plugin host every chat counts as unattended, and its lines are shown there. */
export function reportIfUnattended(
  services: Services,
  { caller, seemsHeadless }: HookRequest,
  { notice }: Reply,
): void {
  if (!notice || caller.isolated) return;
  if (!caller.unattended && !seemsHeadless?.()) return;
  const run = caller.scheduled ? 'a cron job' : `an unattended run of ${caller.hostName}`;
  tellOwner(services, caller.hostName, `In ${run}, ${notice}`);
}

export function ledgerNotice({ home }: Services, { outsider }: Caller): string | undefined {
  const { problem } = home.ledger.view();
  if (!problem || outsider) return undefined;
  return `${problem} Until you mend it, scar blocks only rm and calls that look like what you have banned or protected.`;
}

/** Whoever sits at a host on this computer owns its scars, though a hook cannot prove that for a command. */
function isOwnerThere({ caller, seemsHeadless }: HookRequest): boolean {
  return caller.owner || (caller.onlyReadsScar === true && caller.present && !seemsHeadless?.());
}

/** What the owner is told when they next write. */
export async function takeOwnersNotices(services: Services, request: HookRequest): Promise<string[]> {
  const { caller } = request;
  const { notes } = services.home;
  const isDue = ({ for_owner }: Notice): boolean => for_owner === true;
  if (!notes.current().notices?.some(isDue) || !isOwnerThere(request) || !(await services.isWaiting())) return [];
  const { notices = [] } = notes.current();
  notes.keep({ notices: notices.filter((notice) => !isDue(notice)) });

  const due = notices.filter((notice) => isDue(notice) && isStillTrue(services, notice));
  const lines = due.slice(-MAX_SHOWN_TO_OWNER).map(({ text }) => text.replaceAll(SCAR_COMMAND, caller.scarCommand));
  const omitted = due.length - lines.length;
  return omitted ? [...lines, `For ${omitted} more, type: ${caller.scarCommand} history`] : lines;
}

function isStillTrue({ home }: Services, { scars }: Notice): boolean {
  return !scars.length || home.scars.view().scars.some(({ id }) => scars.includes(id));
}

/** What the model is to be told as its turn starts, or with a call's result. */
export function takeAgentsNotices({ home: { notes } }: Services, caller: Caller): string[] {
  const { notices = [] } = notes.current();
  const due = notices.filter(({ chat, for_agent }) => for_agent && chat === chatOf(caller));
  if (due.length) notes.keep({ notices: notices.filter((notice) => !due.includes(notice)) });
  return due.map(({ text }) => text);
}

/**
 * The lines to show in a chat. A chat that starts also gets those of the host's other chats, which the person may have
 * closed. They stay queued for their own chats too, since the new one may be a headless run that nobody reads.
 */
export async function takeNotices(services: Services, caller: Caller, isStart: boolean): Promise<string[]> {
  const { notes } = services.home;
  if (!notes.current().notices?.length || !(await services.isWaiting())) return [];
  const { notices = [] } = notes.current();
  const isOwn = ({ chat, for_agent }: Notice): boolean => chat === chatOf(caller) && !for_agent;
  const isAdopted = ({ host, shown, for_agent, for_owner }: Notice): boolean =>
    isStart && host === caller.hostName && !shown && !for_agent && !for_owner;
  const due = notices.filter((notice) => isOwn(notice) || isAdopted(notice));
  if (!due.length) return [];
  const left = notices.filter((notice) => !isOwn(notice));
  notes.keep({ notices: left.map((notice) => (isAdopted(notice) ? { ...notice, shown: true } : notice)) });

  return due.filter((notice) => isStillTrue(services, notice)).map(({ text }) => text);
}
