import { done, Refusal, type Outcome } from '../../../proto/outcome.js';
import type { Caller } from '../../engine/caller.js';
import { PASS_MINUTES, type Block } from '../../state/scars/passes.js';
import type { Services } from '../services.js';
import { noteInHistory } from '../history.js';
import { localTime } from '../wording.js';

const LISTED_BLOCKS = 10;

export function pass(services: Services, caller: Caller, code: string): Outcome {
  if (!code) return recentBlocks(services, caller);
  const isLast = code.toLowerCase() === 'last';
  const block = services.home.passes.give(isLast ? (lastBlock(services, caller)?.code ?? '') : code);
  if (!block) {
    const error = isLast ? 'No recent block is from here.' : 'No recent block has that code.';
    throw new Refusal('not_found', error, '`pass` alone lists them; a restart of the daemon clears them.');
  }
  noteInHistory(services, caller, 'pass given', block.preview, block.scar);
  const lines = [
    `This exact call may run once in the next ${PASS_MINUTES} minutes: ${block.preview}`,
    "Ask the agent to try it again. The host's own approval still applies.",
  ];
  return done('passed', lines.join('\n'));
}

/** In a chat it is that chat's, so that a job which was blocked a moment later does not get the pass. */
function lastBlock({ home }: Services, { channel, chat }: Caller): Block | undefined {
  return home.passes.recent().find((block) => !channel || block.chat === chat);
}

function recentBlocks(services: Services, caller: Caller): Outcome {
  const blocks = services.home.passes
    .recent()
    .map(({ code, scar, preview, at }) => ({ code, scar: scar?.id ?? null, preview, ts: at / 1000 }));
  const lines = blocks.slice(0, LISTED_BLOCKS).map(({ code, scar, preview, ts }) => {
    const grounds = scar ? `scar #${scar}` : 'denied in its chat';
    return `${code}  ${localTime(caller, ts)}  ${grounds}  ${preview}`;
  });
  const message = lines.length ? ['Recent blocks, newest first:', ...lines].join('\n') : 'No recent blocks.';
  return done('read', message, { blocks });
}
