import { randomUUID } from 'node:crypto';
import { decide } from '../../guards/decide.js';
import { chatOf } from '../../state/chats.js';
import { askToForget } from '../commands/forget.js';
import { circumstancesOf, examine } from '../decision.js';
import { noticeMemoryChanges } from '../memory-records.js';
import type { Services } from '../services.js';
import { afterCall, releaseDenied } from './after-call.js';
import { noteCard, takeAnswer } from './answers.js';
import { beforeCall } from './before-call.js';
import { ALLOW, PROBE_BLOCKED, type HookRequest, type Reply } from './events.js';
import { announce, takeNotices } from './notices.js';
import { catchUp, settle, watchCards } from './watch.js';

// What happens to an event, whichever host it comes from.

export async function handle(services: Services, request: HookRequest): Promise<Reply> {
  const { event, caller } = request;
  if (request.transcript) await catchUp(services, caller);
  const reply = (await act(services, request)) ?? ALLOW;
  if (request.transcript && (event.kind === 'card' || reply.verdict === 'ask')) await watchCards(services, request);

  const waiting = request.showsNotice ? await takeNotices(services, caller, event.kind === 'start') : [];
  return waiting.length ? { ...reply, notice: [...waiting, reply.notice ?? ''].join('\n').trim() } : reply;
}

async function act(services: Services, request: HookRequest): Promise<Reply | void> {
  const { event, caller, agent } = request;
  const { openCalls } = services.home;
  switch (event.kind) {
    case 'call': {
      const reply = await beforeCall(services, event.call, request);
      if (reply.verdict !== 'block') event.onLetThrough?.();
      return reply;
    }
    case 'probe': {
      const report = await examine(services, event.call);
      const { verdict } = decide(report.findings, circumstancesOf(services, event.call, report));
      return verdict === 'allow' ? ALLOW : { verdict: 'block', message: PROBE_BLOCKED };
    }
    case 'forget':
      return askToForget(services, event.call, event.id);
    case 'card':
      return noteCard(services, request, event.call, event.at);
    case 'answer': {
      const taught = await takeAnswer(services, caller, event.answer, agent);
      if (event.answer.card) return { ...ALLOW, taught };
      return announce(services, caller, taught);
    }
    case 'finish': {
      noticeMemoryChanges(services, caller);
      const open = openCalls.get(event.id);
      return open && afterCall(services, open, event);
    }
    case 'prompt':
      return agent ? undefined : startTurn(services, request, event.turn);
    case 'stop':
      return settle(services, caller);
    case 'end':
      for (const { id } of openCalls.inChat(chatOf(caller))) openCalls.take(id);
  }
}

function startTurn(services: Services, { caller }: HookRequest, turn: string = randomUUID()): void {
  const { sidecar, home } = services;
  home.liveChats.touch(chatOf(caller)).turn = turn;
  // Where scar cannot ask again, work that the person denied would otherwise stay blocked for the whole chat.
  if (!caller.hostAsks) releaseDenied(services, caller, Object.keys(sidecar.chatNotes(home, chatOf(caller)).denied));
}
