import { Recent } from '../../common/recent.js';
import type { Call } from '../../engine/call.js';
import type { Caller } from '../../engine/caller.js';
import { chatOf } from '../../state/chats.js';
import type { CallName, OpenCall } from '../../state/open-calls.js';
import { learnFromNo, NOTHING_TAUGHT, type Taught } from '../learn.js';
import { noteShieldAnswer } from '../memory-records.js';
import type { Services } from '../services.js';
import { afterCall, approve, NOT_RUN, REFLEX_MS } from './after-call.js';
import type { Answer, HookRequest, ReportedCard } from './events.js';
import { partsOf } from './parts.js';

// Cards: which calls went to one, and what the person said.

/** What each reported answer taught, so that a second delivery changes nothing. */
const delivered = new WeakMap<object, Recent<string, Promise<Taught>>>();
const MAX_DELIVERED = 500;

/** What the person does while a card is open must not look like the call's work, so its start is unknown until then. */
export function noteCard(services: Services, { caller, agent }: HookRequest, name: CallName, at = Date.now()): void {
  const calls = services.home.openCalls.named(chatOf(caller), name).filter((open) => open.agent === agent);
  for (const open of calls) {
    open.card = { id: name.card, openedAt: at };
    partsOf(services).lookWhileOnCard?.(services, open);
  }
}

/** `agent` says whose card it was, for when scar has not seen that card. */
export function takeAnswer(services: Services, caller: Caller, answer: Answer, agent?: string): Promise<Taught> {
  const { card } = answer;
  if (!card) return closeCard(services, caller, answer, agent);
  const known = delivered.get(services.home) ?? new Recent(MAX_DELIVERED);
  delivered.set(services.home, known);
  const earlier = known.get(card.deliveryId);
  if (earlier) return earlier;
  noteReportedCard(services, caller, answer, card);
  return known.set(card.deliveryId, closeCard(services, caller, answer, agent));
}

function noteReportedCard(services: Services, caller: Caller, { call }: Answer, { forLog }: ReportedCard): void {
  const { sidecar, home, settings } = services;
  if (forLog && settings.approval_log) sidecar.quietly('write the approval log', () => home.approvals.add(forLog));
  if (!home.openCalls.named(chatOf(caller), call).length) partsOf(services).noteUnknownCard?.(services, caller);
}

async function closeCard(services: Services, caller: Caller, answer: Answer, agent?: string): Promise<Taught> {
  const { openCalls } = services.home;
  const named = openCalls.named(chatOf(caller), answer.call);
  const wasOnCard = ({ card }: OpenCall): boolean =>
    card !== undefined && card.openedAt <= (answer.writtenAt ?? Infinity);
  const open = answer.card ? named.at(-1) : named.findLast(wasOnCard);
  const outcome = answer.card?.outcome ?? (answer.said === 'yes' ? 'approved' : 'denied');
  noteShieldAnswer(services, caller, answer.card ? answer.call.key : open?.question?.key, outcome);
  if (answer.said === 'yes') {
    if (open) approve(services, open, answer.at ?? Date.now(), !answer.isAutomatic);
    return NOTHING_TAUGHT;
  }

  const whose = agent ?? named[0]?.agent;
  const others = answer.closesOthers && (open || !answer.isGuess) ? openCalls.onCards(chatOf(caller)) : [];
  for (const other of others.filter((each) => each !== open && each.agent === whose)) {
    await afterCall(services, other, NOT_RUN);
  }
  const refused = answer.said === 'no' ? refusedCall(caller, answer, open) : undefined;
  const askedBy = open?.question?.healings.map(({ scar }) => scar);
  if (open && answer.card?.goesOn) {
    Object.assign(open, { card: undefined, question: undefined });
    partsOf(services).noteUnknownCard?.(services, caller);
  } else if (open) {
    // If the No is only a guess, the call may in fact be running.
    await afterCall(services, open, { ...NOT_RUN, goesOn: answer.isGuess });
  }
  return refused
    ? learnFromNo(
        services,
        { ...refused, caller },
        { bareRm: answer.card?.bareRm ?? 'place', isProven: !answer.isGuess, comment: answer.comment, askedBy },
      )
    : NOTHING_TAUGHT;
}

/** Undefined unless the No is a person's, and can teach something. */
function refusedCall(caller: Caller, answer: Answer, open?: OpenCall): Call | undefined {
  if (answer.card?.refused) return answer.card.refused;
  if (!open?.card || caller.unattended) return undefined;
  const isReflex = (answer.at ?? Infinity) - open.card.openedAt < REFLEX_MS;
  if (isReflex || !open.call.actions.length) return undefined;
  return answer.cwd ? { ...open.call, cwd: answer.cwd, cwdIsGuess: false } : open.call;
}
