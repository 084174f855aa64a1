import { Recent } from '../common/recent.js';
import type { HistoryEntry } from './scars/history.js';

const MAX_CHATS = 200;

/** What scar has seen of a chat since the daemon started. */
export interface LiveChat {
  key: string;
  /** Changes each time the person speaks. Empty while the host has not shown one. */
  turn: string;
  /** Absent for a scheduled job, since a person's command never refers to a job's chat. */
  channel?: string;
  /** The history's row for its latest No, until the person's comment comes. */
  lastNo?: HistoryEntry;
  /** The folder that it works in. */
  workspace?: string;
  /** The folders that the journal has followed for the chat's latest calls. */
  roots?: string[];
}

/** The chats of one home that are at work. None of this is stored. */
export class LiveChats {
  private readonly chats = new Recent<string, LiveChat>(MAX_CHATS);

  get(key: string): LiveChat | undefined {
    return this.chats.get(key);
  }

  /** Makes a chat the newest. */
  touch(key: string): LiveChat {
    return this.chats.set(key, this.chats.get(key) ?? { key, turn: '' });
  }

  all(): LiveChat[] {
    return this.chats.values();
  }

  newest(matches: (chat: LiveChat) => boolean): LiveChat | undefined {
    return this.chats.values().findLast(matches);
  }
}
