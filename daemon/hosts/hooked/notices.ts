import { chatOf, type Asking } from '../../actions/asking.js';
import type { Home } from '../../state/home.js';

// Lines for the person that wait for an event whose reply the host shows.

const MAX_WAITING = 50;

interface Notice {
  host: string;
  chat: string;
  text: string;
}

const waiting = new WeakMap<Home, Notice[]>();

export function announce(asking: Asking, text: string): void {
  if (!text) return;
  const notices = [...(waiting.get(asking.home) ?? []), { host: asking.host.name, chat: chatOf(asking), text }];
  waiting.set(asking.home, notices.slice(-MAX_WAITING));
}

/** A chat that starts also takes the lines of the host's other chats, which the person may have closed. */
export function takeNotices(asking: Asking, ofAnyChat: boolean): string[] {
  const notices = waiting.get(asking.home) ?? [];
  const isDue = ({ host, chat }: Notice): boolean =>
    host === asking.host.name && (ofAnyChat || chat === chatOf(asking));
  const others = notices.filter((notice) => !isDue(notice));
  waiting.set(asking.home, others);
  return notices.filter(isDue).map(({ text }) => text);
}
