import { done, Refusal, type Outcome } from '../../../proto/outcome.js';
import { distinctBy } from '../../common/lists.js';
import { cut } from '../../common/text.js';
import type { Caller } from '../../engine/caller.js';
import { PASS_MINUTES, type Block } from '../../state/scars/passes.js';
import { nameOf } from '../../state/scars/receipt.js';
import { noteInHistory } from '../history.js';
import { whereTyped } from '../projects.js';
import type { Services } from '../services.js';
import { localTime, projectsInWords } from '../wording.js';

const LISTED_BLOCKS = 10;
/** An earlier block within this time of the newest may be the one that the person means. */
const RIVAL_MS = 30 * 60_000;

export async function pass(services: Services, caller: Caller, code: string): Promise<Outcome> {
  if (!code) return recentBlocks(services, caller);
  const isLast = code.toLowerCase() === 'last';
  const block = services.home.passes.give(isLast ? ((await lastBlock(services, caller))?.code ?? '') : code);
  if (!block) {
    const error = isLast ? 'No recent block is from here.' : 'No recent block has that code.';
    throw new Refusal('not_found', error, `To list the blocks since scar started: ${caller.scarCommand} pass`);
  }
  noteInHistory(services, caller, 'pass given', block.preview, block.scar);
  const lines = [
    `This call may run once in the next ${PASS_MINUTES} minutes: ${block.preview}`,
    'Ask the agent to try it again. It may still need your usual approval.',
  ];
  return done('passed', lines.join('\n'));
}

/**
 * The block that `last` means. In a Hermes chat it is that chat's, so that a job which was blocked a moment later does
 * not get the pass. At a shell it is the project's, if a chat is at work there.
 */
async function lastBlock(services: Services, caller: Caller): Promise<Block | undefined> {
  const ids = services.home.scars.view().scars.map(({ id }) => id);
  const blocks = services.home.passes.recent().filter(({ scar }) => scar?.id === undefined || ids.includes(scar.id));
  if (caller.channel) return blocks.find(({ chat }) => chat === caller.chat);
  const { isHere, hasChat } = await whereTyped(services, caller);
  if (hasChat) return blocks.find(({ project }) => isHere(project));
  const [newest] = blocks;
  const rivals = distinctBy(
    blocks.filter(({ at }) => at > (newest?.at ?? 0) - RIVAL_MS),
    ({ project }) => project,
  );
  if (rivals.length <= 1) return newest;
  const choices = rivals.map(
    ({ code, preview, project }) =>
      `${cut(preview, 80)}, in ${projectsInWords([project])}: ${caller.scarCommand} pass ${code}`,
  );
  throw new Refusal(
    'bad_argument',
    'Calls were blocked in several projects, and this folder is in none of them.',
    ['', ...choices].join('\n'),
  );
}

function recentBlocks(services: Services, caller: Caller): Outcome {
  const recent = services.home.passes.recent();
  const blocks = recent.map(({ code, scar, preview, at }) => ({
    code,
    scar: scar?.id ?? null,
    preview,
    ts: at / 1000,
  }));
  const lines = recent.slice(0, LISTED_BLOCKS).map(({ code, scar, preview, at }) => {
    const grounds = scar ? nameOf(scar) : 'denied in its chat';
    return `${code}  ${localTime(caller, at / 1000)}  ${grounds}  ${preview}`;
  });
  const message = lines.length ? ['Recent blocks, newest first:', ...lines].join('\n') : 'No recent blocks.';
  return done('read', message, { blocks });
}
