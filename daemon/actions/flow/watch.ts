import { setTimeout as sleep } from 'node:timers/promises';
import type { Caller } from '../../engine/caller.js';
import { chatOf } from '../../state/chats.js';
import type { OpenCall } from '../../state/open-calls.js';
import { servicesFor, type Services } from '../services.js';
import { takeAnswer } from './answers.js';
import { idInChat, type HookRequest } from './events.js';
import { announce } from './notices.js';
import { Transcripts } from './transcripts.js';

// Some Nos fire no hook, and must hold in the other hosts all the same. So a chat's transcripts are read while it has a card.

const LOOK_EVERY_MS = { atFirst: 100, atMost: 1000 };
const CARD_LASTS_MS = 24 * 3600_000;
const LEARNING_MS = 5000;
/** How long a host may take to write a No down after it has stopped the turn. */
const SETTLE = { looks: 8, apartMs: 25 };
/** A transcript on a disk that does not answer must not cost a call its decision. */
const READING_MS = 1000;

interface Watch {
  transcripts: Transcripts;
  /** Reading and learning take turns, so that a call is judged after the No before it. */
  reading: Promise<unknown>;
}

const watches = new Map<string, Watch>();

const keyOf = ({ home }: Services, caller: Caller): string => `${home.path}\0${chatOf(caller)}`;
const cardsOf = ({ home }: Services, caller: Caller): OpenCall[] => home.openCalls.onCards(chatOf(caller));

export async function watchCards(services: Services, { caller, transcript }: HookRequest): Promise<void> {
  if (!transcript || !cardsOf(services, caller).length) return;
  const key = keyOf(services, caller);
  const known = watches.get(key);
  const watch = known ?? { transcripts: new Transcripts(transcript), reading: Promise.resolve() };
  watches.set(key, watch);
  await watch.transcripts.follow(transcript.file);
  if (known) return;
  keepReading(services, caller).catch(({ name: error }: Error) =>
    services.sidecar.log.warn({ error }, 'a card was lost'),
  );
}

async function keepReading(first: Services, caller: Caller): Promise<void> {
  const age = (): number => Date.now() - Math.max(...cardsOf(first, caller).map(({ card }) => card?.openedAt ?? 0));
  try {
    while (age() < CARD_LASTS_MS) {
      await sleep(Math.min(LOOK_EVERY_MS.atFirst + age() / 100, LOOK_EVERY_MS.atMost), undefined, { ref: false });
      const connection = { ...first, deadline: Date.now() + LEARNING_MS, isWaiting: () => Promise.resolve(true) };
      await readAnswers(await servicesFor(connection, first.home.path), caller);
    }
  } finally {
    watches.delete(keyOf(first, caller));
  }
}

/** `hasStopped` says that the host has just ended the turn on the person's word. */
function readAnswers(services: Services, caller: Caller, hasStopped = false): Promise<void> {
  const watch = watches.get(keyOf(services, caller));
  if (!watch) return Promise.resolve();
  const reading = watch.reading.then(async () => {
    for (const answer of await watch.transcripts.newAnswers(hasStopped)) {
      const call = { ...answer.call, id: idInChat(chatOf(caller), answer.call.id ?? '') };
      announce(services, caller, await takeAnswer(services, caller, { ...answer, call }));
    }
  });
  watch.reading = reading.catch(() => undefined);
  return reading;
}

/** Takes in what the transcripts hold by now. */
export async function catchUp(services: Services, caller: Caller): Promise<void> {
  if (!watches.has(keyOf(services, caller))) return;
  await Promise.race([readAnswers(services, caller), sleep(READING_MS, undefined, { ref: false })]);
}

/** Waits a moment for the No that has stopped the turn. */
export async function settle(services: Services, caller: Caller): Promise<void> {
  for (let look = 0; look < SETTLE.looks && cardsOf(services, caller).length; look++) {
    if (look) await sleep(SETTLE.apartMs);
    await readAnswers(services, caller, true);
  }
}
