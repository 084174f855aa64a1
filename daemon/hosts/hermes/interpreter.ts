// In newer versions of Hermes, what one execute_code call defines is still there for the next.
// The code can hold secrets, so it is never stored.
import { Recent } from '../../common/recent.js';
import { detached } from '../../common/text.js';
import type { Caller } from '../../engine/caller.js';
import { chatOf } from '../../state/chats.js';
import type { Home } from '../../state/home.js';

interface Cell {
  code: string;
  /** Every name that the code may bind, or change the value of. */
  binds: Set<string>;
}

const MAX_CHARACTERS_A_CHAT = 200_000;
const MAX_CELLS = 200;
/** With the call's own code, this has to stay within what the reader takes. */
const MAX_EARLIER = 60_000;
const NAME = /[\p{L}\p{N}_]+/gu;
const BINDING_WORDS = ['import', 'def', 'class', 'as', 'for', 'global'];
/** These statements change what any later code does. */
const ALWAYS_MATTERS = /chdir|import \*|environ/;

const sizeOf = (cells: Cell[]): number => cells.reduce((size, { code }) => size + code.length, 0);
const interpreters = new Recent<string, Cell[]>(4_000_000, (cells) => 1000 + 3 * sizeOf(cells));

const namesIn = (code: string): string[] => code.match(NAME) ?? [];

/** A subagent has an interpreter of its own. */
export function interpreterKey(home: Home, caller: Caller, subagent: boolean): string {
  return JSON.stringify([home.path, chatOf(caller), subagent]);
}

/** A generous guess that needs no parser. Too many names only cost time. */
function namesBoundIn(code: string): Set<string> {
  const bound = code.split(/[\n;]/).flatMap((line) => {
    const names = namesIn(line);
    const isOnlyNames = !/[^\w\s,)]/.test(line);
    if (isOnlyNames || names.some((name) => BINDING_WORDS.includes(name))) return names;
    const assigned = namesIn(line.slice(0, Math.max(0, line.lastIndexOf('='))));
    return /\.(append|extend|add|update)\(/.test(line) ? [...assigned, ...names.slice(0, 1)] : assigned;
  });
  return new Set(bound.filter((name) => ![...BINDING_WORDS, 'from', 'in', 'with', 'print'].includes(name)));
}

/** The earlier code that this code's names lead back to, oldest first. */
export function earlierCode(key: string, code: string): string {
  const cells = interpreters.get(key) ?? [];
  if (!cells.length) return '';
  const needed = new Set(namesIn(code));
  const chosen = new Set<Cell>();
  let room = MAX_EARLIER;
  // A function may use a name that only a later call defines, so this goes round until nothing is added.
  for (let before = -1; before < chosen.size;) {
    before = chosen.size;
    for (const cell of cells.toReversed()) {
      if (chosen.has(cell) || cell.code.length > room) continue;
      if (!ALWAYS_MATTERS.test(cell.code) && ![...cell.binds].some((name) => needed.has(name))) continue;
      chosen.add(cell);
      room -= cell.code.length;
      for (const name of namesIn(cell.code)) needed.add(name);
    }
  }
  const inOrder = cells.filter((cell) => chosen.has(cell));
  return inOrder.map((cell) => cell.code).join('\n');
}

export function noteCode(key: string, code: string, resets: boolean): void {
  const cells = resets ? [] : [...(interpreters.get(key) ?? [])];
  if (code.length <= MAX_EARLIER) {
    const kept = detached(code);
    cells.push({ code: kept, binds: namesBoundIn(kept) });
  }
  while (cells.length > MAX_CELLS || sizeOf(cells) > MAX_CHARACTERS_A_CHAT) cells.shift();
  interpreters.set(key, cells);
}
