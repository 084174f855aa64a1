import { randomCode } from '../../common/random-code.js';
import { Recent } from '../../common/recent.js';
import type { Scar } from './scar.js';

export const PASS_MINUTES = 10;
const REMEMBERED_BLOCKS = 50;
const CODE_LENGTH = 6;

export interface Block {
  code: string;
  /** A digest of what was stopped in the call. */
  call: string;
  chat: string;
  project: string;
  /** Absent when the call was one that the person had denied in that chat. */
  scar?: Scar;
  preview: string;
  at: number;
  passUntil: number;
}

/** A script that runs on a pass. Its own tool calls may pass the same scars, which are listed by identity. */
interface PassedCode {
  callId: string;
  scars: string[];
  until: number;
}

const passEnd = (): number => Date.now() + PASS_MINUTES * 60_000;

/** The recent blocks of one home, and the passes given for them. A restart forgets both. */
export class Passes {
  private readonly blocks = new Recent<string, Block>(REMEMBERED_BLOCKS);
  /** By chat. */
  private readonly passedCode = new Recent<string, PassedCode>(REMEMBERED_BLOCKS);

  /** Notes a block and returns its code, which stays the same while the call does. */
  offer(block: Pick<Block, 'call' | 'chat' | 'project' | 'scar' | 'preview'>): string {
    const code = this.blocks.get(block.call)?.code ?? randomCode(CODE_LENGTH);
    this.blocks.set(block.call, { ...block, code, at: Date.now(), passUntil: 0 });
    return code;
  }

  /** Newest first. */
  recent(): Block[] {
    return this.blocks.values().reverse();
  }

  give(code: string): Block | undefined {
    const block = this.recent().find((each) => each.code === code.toLowerCase());
    if (block) block.passUntil = passEnd();
    return block;
  }

  isOpen(call: string): boolean {
    return (this.blocks.get(call)?.passUntil ?? 0) > Date.now();
  }

  use(call: string): Block | undefined {
    return this.blocks.take(call);
  }

  startCode(chat: string, callId: string, scars: string[]): void {
    this.passedCode.set(chat, { callId, scars, until: passEnd() });
  }

  coversNested(chat: string, scar: string): boolean {
    const code = this.passedCode.get(chat);
    return code !== undefined && code.until > Date.now() && code.scars.includes(scar);
  }

  endCode(chat: string, callId: string): void {
    if (this.passedCode.get(chat)?.callId === callId) this.passedCode.take(chat);
  }
}
