import type { Span } from './span.js';

// Finds many known values in a text, in one pass over it.

/** Every value has at least so many characters, and is looked up by a piece of this length. */
const PIECE = 6;
const BASE = 131;
const BASE_POWER = Array.from({ length: PIECE }).reduce<number>((power) => Math.imul(power, BASE), 1);
/** V8 keeps a number of this size unboxed. */
const HASH_BITS = 0x3fffffff;

export interface Found<Owner> extends Span {
  owner: Owner;
}

interface Sought<Owner> {
  text: string;
  owner: Owner;
}

/** Calls `visit` with the hash of each piece of the text, until it returns true. */
function eachPiece(text: string, visit: (hash: number, start: number) => boolean): void {
  let hash = 0;
  for (let at = 0; at < text.length; at++) {
    const leaving = at < PIECE ? 0 : Math.imul(text.charCodeAt(at - PIECE), BASE_POWER);
    hash = (Math.imul(hash, BASE) + text.charCodeAt(at) - leaving) | 0;
    if (at >= PIECE - 1 && visit(hash & HASH_BITS, at + 1 - PIECE)) return;
  }
}

function addTo<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

export class Finder<Owner> {
  private readonly byPiece = new Map<number, (Sought<Owner> & { offset: number })[]>();
  private readonly byHead = new Map<string, Sought<Owner>[]>();
  private readonly byTail = new Map<string, Sought<Owner>[]>();
  private longest = 0;

  constructor(owners: Map<string, Owner>) {
    for (const [text, owner] of owners) {
      this.longest = Math.max(this.longest, text.length);
      addTo(this.byHead, text.slice(0, PIECE), { text, owner });
      addTo(this.byTail, text.slice(-PIECE), { text, owner });
      // Values often start alike, so each takes a piece that no other has taken, and a lookup gives few to compare.
      eachPiece(text, (hash, offset) => {
        const isChosen = !this.byPiece.has(hash) || offset + PIECE === text.length;
        if (isChosen) addTo(this.byPiece, hash, { text, owner, offset });
        return isChosen;
      });
    }
  }

  wholeIn(text: string): Found<Owner>[] {
    const found: Found<Owner>[] = [];
    eachPiece(text, (hash, at) => {
      for (const { text: value, owner, offset } of this.byPiece.get(hash) ?? []) {
        const start = at - offset;
        if (start >= 0 && text.startsWith(value, start)) found.push({ start, end: start + value.length, owner });
      }
      return false;
    });
    return found;
  }

  /** The longest start of a value with which this stretch ends. */
  headEnding(text: string, { start: from, end }: Span): Found<Owner> | undefined {
    for (let start = Math.max(from, end - this.longest); start + PIECE <= end; start++) {
      const values = this.byHead.get(text.slice(start, start + PIECE));
      const value = values?.find((each) => each.text.startsWith(text.slice(start, end)));
      if (value) return { start, end, owner: value.owner };
    }
    return undefined;
  }

  /** The longest end of a value with which this stretch starts. */
  tailStarting(text: string, { start, end: to }: Span): Found<Owner> | undefined {
    for (let end = Math.min(to, start + this.longest); start + PIECE <= end; end--) {
      const values = this.byTail.get(text.slice(end - PIECE, end));
      const value = values?.find((each) => each.text.endsWith(text.slice(start, end)));
      if (value) return { start, end, owner: value.owner };
    }
    return undefined;
  }
}
