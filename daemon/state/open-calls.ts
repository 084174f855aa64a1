import type { RememberedRules } from '../../proto/rules.js';
import { Recent } from '../common/recent.js';
import { callText, type Call } from '../engine/call.js';
import type { OutOfReach } from '../journal/plan.js';
import { mcpProgram } from '../programs/mcp.js';
import { chatOf } from './chats.js';
import type { HistoryEntry } from './scars/history.js';
import type { ScarDraft, Place } from './scars/scar.js';

const MAX_CHARACTERS = 8_000_000;
/** The weight of a call in the cache, on top of its text. It limits the open calls to 400. */
const OVERHEAD = 20_000;

/** Hosts name a call by its id, by the command or the path in it, by its MCP tool, by the id of its card, or by scar's key for that. */
export interface CallName {
  id?: string;
  subject?: string;
  tool?: string;
  card?: string;
  key?: string;
}

/** What a Yes on a fresh scar's card lifts: the scar's shape, and the places that are listed here. */
export interface Healing {
  /** The scar's identity (see `identityOf`). */
  scar: string;
  places: Place[];
}

/** Why scar itself has asked for a card. */
export interface Question {
  /** What an "always" on the card would cover. */
  key: string;
  /** What a Yes ends of each fresh scar. */
  healings: Healing[];
  /** The identity of the scar that a Yes lets the agent forget. */
  forgets?: string;
}

/** A rules file as it was before a call. */
export interface WatchedRules extends Pick<RememberedRules, 'top' | 'version' | 'rules'> {
  path: string;
  /** Where the log of its repository's HEAD ended. */
  headMark: number;
}

export interface Card {
  id?: string;
  /** In Unix milliseconds. */
  openedAt: number;
}

/** A call that was let through or sent to a card, until the host reports its end. */
export interface OpenCall {
  id: string;
  call: Call;
  /** Empty for the chat's main agent. */
  agent: string;
  question?: Question;
  /** Set while scar knows of a card for it, its own or the host's. */
  card?: Card;
  /** When its card was answered with a Yes, in Unix milliseconds. */
  cardClosedAt?: number;
  /**
   * Set while the journal looks at the disk each second, to tell the person's edits during the card from the call's.
   */
  looking?: Promise<unknown>;
  /** In Unix milliseconds. */
  letThroughAt: number;
  /**
   * The call has a pass, or runs only on a Yes to a rule about files, so its changes to protected files are not undone.
   */
  isPermitted?: boolean;
  /** What the guards noted before the call. They are given it again when the call ends. */
  before?: object;
  /** Set if its output may name paths that it has made. */
  printing?: { cwd: string; picked: string[]; temporary: string[] };
  watchedRules?: WatchedRules[];
  /** The keys of the chat's denials that a Yes on its card releases. */
  denials?: string[];
  /** What the history records if the call runs, for `scar deny last`. */
  destroys?: { project: string; drafts: ScarDraft[] };
  outOfReach?: OutOfReach;
  /** The line of the history which says that it ran. */
  ranEntry?: HistoryEntry;
}

function weightOf({ call }: OpenCall): number {
  const characters = call.actions.reduce((sum, action) => sum + ('text' in action ? action.text.length : 0), 0);
  return Math.min(OVERHEAD + characters, MAX_CHARACTERS / 8);
}

function isNamed(open: OpenCall, { id, subject, tool, card, key }: CallName): boolean {
  if (id) return open.id === id;
  if (key) return open.question?.key === key;
  if (tool) return mcpProgram(open.call.tool) === mcpProgram(tool);
  if (card) return open.card?.id === card;
  return subject !== undefined && callText(open.call.actions).trimEnd() === subject.trimEnd();
}

/** The open calls of one home. They are not stored, so a card that outlasts the daemon is one that scar never saw. */
export class OpenCalls {
  private readonly calls = new Recent<string, OpenCall>(MAX_CHARACTERS, weightOf);

  add(open: OpenCall): OpenCall {
    return this.calls.set(open.id, open);
  }

  get(id: string): OpenCall | undefined {
    return this.calls.get(id);
  }

  take(id: string): OpenCall | undefined {
    return this.calls.take(id);
  }

  /** Oldest first. */
  inChat(chat: string): OpenCall[] {
    return this.calls.values().filter(({ call }) => chatOf(call.caller) === chat);
  }

  onCards(chat: string): OpenCall[] {
    return this.inChat(chat).filter(({ card }) => card);
  }

  /** Several calls may have the same subject. An id or a key is unique in the home. */
  named(chat: string, name: CallName): OpenCall[] {
    const calls = name.id || name.key ? this.calls.values() : this.inChat(chat);
    return calls.filter((open) => isNamed(open, name));
  }
}
