import { defused, forChat } from '../../common/chat-text.js';
import { printable } from '../../common/text.js';
import type { Caller } from '../../engine/caller.js';

/** The surfaces that read no markup. */
const TERMINALS = ['', 'scar-cli', 'cli', 'tui', 'local'];

const isTerminal = ({ messaging }: Caller): boolean => TERMINALS.includes(messaging.platform);

/** A reply, a card or a notice, as the person's surface must get it to show it as text. */
export function shownToPerson(caller: Caller, text: string): string {
  return isTerminal(caller) ? printable(text) : forChat(text);
}

/** What the agent is told. It reads no markup, but may repeat the words in its chat. */
export function shownToAgent(caller: Caller, text: string): string {
  return isTerminal(caller) ? printable(text) : defused(text);
}
