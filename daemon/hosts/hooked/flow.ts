import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { chatOf, requestFor, type Asking } from '../../actions/asking.js';
import { closeCard, releaseDenied } from '../../actions/cards.js';
import { afterCall, ALLOW, beforeCall, cardClosed, type Decision } from '../../actions/hook.js';
import { ruleOn } from '../../actions/ruling.js';
import { Recent } from '../../common/recent.js';
import { runsSomething, textOf, type Request } from '../../engine/request.js';
import type { Happening } from './adapter.js';
import { askingOf, type Delivery } from './asking.js';
import { latestStart, noteCard, readAnswers, takeAnswer } from './cards.js';
import { HookedChat } from './chat.js';
import { DOCTORS_CHAT, DOCTORS_VERDICT } from './layout.js';
import { takeNotices } from './notices.js';

// What happens to an event, whichever hooked host it comes from.

const MAX_CHATS = 64;
const MAX_OUTPUT = 100_000;
/** How long a host may take to write a Deny down after it has stopped the turn. */
const SETTLE = { looks: 8, apartMs: 25 };
/** A transcript on a disk that does not answer must not cost a call its verdict. */
const READING_MS = 1000;

const chats = new Recent<string, HookedChat>(MAX_CHATS);

type Of<Kind> = Extract<Happening, { kind: Kind }>;

/** Returns the reply in the host's own form. */
export async function answerEvent(delivery: Delivery): Promise<object> {
  const { adapter, event } = delivery;
  const asking = await askingOf(delivery);
  const key = `${asking.home.path}\0${chatOf(asking)}`;
  const chat = chats.set(key, chats.get(key) ?? new HookedChat());
  if (chat.transcripts) await Promise.race([readAnswers(asking, chat), sleep(READING_MS, undefined, { ref: false })]);

  const decision = (await act(asking, chat, delivery)) ?? ALLOW;
  const isSeen = event.showsNotice && !event.unattended && event.session !== DOCTORS_CHAT && (await asking.isWaiting());
  const waiting = isSeen ? takeNotices(asking, event.happening.kind === 'start') : [];
  const notice = [...waiting, decision.notice ?? ''].join('\n').trim();
  return adapter.reply(event, { ...decision, notice: notice || undefined });
}

async function act(asking: Asking, chat: HookedChat, delivery: Delivery): Promise<Decision | undefined> {
  const { happening, agent } = delivery.event;
  switch (happening.kind) {
    case 'call':
      return decide(asking, chat, delivery, happening);
    case 'card':
      await noteCard(asking, chat, delivery, happening.call, happening.at);
      break;
    case 'answer':
      await chat.inTurn(() => takeAnswer(asking, chat, happening.answer, agent));
      break;
    case 'finish':
      await finish(asking, chat, happening);
      break;
    case 'prompt':
      if (!agent) startTurn(asking, chat, delivery);
      break;
    case 'stop':
      await settle(asking, chat);
      break;
    case 'end':
      for (const { id } of chat.calls.values()) chat.calls.take(id);
  }
  return undefined;
}

function requestOf(asking: Asking, chat: HookedChat, { event, surroundings }: Delivery, call: Of<'call'>): Request {
  const request = requestFor(asking, call.tool, call.args, {
    // Some hosts' ids are unique only in their chat.
    callId: call.id && `${chatOf(asking)} ${call.id}`,
    turn: event.agent ? '' : (event.turn ?? chat.turn),
    workspace: surroundings.project || asking.cwd,
  });
  const variables = { ...request.variables, ...surroundings.variables };
  return { ...request, variables, remote: call.remote ?? request.remote };
}

async function decide(asking: Asking, chat: HookedChat, delivery: Delivery, call: Of<'call'>): Promise<Decision> {
  const { adapter, event } = delivery;
  const request = requestOf(asking, chat, delivery, call);
  if (event.session === DOCTORS_CHAT) return examine(asking, request);
  const decision = await beforeCall(asking, request);
  if (decision.verdict === 'ask' && !adapter.asks) return blockInstead(asking, request, decision);
  if (decision.verdict === 'block' || !call.id || !request.actions.length) return decision;

  chat.calls.set(call.id, {
    id: call.id,
    callId: request.callId,
    agent: event.agent,
    subject: textOf(request.actions),
    request: request.actions.some(runsSomething) ? request : undefined,
    ruleKey: decision.ruleKey,
  });
  if (decision.verdict === 'ask') await noteCard(asking, chat, delivery, { id: call.id });
  return decision;
}

async function blockInstead(asking: Asking, { callId }: Request, card: Decision): Promise<Decision> {
  await closeCard(asking, card.ruleKey, 'denied', false);
  await afterCall(asking, { callId, ran: false, exitCode: null, output: '' });
  const reason = `it needs the person's approval, and ${asking.host.name} cannot ask for that: ${card.message}`;
  const message = `BLOCKED by scar: this call did not run, because ${reason}`;
  return { ...card, verdict: 'block', message, notice: `scar blocked a call, because ${reason}` };
}

/** The doctor's call gets a real verdict, and leaves no record. */
async function examine(asking: Asking, request: Request): Promise<Decision> {
  const { verdict } = await ruleOn(asking, request);
  return verdict ? { ...ALLOW, verdict: 'block', message: DOCTORS_VERDICT } : ALLOW;
}

async function finish(asking: Asking, chat: HookedChat, ending: Of<'finish'>): Promise<void> {
  const call = chat.calls.take(ending.callId);
  if (!call) return;
  const { exitCode, output, ranMs } = ending;
  if (call.card) cardClosed(asking, call.callId, ranMs === undefined ? latestStart(call.card) : Date.now() - ranMs);
  await afterCall(asking, { callId: call.callId, ran: true, exitCode, output: output.slice(0, MAX_OUTPUT) });
}

/** Where scar cannot ask again, work that the person denied would otherwise stay blocked for the whole chat. */
function startTurn(asking: Asking, chat: HookedChat, { adapter }: Delivery): void {
  chat.turn = randomUUID();
  if (adapter.asks) return;
  const { denied } = asking.sidecar.chatNotes(asking.home, chatOf(asking));
  releaseDenied(asking, chatOf(asking), Object.keys(denied));
}

async function settle(asking: Asking, chat: HookedChat): Promise<void> {
  for (let look = 0; look < SETTLE.looks && chat.carded.length; look++) {
    if (look) await sleep(SETTLE.apartMs);
    await readAnswers(asking, chat, true);
  }
}
