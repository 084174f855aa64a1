import { setTimeout as sleep } from 'node:timers/promises';
import type { Asking } from '../../actions/asking.js';
import { closeCard } from '../../actions/cards.js';
import { afterCall, cardClosed, cardOpened } from '../../actions/hook.js';
import { lastIdIn, unsavedWarning } from '../../actions/keep.js';
import { learnFromDeny } from '../../actions/learn.js';
import type { Answer, CallName } from './adapter.js';
import { askingOf, type Delivery } from './asking.js';
import type { Card, HookedChat, OpenCall } from './chat.js';
import { announce } from './notices.js';
import { folderOf } from './program.js';
import { Transcripts } from './transcripts.js';

// A host's cards: which calls went to one, and what the person said.

/** No person reads a card and answers it sooner. */
const REFLEX_MS = 300;
const LOOK_EVERY_MS = { atFirst: 100, atMost: 1000 };
const CARD_LASTS_MS = 24 * 3600_000;
const LEARNING_MS = 5000;

export async function noteCard(
  asking: Asking,
  chat: HookedChat,
  delivery: Delivery,
  name: CallName,
  openedAt = Date.now(),
): Promise<void> {
  const { adapter, surroundings, event } = delivery;
  for (const call of chat.named(name).filter(({ agent }) => agent === event.agent)) {
    call.card = { id: name.card, openedAt };
    cardOpened(asking, call.callId);
  }
  if (!adapter.transcripts || !event.transcript || !chat.carded.length) return;
  const folder = folderOf(adapter.program, surroundings.userHome, surroundings.variables);
  chat.transcripts ??= new Transcripts(adapter.transcripts, folder, event.session);
  await chat.transcripts.follow(event.transcript);
  if (chat.isWatched) return;
  watch(chat, delivery).catch(({ name: error }: Error) => asking.sidecar.log.warn({ error }, 'a card was lost'));
}

/** Some Denies fire no hook, and must hold in the other hosts all the same. */
async function watch(chat: HookedChat, delivery: Delivery): Promise<void> {
  const age = (): number => Date.now() - Math.max(...chat.carded.map(({ card }) => card?.openedAt ?? 0));
  chat.isWatched = true;
  try {
    while (age() < CARD_LASTS_MS) {
      await sleep(Math.min(LOOK_EVERY_MS.atFirst + age() / 100, LOOK_EVERY_MS.atMost), undefined, { ref: false });
      const connection = {
        ...delivery.connection,
        deadline: Date.now() + LEARNING_MS,
        isWaiting: () => Promise.resolve(true),
      };
      await readAnswers(await askingOf({ ...delivery, connection }), chat);
    }
  } finally {
    chat.isWatched = false;
  }
}

/** `hasStopped` says that the host has just ended the turn on the person's word. */
export function readAnswers(asking: Asking, chat: HookedChat, hasStopped = false): Promise<void> {
  return chat.inTurn(async () => {
    if (!chat.carded.length) chat.transcripts = undefined;
    const answers = (await chat.transcripts?.newAnswers(hasStopped)) ?? [];
    for (const answer of answers) await takeAnswer(asking, chat, answer);
  });
}

/** `agent` says whose card it was, for when scar has not seen that card. */
export async function takeAnswer(asking: Asking, chat: HookedChat, answer: Answer, agent?: string): Promise<void> {
  const isItsCard = ({ card }: OpenCall): boolean =>
    card !== undefined && card.openedAt <= (answer.writtenAt ?? Infinity);
  const call = chat.named(answer.call).findLast(isItsCard);
  if (answer.approved) {
    if (!call) return;
    call.card = undefined;
    cardClosed(asking, call.callId, answer.at);
    return;
  }
  const whose = agent ?? chat.named(answer.call)[0]?.agent;
  const others = answer.closesOthers ? chat.carded.filter((each) => each !== call && each.agent === whose) : [];
  for (const other of others) await refuse(asking, chat, other);
  if (!call) return;

  const isReflex = (answer.at ?? Infinity) - (call.card?.openedAt ?? 0) < REFLEX_MS;
  if (!asking.who.unattended && !isReflex) await learn(asking, call, answer.cwd);
  await refuse(asking, chat, call);
}

async function learn(asking: Asking, { request, ruleKey }: OpenCall, cwd?: string): Promise<void> {
  // scar's own cards on a scar only repeat what the person has already taught.
  const repeats = ruleKey !== '' && asking.home.cards.get(ruleKey)?.guard !== 'first';
  if (!request || repeats) return;
  const denied = cwd ? { ...request, cwd, cwdIsGuess: false } : request;
  const lastId = lastIdIn(asking);
  const { notice, kept } = await learnFromDeny(asking, denied, { bareRm: 'place' });
  const ids = asking.home.ledger.view().scars.flatMap(({ id }) => (id > lastId ? [id] : []));
  announce(asking, `${notice} ${kept ? unsavedWarning(asking) : ''}`.trim(), ids);
}

/**
 * When a call that went to a card began, for a host that reports neither the answer nor how long the call ran. The
 * person was at the card until the last moment, so what appeared in that moment is the call's, and nothing earlier is.
 */
export function latestStart({ openedAt }: Card): number {
  return Math.max(openedAt + REFLEX_MS, Date.now() - REFLEX_MS);
}

async function refuse(asking: Asking, chat: HookedChat, { id, callId, ruleKey }: OpenCall): Promise<void> {
  chat.calls.take(id);
  if (ruleKey) await closeCard(asking, ruleKey, 'denied', false);
  await afterCall(asking, { callId, ran: false, exitCode: null, output: '' });
}
