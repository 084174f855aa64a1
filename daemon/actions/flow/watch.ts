import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Call } from '../../engine/call.js';
import type { Caller } from '../../engine/caller.js';
import { chatOf } from '../../state/chats.js';
import type { OpenCall } from '../../state/open-calls.js';
import { logOf } from '../log.js';
import { servicesFor, type Services } from '../services.js';
import { takeAnswer } from './answers.js';
import { idInChat, type Answer, type HookRequest, type Moment } from './events.js';
import { announce } from './notices.js';
import { folderOfCall, Transcripts } from './transcripts.js';

// Some Nos fire no hook, and must hold in the other hosts all the same. So a chat's transcripts are read while it has a card.

const LOOK_EVERY_MS = { atFirst: 100, atMost: 1000 };
const CARD_LASTS_MS = 24 * 3600_000;
const LEARNING_MS = 5000;
/** How long to wait for a host to write a No down after it has stopped the turn. */
const SETTLE = { looks: 8, apartMs: 25 };
/** A transcript on a disk that does not answer must not cost a call its decision. */
const READING_MS = 1000;
/** A No that was learned this shortly before a stop is the one that caused it. */
const SAME_NO_SECONDS = 2;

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
  keepReading(services, caller).catch(({ name: error }: Error) => logOf(services).warn({ error }, 'a card was lost'));
}

async function keepReading(first: Services, caller: Caller): Promise<void> {
  const age = (): number => Date.now() - Math.max(...cardsOf(first, caller).map(({ card }) => card?.openedAt ?? 0));
  try {
    while (age() < CARD_LASTS_MS) {
      await sleep(Math.min(LOOK_EVERY_MS.atFirst + age() / 100, LOOK_EVERY_MS.atMost), undefined, { ref: false });
      const connection = { ...first, deadline: Date.now() + LEARNING_MS, isWaiting: () => Promise.resolve(true) };
      await readAnswers(await servicesFor(connection, first.home.path), caller, 'look');
    }
  } finally {
    watches.delete(keyOf(first, caller));
  }
}

function readAnswers(services: Services, caller: Caller, moment: Moment): Promise<void> {
  const watch = watches.get(keyOf(services, caller));
  if (!watch) return Promise.resolve();
  const reading = watch.reading.then(async () => {
    for (const answer of await watch.transcripts.newAnswers(moment)) {
      const call = { ...answer.call, id: idInChat(chatOf(caller), answer.call.id ?? '') };
      announce(services, caller, await takeAnswer(services, caller, { ...answer, call }));
    }
  });
  watch.reading = reading.catch(() => undefined);
  return reading;
}

/** Takes in what the transcripts hold by now. */
export async function catchUp(services: Services, { caller, event }: HookRequest): Promise<void> {
  if (!watches.has(keyOf(services, caller))) return;
  await inTime(readAnswers(services, caller, event.kind === 'stop' ? 'look' : 'event'));
}

function inTime<T>(reading: Promise<T>): Promise<T | undefined> {
  return Promise.race([reading, sleep(READING_MS, undefined, { ref: false })]);
}

/** The call in the folder that its transcript gives, where the hook has given none. */
export async function inItsFolder(call: Call, { event, transcript }: HookRequest): Promise<Call> {
  const id = event.kind === 'call' && call.cwdIsGuess && event.idInHost;
  const folder = id && transcript ? await inTime(folderOfCall(transcript, id)) : undefined;
  return folder === undefined ? call : { ...call, cwd: resolve(call.cwd, folder), cwdIsGuess: false };
}

/** Waits a moment for the No that has stopped the turn. */
async function settle(services: Services, caller: Caller): Promise<void> {
  for (let look = 0; look < SETTLE.looks && cardsOf(services, caller).length; look++) {
    if (look) await sleep(SETTLE.apartMs);
    await readAnswers(services, caller, 'stop');
  }
}

/**
 * The person has ended the turn. If the host says that it was at a card, that counts as a No even if the transcript
 * shows none.
 */
export async function takeStop(services: Services, caller: Caller, during?: 'card' | 'run'): Promise<void> {
  const ownCards = (): OpenCall[] => cardsOf(services, caller).filter(({ agent }) => !agent);
  if (during === 'run') {
    for (const open of ownCards()) open.card = undefined;
    return;
  }
  await settle(services, caller);
  const refused = ownCards().at(-1);
  const { lastNo } = services.home.liveChats.touch(chatOf(caller));
  if (!refused || during !== 'card' || Date.now() / 1000 - (lastNo?.ts ?? 0) < SAME_NO_SECONDS) return;
  const answer: Answer = { call: { id: refused.id }, said: 'no', isGuess: true, closesOthers: true };
  announce(services, caller, await takeAnswer(services, caller, answer));
}
