import { randomUUID } from 'node:crypto';
import { Recent } from '../../common/recent.js';
import type { Request } from '../../engine/request.js';
import type { CallName } from './adapter.js';
import type { Transcripts } from './transcripts.js';

const MAX_CALL_CHARACTERS = 1_000_000;
const CALL_OVERHEAD = 2000;

export interface Card {
  id?: string;
  /** In Unix milliseconds. */
  openedAt: number;
}

/** A call that scar has let through, and that has not ended. */
export interface OpenCall {
  /** The host's id for it. */
  id: string;
  /** The actions' id for it. */
  callId: string;
  agent: string;
  /** Its command, or its path. */
  subject: string;
  /** Kept for a shell command, since a Deny on nothing else teaches. */
  request?: Request;
  /** Set if scar itself asked for its card. */
  ruleKey: string;
  /** Set while scar knows of a card for it. */
  card?: Card;
}

/** What scar has seen of one chat in a hooked host. It is not stored: a card that outlasts the daemon teaches nothing. */
export class HookedChat {
  /** For a host that has no id for a turn. After a restart the person may have spoken, so it starts as a new one. */
  turn: string = randomUUID();
  transcripts?: Transcripts;
  isWatched = false;
  readonly calls = new Recent<string, OpenCall>(MAX_CALL_CHARACTERS, ({ subject }) =>
    Math.min(subject.length + CALL_OVERHEAD, MAX_CALL_CHARACTERS / 2),
  );
  private latest: Promise<unknown> = Promise.resolve();

  get carded(): OpenCall[] {
    return this.calls.values().filter(({ card }) => card);
  }

  /** Several calls may have the same subject. */
  named({ id, subject, card }: CallName): OpenCall[] {
    return this.calls.values().filter((call) => {
      if (id !== undefined) return call.id === id;
      return card === undefined ? call.subject === subject : call.card?.id === card;
    });
  }

  /** Reading a transcript and learning from it take turns, so that a call is judged after the Deny before it. */
  inTurn(work: () => Promise<void>): Promise<void> {
    const result = this.latest.then(work);
    this.latest = result.catch(() => undefined);
    return result;
  }
}
