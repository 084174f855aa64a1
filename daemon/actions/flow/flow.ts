import { randomUUID } from 'node:crypto';
import { decide } from '../../guards/decide.js';
import { chatOf } from '../../state/chats.js';
import { askToForget } from '../commands/forget.js';
import { circumstancesOf, examine } from '../decision.js';
import { blockUnmaskedRead, maskedOutput } from '../hidden/output.js';
import { learnComment } from '../learn.js';
import { noticeMemoryChanges } from '../memory-records.js';
import type { Services } from '../services.js';
import { afterCall, releaseDenied } from './after-call.js';
import { noteCard, takeAnswer } from './answers.js';
import { beforeCall } from './before-call.js';
import { ALLOW, PROBE_BLOCKED, type HookRequest, type Reply } from './events.js';
import { announce, takeAgentsNotices, takeNotices, takeOwnersNotices } from './notices.js';
import { partsOf } from './parts.js';
import { catchUp, inItsFolder, takeStop, watchCards } from './watch.js';

// What happens to an event, whichever host it comes from.

export async function handle(services: Services, request: HookRequest): Promise<Reply> {
  const { event, caller } = request;
  if (request.transcript) await catchUp(services, request);
  // A host that gets no answer in time passes the output on, so masking comes before the journal's look.
  const masked = request.output && (await maskedOutput(services, caller, request.output));
  const reply = { ...((await act(services, request)) ?? ALLOW), masked };
  if (request.transcript && (event.kind === 'card' || reply.verdict === 'ask')) await watchCards(services, request);

  const waiting = request.showsNotice ? await takeNotices(services, caller, event.kind === 'start') : [];
  const isPersonsMessage = event.kind === 'prompt' && request.showsNotice && !request.agent;
  if (isPersonsMessage) waiting.push(...(await takeOwnersNotices(services, request)));
  return waiting.length ? { ...reply, notice: [...waiting, reply.notice ?? ''].join('\n').trim() } : reply;
}

async function act(services: Services, request: HookRequest): Promise<Reply | undefined> {
  const { event, caller, agent } = request;
  const { openCalls } = services.home;
  const parts = partsOf(services);
  switch (event.kind) {
    case 'call': {
      const reply = await beforeCall(services, await inItsFolder(event.call, request), request);
      if (reply.verdict === 'block') return reply;
      event.onLetThrough?.();
      return (event.unmaskedRead && (await blockUnmaskedRead(services, event.call, event.unmaskedRead))) ?? reply;
    }
    case 'probe': {
      const report = await examine(services, event.call);
      const { verdict } = decide(report.findings, circumstancesOf(services, event.call, report));
      return verdict === 'allow' ? ALLOW : { verdict: 'block', message: PROBE_BLOCKED };
    }
    case 'forget':
      return askToForget(services, event.call, event.id);
    case 'start':
      parts.lookAhead?.(services, caller);
      return { ...ALLOW, context: parts.hintForAgent?.(caller) };
    case 'card':
      noteCard(services, request, event.call, event.at);
      break;
    case 'answer': {
      const taught = await takeAnswer(services, caller, event.answer, agent);
      if (event.answer.card) return { ...ALLOW, taught };
      announce(services, caller, taught);
      break;
    }
    case 'comment':
      learnComment(services, caller, event.text);
      break;
    case 'finish': {
      noticeMemoryChanges(services, caller);
      if (event.comment) learnComment(services, caller, event.comment);
      const open = openCalls.get(event.id);
      await (open ? afterCall(services, open, event) : parts.finishCall?.(services, event.id, event));
      return { ...ALLOW, context: (agent ? '' : takeAgentsNotices(services, caller).join('\n')) || undefined };
    }
    case 'prompt':
      return agent ? undefined : startTurn(services, request, event.turn);
    case 'stop':
      await takeStop(services, caller, event.during);
      break;
    case 'end':
      await parts.endTurn?.(services, chatOf(caller), true);
      for (const { id } of openCalls.inChat(chatOf(caller))) openCalls.take(id);
  }
  return undefined;
}

async function startTurn(
  services: Services,
  { caller, gap }: HookRequest,
  turn: string = randomUUID(),
): Promise<Reply> {
  const { sidecar, home } = services;
  const parts = partsOf(services);
  const chat = home.liveChats.touch(chatOf(caller));
  chat.turn = turn;
  chat.workspace ??= caller.cwd;
  await parts.endTurn?.(services, chat.key);
  parts.noteTurn?.(services, caller, chat.workspace);
  parts.lookAhead?.(services, caller);
  const told = [...takeAgentsNotices(services, caller), ...(gap ? [`Tell the person, once: ${gap}`] : [])];
  const reply = {
    ...ALLOW,
    notice: gap ?? parts.ledgerNotice?.(services, caller),
    context: told.join('\n') || undefined,
  };
  if (caller.hostAsks) return reply;

  // Where scar cannot ask again, denied work would otherwise stay blocked for the whole chat. The edit tools stay open.
  const denials = Object.entries(sidecar.chatNotes(home, chat.key).denied).filter(([, { changes }]) => !changes);
  releaseDenied(
    services,
    caller,
    denials.map(([key]) => key),
  );
  return reply;
}
