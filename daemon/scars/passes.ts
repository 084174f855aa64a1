import { randomInt } from 'node:crypto';
import type { Scar } from '../../proto/ledger.js';
import { Recent } from '../common/recent.js';

export const PASS_MINUTES = 10;
const REMEMBERED_BLOCKS = 50;
/** No characters that are easily mistaken for one another. */
const ALPHABET = 'abcdefghjkmnpqrstuvwxyz23456789';

export interface Block {
  code: string;
  /** A digest of the exact call. */
  call: string;
  scar: Scar;
  preview: string;
  at: number;
  passUntil: number;
}

/** The recent blocks of one home, and the passes given for them. A restart forgets both. */
export class Passes {
  private readonly blocks = new Recent<string, Block>(REMEMBERED_BLOCKS);

  /** Notes a block and returns its code, which stays the same while the call does. */
  offer(call: string, scar: Scar, preview: string): string {
    const code =
      this.blocks.get(call)?.code ?? Array.from({ length: 6 }, () => ALPHABET[randomInt(ALPHABET.length)]).join('');
    return this.blocks.set(call, { code, call, scar, preview, at: Date.now(), passUntil: 0 }).code;
  }

  recent(): Block[] {
    return this.blocks.values().reverse();
  }

  give(code: string): Block | undefined {
    const block = this.recent().find((each) => each.code === code.toLowerCase());
    if (block) block.passUntil = Date.now() + PASS_MINUTES * 60_000;
    return block;
  }

  isOpen(call: string): boolean {
    return (this.blocks.get(call)?.passUntil ?? 0) > Date.now();
  }

  use(call: string): void {
    this.blocks.take(call);
  }
}
