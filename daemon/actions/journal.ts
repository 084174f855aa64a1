import { setTimeout as sleep } from 'node:timers/promises';
import type { Step } from '../../proto/journal.js';
import { withinTime } from '../common/time.js';
import type { Caller } from '../engine/caller.js';
import type { FollowedCall } from '../journal/followed-call.js';
import type { Journal } from '../journal/journal.js';
import type { CallPlan } from '../journal/plan.js';
import { HOLD_MS } from '../journal/upkeep.js';
import { chatOf } from '../state/chats.js';
import type { OpenCall } from '../state/open-calls.js';
import { policyFor } from './decision.js';
import type { Finish } from './flow/events.js';
import { leaveNotice } from './flow/notices.js';
import { newsInWords, outOfReachInWords } from './journal-wording.js';
import { quietly, servicesFor, type Connection, type Services } from './services.js';
import { judgeStep } from './undo/judge.js';

// The journal's part in the flow: a look at each prompt, and before and after each call that may write.

/** The time that is left for wording and sending the verdict. */
export const MARGIN_MS = 250;
/** How long the reply to a call's end waits for the look. If that takes longer, its line comes with the next event. */
const AFTER_MS = 950;
const CARD_LOOK_MS = 1000;
/** After this long, a card that the host has not reported must have timed out. */
const HIDDEN_CARD_MS = 600_000;
const OPEN_CALL_LASTS_MS = 24 * 3600_000;
const MAX_CHATS_ROOTS = 8;

type Ending = Parameters<Journal['end']>[2];

const timeLeft = ({ deadline }: Connection): number => deadline - Date.now() - MARGIN_MS;

/** Returns the call's step, if it has one and that is made within `ms`. */
async function endCall(
  services: Services,
  { id, record }: FollowedCall,
  ending: Ending,
  ms: number,
  open?: OpenCall,
): Promise<Step | undefined> {
  const { sidecar, settings } = services;
  const ended = quietly(services, sidecar.journal.end(id, settings, ending));
  const finish = async (): Promise<void> => {
    const step = await ended;
    // Until a step is judged, its losses would be the first to be evicted.
    const judge = async (own: Step): Promise<void> =>
      judgeStep(await servicesFor(services, record.origin.home), own, open, ending.ran === true);
    if (step?.kind === 'call') await sidecar.journal.upkeep.withoutSweeps(() => judge(step), HOLD_MS);
    await sidecar.journal.upkeep.trim(settings);
    if (record.origin.kind === 'call') tellNews(services, record.origin);
  };
  const finished = quietly(services, finish());
  const inTime = await withinTime(
    ended.then((step) => ({ step })),
    ms,
  );
  if (inTime) await withinTime(finished, ms === Infinity ? ms : timeLeft(services));
  return inTime?.step;
}

function tellNews(services: Services, to: { host: string; chat: string; command: string }): void {
  for (const news of services.sidecar.journal.upkeep.takeNews()) {
    leaveNotice(services, { host: to.host, chat: to.chat, text: newsInWords(news, services.settings, to.command) });
  }
}

/** Undefined if the journal has failed. */
export async function beginCall(
  services: Services,
  plan: CallPlan,
): Promise<Awaited<ReturnType<Journal['begin']>> | undefined> {
  const { sidecar, home, settings } = services;
  const { origin, key, roots } = plan;
  const chat = home.liveChats.touch(origin.chat);
  chat.roots = [...new Set([...roots, ...(chat.roots ?? [])])].slice(0, MAX_CHATS_ROOTS);
  const begin = async (): ReturnType<Journal['begin']> => {
    // A call whose end will not be reported is over when the next begins, and so is one that is tried again.
    const isOver = ({ record }: FollowedCall): boolean => record.key === key || (!record.key && !plan.isNested);
    const over = sidecar.journal.openIn(origin.chat).filter(isOver);
    await Promise.all(over.map((call) => endCall(services, call, {}, MARGIN_MS)));
    return sidecar.journal.begin(plan, settings, timeLeft(services));
  };
  const begun = await quietly(services, begin());
  tellNews(services, origin);
  return begun;
}

/** For a call that was begun, and then blocked. */
export async function cancelCall(services: Services, id: string): Promise<void> {
  await quietly(services, services.sidecar.journal.end(id, services.settings, { ran: false }));
}

function followedCall({ sidecar, home }: Services, key: string): FollowedCall | undefined {
  const open = sidecar.quietly('read the open calls', () => sidecar.journal.open());
  return open?.findLast(
    ({ record }) => record.key === key && record.origin.home === home.path && !record.isInBackground,
  );
}

function cardOf(open: OpenCall | undefined, ranMs?: number): Ending['card'] {
  if (open?.card) return { closedAt: ranMs === undefined ? undefined : Date.now() - ranMs };
  return open?.cardClosedAt === undefined ? undefined : { closedAt: open.cardClosedAt };
}

