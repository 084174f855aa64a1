import { done, Refusal, type Outcome } from '../../proto/outcome.js';
import { duration } from '../../proto/settings.js';
import { secondsIn } from '../common/time.js';
import type { Caller } from '../engine/caller.js';
import type { Home } from '../state/home.js';
import { noteInHistory } from './history.js';
import type { Services } from './services.js';
import { localTime } from './wording.js';

// A pause is stored for the whole profile, for one chat, or for a channel whose chat has not made a call yet.

const PROFILE = 'profile';
const ofChat = (chat: string): string => `chat ${chat}`;
/** `seat` is the stored word for a channel. */
const ofChannel = (channel: string): string => `seat ${channel}`;

function livePauses({ notes }: Home): Record<string, number> {
  return Object.fromEntries(Object.entries(notes.current().pauses).filter(([, end]) => end * 1000 > Date.now()));
}

/** Hands a chat the pause that was waiting in its channel. */
export function takeWaitingPause(home: Home, chat: string, channel: string): void {
  const { [ofChannel(channel)]: waiting, ...others } = livePauses(home);
  if (waiting) home.notes.keep({ pauses: { ...others, [ofChat(chat)]: waiting } });
}

function scopeOf({ chat, channel }: Caller): string {
  if (!channel) return PROFILE;
  return chat ? ofChat(chat) : ofChannel(channel);
}

/** When the pause that covers the caller ends, in Unix seconds. */
export function pauseEnd(home: Home, { chat, channel, scheduled }: Caller): number | undefined {
  const pauses = livePauses(home);
  const scopes = [PROFILE, chat && ofChat(chat), channel && !scheduled && ofChannel(channel)];
  const ends = scopes.flatMap((scope) => (scope ? (pauses[scope] ?? []) : []));
  return ends.length ? Math.max(...ends) : undefined;
}

/** One sentence for each pause in the home. */
export function pausesInWords(home: Home, caller: Caller): string[] {
  const whose = (scope: string): string => {
    if (scope === PROFILE) return 'every chat of this profile';
    if (!caller.channel) return 'one chat';
    return scope === scopeOf(caller) ? 'this chat' : 'another chat';
  };
  const pauses = Object.entries(livePauses(home));
  return pauses.map(([scope, end]) => `Scars are paused in ${whose(scope)} until ${localTime(caller, end)}.`);
}

/** In seconds. */
export function requireDuration(text: string, alternative = ''): number {
  const span = text.toLowerCase();
  if (duration.safeParse(span).success) return secondsIn(span);
  const example = `Write one such as 30m, 12h, 7d or 2w${alternative}.`;
  throw new Refusal('bad_argument', 'That is not a duration.', example, { field: 'duration' });
}

export function pause(services: Services, caller: Caller, text: string): Outcome {
  const { home } = services;
  const end = Date.now() / 1000 + requireDuration(text);
  home.notes.change({ pauses: { ...livePauses(home), [scopeOf(caller)]: end } });
  const where = caller.channel ? 'this chat' : 'every chat of this profile';
  const paused = `Scars are paused in ${where} until ${localTime(caller, end)}.`;
  noteInHistory(services, caller, 'changed', paused);
  const message = `${paused} scar still guards itself${caller.channel ? " and the agent's memory" : ''}. To end the pause: ${caller.scarCommand} resume`;
  return done('paused', message, { until: end });
}

/** From a chat it ends what covers that chat; from a terminal, every pause. */
export function resume(services: Services, caller: Caller): Outcome {
  const { channel } = caller;
  const pauses = Object.entries(livePauses(services.home));
  const left = pauses.filter(([scope]) => channel && ![PROFILE, scopeOf(caller), ofChannel(channel)].includes(scope));
  if (left.length === pauses.length) return done('unchanged', 'Scars are not paused here.');
  services.home.notes.change({ pauses: Object.fromEntries(left) });
  const message = 'Scars are in force again.';
  noteInHistory(services, caller, 'changed', message);
  return done('resumed', message);
}
