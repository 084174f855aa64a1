import type { Caller } from '../../engine/caller.js';
import { chatOf, NAMELESS_CHAT } from '../../state/chats.js';
import type { Card, OpenCall } from '../../state/open-calls.js';
import { storedDraftOf } from '../../state/scars/stored.js';
import { policyFor } from '../decision.js';
import { heal } from '../heal.js';
import { noteInHistory } from '../history.js';
import { finishCall } from '../journal.js';
import { checkRulesAfter } from '../rules-files/notices.js';
import type { Services } from '../services.js';
import { draftInWords } from '../wording.js';
import type { Finish } from './events.js';
import { noteWriting } from './overlap.js';

/** No person reads a card and answers it sooner. */
export const REFLEX_MS = 300;
const MAX_OUTPUT = 100_000;

export const NOT_RUN: Finish = { ran: false, exitCode: null, output: '' };

export function releaseDenied({ sidecar, home }: Services, caller: Caller, keys: string[]): void {
  sidecar.changeChat(home, chatOf(caller), { denied: Object.fromEntries(keys.map((work) => [work, null])) });
}

/** A call's card has been answered with a Yes, so the call starts only now. Only the owner's Yes heals anything. */
export function approve(services: Services, open: OpenCall, at: number, isPersons = true): void {
  const {
    call: { caller },
    question,
    denials = [],
  } = open;
  if (isPersons && caller.present) {
    releaseDenied(services, caller, denials);
    if (!caller.outsider) heal(services, caller, question?.healings ?? []);
  }
  Object.assign(open, { card: undefined, startedAt: at, cardClosedAt: at });
}

/**
 * When a call that went to a card began, for a host that reports neither the answer nor how long the call ran. The
 * person was at the card until the last moment, so what appeared in that moment is the call's, and nothing earlier is.
 */
function latestStart({ openedAt }: Card): number {
  return Math.max(openedAt + REFLEX_MS, Date.now() - REFLEX_MS);
}

export async function afterCall(services: Services, open: OpenCall, finish: Finish): Promise<void> {
  const endedAt = Date.now();
  const { home, sidecar, workers, deadline } = services;
  const { id, call, card, before, ranEntry, destroys, letThroughAt } = open;
  const { ran, ranMs, exitCode, output } = finish;
  const chat = chatOf(call.caller);
  home.openCalls.take(id);
  home.passes.endCode(chat, id);
  const followed = finishCall(services, id, finish, { ...open });
  // A call that ran was approved, whether or not the host said so.
  if (ran && card) approve(services, open, ranMs === undefined ? latestStart(card) : endedAt - ranMs);
  if (!ran && ranEntry) sidecar.quietly('mend the history', () => home.journal.mend(ranEntry));
  if (ran && destroys) {
    const shown = destroys.drafts.map((draft) => draftInWords(services.settings, draft)).join('; ');
    noteInHistory(services, call.caller, 'ran', shown, undefined, {
      ...destroys,
      drafts: destroys.drafts.map(storedDraftOf),
    });
  }
  if (ran) await checkRulesAfter(services, open);
  await followed;
  if (!before) return;

  if (ran && (finish.goesOn ?? exitCode === null)) noteWriting(home, call);
  const timing = {
    endedAt,
    // Calls that name no chat may be anybody's, so they claim nothing.
    startedAt: chat === NAMELESS_CHAT ? undefined : open.startedAt,
    waited: open.startedAt !== letThroughAt,
    crowded: open.isCrowded === true,
  };
  const input = { before, ending: { ran, exitCode, output: output.slice(0, MAX_OUTPUT), ...timing } };
  const policy = policyFor(services, call.caller);
  const changes = await workers.run({ task: 'finish', input, policy, characters: 0, deadline });
  if (changes) sidecar.changeChat(home, chat, changes);
}
