import { Recent } from '../../common/recent.js';
import { detached, textIn, type Arguments } from '../../common/text.js';
import type { Home } from '../../state/home.js';

// What the agent types into a running process. It can hold secrets, so it is never stored.

const PROCESS_TOOLS = ['process', 'process_manage'];

/** Text sent to a running process that has not been ended by a newline. */
const unfinishedLines = new Recent<string, string>(1_000_000, (text) => text.length + 1000);

export function typesIntoProcess(tool: string, { action }: Arguments): boolean {
  return PROCESS_TOOLS.includes(tool) && (action === 'write' || action === 'submit');
}

function processKey(home: Home, args: Arguments): string {
  return `${home.path}\0${textIn(args.session_id).slice(0, 100)}`;
}

export function typedSoFar(home: Home, args: Arguments): string {
  return (unfinishedLines.get(processKey(home, args)) ?? '') + textIn(args.data).replaceAll('\r', '\n');
}

/** Notes what a call that is let through leaves on a running process's line. */
export function noteTyped(home: Home, tool: string, args: Arguments): void {
  if (!typesIntoProcess(tool, args)) return;
  const typed = typedSoFar(home, args);
  // Ctrl+C and Ctrl+U throw the line away, as a newline finishes it.
  const end = Math.max(...['\n', '\x03', '\x15'].map((key) => typed.lastIndexOf(key)));
  unfinishedLines.set(processKey(home, args), args.action === 'submit' ? '' : detached(typed.slice(end + 1)));
}
