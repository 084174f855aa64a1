import { done, Refusal, type Outcome } from '../../proto/outcome.js';
import { PASS_MINUTES, type Block } from '../state/scars/passes.js';
import type { Asking } from './asking.js';
import { noteInHistory } from './history.js';
import { localTime } from './wording.js';

const LISTED_BLOCKS = 10;

export function pass(asking: Asking, code: string): Outcome {
  if (!code) return recentBlocks(asking);
  const isLast = code.toLowerCase() === 'last';
  const block = asking.home.passes.give(isLast ? (lastBlock(asking)?.code ?? '') : code);
  if (!block) {
    const error = isLast ? 'No recent block is from here.' : 'No recent block has that code.';
    throw new Refusal('not_found', error, '`pass` alone lists them; a restart of the daemon clears them.');
  }
  noteInHistory(asking, 'pass given', block.preview, block.scar);
  const lines = [
    `This exact call may run once in the next ${PASS_MINUTES} minutes: ${block.preview}`,
    "Ask the agent to try it again. The host's own approval still applies.",
  ];
  return done('passed', lines.join('\n'));
}

/** In a chat it is that chat's, so that a job which was blocked a moment later does not get the pass. */
function lastBlock({ home, seat, chat }: Asking): Block | undefined {
  return home.passes.recent().find((block) => !seat || block.chat === chat);
}

function recentBlocks(asking: Asking): Outcome {
  const blocks = asking.home.passes
    .recent()
    .map(({ code, scar, preview, at }) => ({ code, scar: scar?.id ?? null, preview, ts: at / 1000 }));
  const lines = blocks.slice(0, LISTED_BLOCKS).map(({ code, scar, preview, ts }) => {
    const grounds = scar ? `scar #${scar}` : 'denied in its chat';
    return `${code}  ${localTime(asking, ts)}  ${grounds}  ${preview}`;
  });
  const message = lines.length ? ['Recent blocks, newest first:', ...lines].join('\n') : 'No recent blocks.';
  return done('read', message, { blocks });
}
