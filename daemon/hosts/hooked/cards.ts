import { setTimeout as sleep } from 'node:timers/promises';
import type { Asking } from '../../actions/asking.js';
import { closeCard } from '../../actions/cards.js';
import { afterCall, cardClosed, cardOpened } from '../../actions/hook.js';
import { unsavedWarning } from '../../actions/keep.js';
import { learnFromDeny, NOTHING_TAUGHT } from '../../actions/learn.js';
import type { Taught } from '../../state/home.js';
import type { Answer, CallName } from './adapter.js';
import { askingOf, type Delivery } from './asking.js';
import type { HookedChat, OpenCall } from './chat.js';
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

export function readAnswers(asking: Asking, chat: HookedChat): Promise<void> {
  return chat.inTurn(async () => {
    if (!chat.carded.length) chat.transcripts = undefined;
    for (const answer of (await chat.transcripts?.newAnswers()) ?? []) await takeAnswer(asking, chat, answer);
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
    cardClosed(asking, call.callId);
    return;
  }
  const whose = agent ?? chat.named(answer.call)[0]?.agent;
  const others = answer.closesOthers ? chat.carded.filter((each) => each !== call && each.agent === whose) : [];
  for (const other of others) await refuse(asking, chat, other);
  if (!call) return;

  const isReflex = (answer.at ?? Infinity) - (call.card?.openedAt ?? 0) < REFLEX_MS;
  const taught = asking.who.unattended || isReflex ? NOTHING_TAUGHT : await learn(asking, call, answer.cwd);
  announce(asking, [taught.notice, taught.kept ? unsavedWarning(asking) : ''].join(' ').trim());
  await refuse(asking, chat, call);
}

async function learn(asking: Asking, { request, ruleKey }: OpenCall, cwd?: string): Promise<Taught> {
  // scar's own cards on a scar only repeat what the person has already taught.
  const repeats = ruleKey !== '' && asking.home.cards.get(ruleKey)?.guard !== 'first';
  if (!request || repeats) return NOTHING_TAUGHT;
  const denied = cwd ? { ...request, cwd, cwdIsGuess: false } : request;
  return learnFromDeny(asking, denied, { bareRm: 'place' });
}

async function refuse(asking: Asking, chat: HookedChat, { id, callId, ruleKey }: OpenCall): Promise<void> {
  chat.calls.take(id);
  if (ruleKey) await closeCard(asking, ruleKey, 'denied', false);
  await afterCall(asking, { callId, ran: false, exitCode: null, output: '' });
}