/** `open` is absent if the daemon has been restarted since the call began. */
export async function finishCall(services: Services, key: string, finish: Finish, open?: OpenCall): Promise<void> {
  const { ran, ranMs, exitCode } = finish;
  const call = followedCall(services, key);
  const goesOn = ran && (call?.record.goesOn || (finish.goesOn ?? exitCode === null));
  const card = cardOf(open, ranMs);
  // A No that is only a guess may be wrong, so the call's end is still awaited.
  const ending: Ending = !ran && finish.goesOn ? { card, stays: 'dormant' } : { ran, goesOn, card };
  const step = call && (await endCall(services, call, ending, Math.min(AFTER_MS, timeLeft(services)), open));
  if (!open?.outOfReach || !ran || exitCode || (open.outOfReach.where === 'unplaced' && step?.removed)) return;
  const { caller } = open.call;
  leaveNotice(services, { host: caller.hostName, chat: chatOf(caller), text: outOfReachInWords(open.outOfReach) });
}

/**
 * Keeps looking while a card is open, so that a file which the person saves meanwhile, and the call then deletes, can
 * be put back.
 */
export function lookWhileOnCard(services: Services, open: OpenCall, hidesCards = false): void {
  const { sidecar, home } = services;
  const looks = async (): Promise<void> => {
    for (;;) {
      await sleep(CARD_LOOK_MS, undefined, { ref: false });
      const mayBeOnCard =
        open.card ?? (hidesCards && !open.cardClosedAt && Date.now() - open.letThroughAt < HIDDEN_CARD_MS);
      const call = mayBeOnCard && home.openCalls.get(open.id) === open ? followedCall(services, open.id) : undefined;
      if (!call || call.record.isDormant) return;
      await sidecar.journal.lookDuring(call.id, await sidecar.settingsFile.current(), 'quick');
    }
  };
  open.looking ??= quietly(services, looks()).finally(() => (open.looking = undefined));
}

export function noteUnknownCard({ sidecar }: Services, caller: Caller): void {
  sidecar.quietly('read the open calls', () => sidecar.journal.noteUnknownCard(chatOf(caller)));
}

function endUnreported(
  services: Services,
  calls: FollowedCall[],
  ending: (call: FollowedCall) => Ending,
  ms: number,
): Promise<void> {
  const one = async (earlier: Promise<void>, call: FollowedCall): Promise<void> => {
    await earlier;
    const open = services.home.openCalls.get(call.record.key);
    await endCall(services, call, { card: cardOf(open), ...ending(call) }, Infinity, open);
  };
  // The newest call ends first, since it is the likeliest to have made a change that several could have.
  return withinTime(calls.toReversed().reduce(one, Promise.resolve()), ms);
}

/** The person has spoken, or closed the chat. A subagent's call may outlast a prompt, so its end is still awaited. */
export async function endTurn(services: Services, chat: string, isLast = false): Promise<void> {
  const { sidecar } = services;
  const stays = (call: FollowedCall): Ending =>
    isLast || call.isDormant || call.record.isInBackground || !call.record.key ? {} : { stays: 'dormant' };
  const end = async (): Promise<void> => {
    await endUnreported(services, sidecar.journal.openIn(chat), stays, Math.min(AFTER_MS, timeLeft(services)));
    sidecar.journal.endTurn(chat);
  };
  await quietly(services, end());
}

async function rootsAt(services: Services, caller: Caller, folder: string): Promise<string[]> {
  const { workers, deadline } = services;
  const input = { folder, userHome: caller.userHome };
  return (
    (await workers.run({ task: 'chatRoots', input, policy: policyFor(services, caller), characters: 0, deadline })) ??
    []
  );
}

/** Walks the chat's roots while the model thinks. */
export function lookAhead(services: Services, caller: Caller): void {
  const { sidecar, home, settings } = services;
  if (caller.remote) return;
  const { workspace = caller.cwd, roots = [] } = home.liveChats.get(chatOf(caller)) ?? {};
  const look = async (): Promise<void> => {
    const own = await rootsAt(services, caller, workspace);
    await sidecar.journal.look([...roots, ...own], settings, 'whole');
  };
  void quietly(services, look());
}

/** Brings the steps up to date for a command that is typed in a folder, with what unended calls have done so far. */
export async function lookNow(services: Services, caller: Caller, folder = caller.cwd): Promise<void> {
  const { sidecar, settings } = services;
  const { journal } = sidecar;
  const look = async (): Promise<void> => {
    const followed = (await rootsAt(services, caller, folder)).filter((root) => journal.isFollowed(root));
    await journal.look(followed, settings, 'usual');
    const open = journal.open().filter((call) => !call.isUndoing);
    const ending = ({ record }: FollowedCall): Ending =>
      record.origin.kind === 'undo' ? { ran: true } : { stays: 'open' };
    await endUnreported(services, open, ending, Infinity);
  };
  await withinTime(quietly(services, look()), timeLeft(services) / 2);
}

/** At the daemon's start, and every hour. */
export async function sweepJournal(connection: Connection): Promise<void> {
  const { journal, settingsFile } = connection.sidecar;
  const sweep = async (): Promise<void> => {
    const settings = await settingsFile.current();
    if (!journal.exists) return;
    for (const { id, age, isUndoing, record } of journal.open()) {
      const wasKilled = record.origin.kind === 'undo' && !isUndoing;
      if (wasKilled || age > OPEN_CALL_LASTS_MS)
        await withinTime(journal.end(id, settings, { ran: wasKilled || undefined }), AFTER_MS);
    }
    await journal.upkeep.sweep(settings);
  };
  await quietly(connection, sweep());
}
