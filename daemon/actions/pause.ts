import { done, Refusal, type Outcome } from '../../proto/outcome.js';
import { duration } from '../../proto/settings.js';
import { secondsIn } from '../common/time.js';
import type { Home } from '../state/home.js';
import type { Asking } from './asking.js';
import { noteInHistory } from './history.js';
import { localTime } from './wording.js';

// A pause is filed under the whole profile, one chat, or a seat whose chat has not made a call yet.

const PROFILE = 'profile';
const ofChat = (chat: string): string => `chat ${chat}`;
const ofSeat = (seat: string): string => `seat ${seat}`;

function livePauses({ notes }: Home): Record<string, number> {
  return Object.fromEntries(Object.entries(notes.current().pauses).filter(([, end]) => end * 1000 > Date.now()));
}

/** Notes that a chat is calling from its seat, and hands it a pause that was waiting there. */
export function takeSeat({ home, who, chat, seat }: Asking): void {
  if (!chat || !seat || who.scheduled) return;
  home.lastChats.set(seat, chat);
  const { [ofSeat(seat)]: waiting, ...others } = livePauses(home);
  if (waiting) home.notes.keep({ pauses: { ...others, [ofChat(chat)]: waiting } });
}

/** A command may come with no chat. It then means the chat that last called from the same seat. */
export function inLastChat(asking: Asking): Asking {
  const { chat, seat, home } = asking;
  return { ...asking, chat: chat ?? (seat && home.lastChats.get(seat)) };
}

function scopeOf({ chat, seat }: Asking): string {
  if (!seat) return PROFILE;
  return chat ? ofChat(chat) : ofSeat(seat);
}

/** When the pause that covers the asker ends, in Unix seconds. */
export function pauseEnd({ home, chat, seat, who }: Asking): number | undefined {
  const pauses = livePauses(home);
  const scopes = [PROFILE, chat && ofChat(chat), seat && !who.scheduled && ofSeat(seat)];
  const ends = scopes.flatMap((scope) => (scope ? (pauses[scope] ?? []) : []));
  return ends.length ? Math.max(...ends) : undefined;
}

/** One sentence for each pause in the home. */
export function pausesInWords(asking: Asking): string[] {
  const whose = (scope: string): string => {
    if (scope === PROFILE) return 'every chat of this profile';
    if (!asking.seat) return 'one chat';
    return scope === scopeOf(asking) ? 'this chat' : 'another chat';
  };
  const pauses = Object.entries(livePauses(asking.home));
  return pauses.map(([scope, end]) => `Scars are paused in ${whose(scope)} until ${localTime(asking, end)}.`);
}

/** In seconds. */
export function requireDuration(text: string, alternative = ''): number {
  const span = text.toLowerCase();
  if (duration.safeParse(span).success) return secondsIn(span);
  const example = `Write one such as 30m, 12h, 7d or 2w${alternative}.`;
  throw new Refusal('bad_argument', 'That is not a duration.', example, { field: 'duration' });
}

export function pause(asking: Asking, text: string): Outcome {
  const { home, seat, scarCommand } = asking;
  const end = Date.now() / 1000 + requireDuration(text);
  home.notes.change({ pauses: { ...livePauses(home), [scopeOf(asking)]: end } });
  const paused = `Scars are paused in ${seat ? 'this chat' : 'every chat of this profile'} until ${localTime(asking, end)}.`;
  noteInHistory(asking, 'changed', paused);
  const message = `${paused} scar still guards itself and the agent's memory. To end the pause: ${scarCommand} resume`;
  return done('paused', message, { until: end });
}

/** From a chat it ends what covers that chat; from a terminal, every pause. */
export function resume(asking: Asking): Outcome {
  const { home, seat } = asking;
  const pauses = Object.entries(livePauses(home));
  const left = pauses.filter(([scope]) => seat && ![PROFILE, scopeOf(asking), ofSeat(seat)].includes(scope));
  if (left.length === pauses.length) return done('unchanged', 'Scars are not paused here.');
  home.notes.change({ pauses: Object.fromEntries(left) });
  const message = 'Scars are in force again.';
  noteInHistory(asking, 'changed', message);
  return done('resumed', message);
}
