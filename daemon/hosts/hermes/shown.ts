import type { Asking } from '../../actions/asking.js';
import { defused, forChat } from '../../common/chat-text.js';
import { printable } from '../../common/text.js';

/** The surfaces that read no markup. */
const TERMINALS = ['', 'scar-cli', 'cli', 'tui', 'local'];

const isTerminal = ({ session }: Asking): boolean => TERMINALS.includes(session.platform);

/** A reply, a card or a notice, as the person's surface must get it to show it as text. */
export function shownToPerson(asking: Asking, text: string): string {
  return isTerminal(asking) ? printable(text) : forChat(text);
}

/** What the agent is told. It reads no markup, but may repeat the words in its chat. */
export function shownToAgent(asking: Asking, text: string): string {
  return isTerminal(asking) ? printable(text) : defused(text);
}
