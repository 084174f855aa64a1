import { randomUUID } from 'node:crypto';
import type { Call } from '../../engine/call.js';
import { isOnFiles } from '../../engine/shapes/match.js';
import { asksFirst } from '../../guards/ask-first.js';
import { decide, type Decision } from '../../guards/decide.js';
import { isLiftable, isScarFinding, type Finding } from '../../guards/finding.js';
import type { Report } from '../../guards/report.js';
import { chatOf } from '../../state/chats.js';
import type { OpenCall, Question } from '../../state/open-calls.js';
import type { Block } from '../../state/scars/passes.js';
import { circumstancesOf, examine, groundsOf, policyFor } from '../decision.js';
import { heal, healingsIn } from '../heal.js';
import { awaitOutput, hiddenFor } from '../hidden/output.js';
import { noteInHistory } from '../history.js';
import { cancelCall } from '../journal.js';
import { keepBefore } from '../keeping.js';
import { lateReport } from '../late.js';
import { logOf } from '../log.js';
import { noticeMemoryChanges, recordMemoryCall, snapshotBeforeEdit } from '../memory-records.js';
import { cardMessage } from '../messages/card.js';
import { blockMessage } from '../messages/for-model.js';
import { uncheckedNotice } from '../messages/for-person.js';
import { messagesAt } from '../messages/reach.js';
import { stopInWords, stopMessage } from '../messages/stops.js';
import { takeWaitingPause } from '../pauses.js';
import { tellMisplaced, tellMistakes } from '../rules-files/notices.js';
import type { Services } from '../services.js';
import { releaseDenied } from './after-call.js';
import { ALLOW, type HookRequest, type Reply } from './events.js';
import { partsOf } from './parts.js';

/** A call, with what the guards reported and what was decided. */
interface DecidedCall {
  call: Call;
  report: Report;
  decision: Decision;
}

export async function beforeCall(services: Services, call: Call, request: HookRequest): Promise<Reply> {
  const started = performance.now();
  noteActivity(services, call, request);

  const report = await examine(services, call);
  const hidden = await hiddenFor(services, call, report);
  tellMistakes(services, call.caller, report.rules?.mistaken ?? []);
  tellMisplaced(services, call.caller, report.rules?.misplaced ?? []);
  const circumstances = circumstancesOf(services, call, report);
  let decision = decide(report.findings, circumstances);
  // What a call would destroy is saved only if it may run, and failing to save it is one more finding.
  const mayRun = decision.verdict !== 'block';
  const { id: begun, findings: notKept = [] } = mayRun ? await keepBefore(services, call, report) : {};
  const unsaved = [...notKept, ...(mayRun ? snapshotBeforeEdit(services, call.caller, report) : [])];
  if (unsaved.length) decision = decide([...unsaved, ...report.findings], circumstances);
  // With ask first on, a shim that gives up waiting blocks the call. That block needs a pass too.
  const isGivenUp = decision.verdict !== 'block' && asksFirst(services.settings) && !(await services.isWaiting());
  if (begun && (decision.verdict === 'block' || isGivenUp)) await cancelCall(services, begun);
  if (isGivenUp) return shownOnce(await blockAsLate(services, call), request);

  const decided = { call, report, decision };
  const [worst] = decision.findings;
  const reply =
    worst && decision.verdict === 'block'
      ? await block(services, decided, worst)
      : { ...letThrough(services, decided, request), wantsOutput: awaitOutput(services, call, decision, hidden) };
  if (reply.verdict === 'block') partsOf(services).reportIfUnattended?.(services, request, reply);
  if (report.memory && (await services.isWaiting())) recordMemoryCall(services, call, report, decision.verdict);
  logDecision(services, decided, performance.now() - started);
  return shownOnce(reply, request);
}

function shownOnce(reply: Reply, { showsBlock }: HookRequest): Reply {
  const { forBoth, message } = reply;
  return showsBlock && forBoth ? { ...reply, message: forBoth, context: message, notice: undefined } : reply;
}

function noteActivity(services: Services, call: Call, { caller, reportsAll }: HookRequest): void {
  const { sidecar, home, settings } = services;
  sidecar.keepWatch(home, settings);
  sidecar.quietly('note the time of a call', () => sidecar.lastCalls.note(caller.hostName));
  const chat = home.liveChats.touch(chatOf(caller));
  chat.workspace = call.workspace;
  // After a restart the person may have spoken, so a host that has no id for a turn starts a new one.
  chat.turn = call.turn || chat.turn || (reportsAll ? randomUUID() : '');
  if (caller.chat && caller.channel && !caller.scheduled) {
    chat.channel = caller.channel;
    takeWaitingPause(home, caller.chat, caller.channel);
  }
  noticeMemoryChanges(services, caller);
}

async function block(services: Services, { call, report, decision }: DecidedCall, worst: Finding): Promise<Reply> {
  const { sidecar, home } = services;
  const { caller } = call;
  const { preview, digest } = report;
  const chat = chatOf(caller);
  const scar = isScarFinding(worst) ? worst.scar : undefined;
  if (await services.isWaiting()) {
    noteInHistory(services, caller, 'blocked', preview, scar);
  } else {
    // The host has decided for itself by now, so the call may have run.
    noteInHistory(services, caller, 'answered too late', preview, scar);
    sidecar.changeChat(home, chat, report.notesIfRun);
  }
  const reply = { verdict: 'block', guard: worst.guard } as const;
  const { blockNotice, stopNotice, blockForBoth, stopForBoth } = messagesAt(services.settings);
  if (!isLiftable(worst)) {
    const notice = stopNotice(call, worst, preview);
    return { ...reply, message: stopMessage(call, worst), notice, forBoth: stopForBoth?.(call, worst, preview) };
  }

  sidecar.changeChat(home, chat, report.notesIfBlocked ?? {});
  const code = home.passes.offer({ call: digest, chat, project: report.project, scar, preview });
  const facts = [services.settings, caller, worst, decision.findings, code] as const;
  return {
    ...reply,
    message: blockMessage(...facts),
    notice: blockNotice(...facts),
    forBoth: blockForBoth?.(...facts),
  };
}

async function blockAsLate(services: Services, call: Call): Promise<Reply> {
  const report = lateReport(call, policyFor(services, call.caller));
  const { findings } = report;
  const decision: Decision = { verdict: 'block', findings, lifted: [] };
  return findings[0] ? block(services, { call, report, decision }, findings[0]) : ALLOW;
}

function letThrough(services: Services, decided: DecidedCall, { agent, reportsAll }: HookRequest): Reply {
  const { sidecar, home, settings } = services;
  const { call, report, decision } = decided;
  const { before, preview, denials, destroys } = report;
  const chat = home.liveChats.touch(chatOf(call.caller));
  sidecar.changeChat(home, chat.key, report.notesIfRun);
  const runsPassedCode = decision.liftedBy === 'pass' && usePass(services, decided);
  const paused = decision.liftedBy === 'pause' ? decision.lifted.find(isScarFinding) : undefined;
  const ranEntry = paused && noteInHistory(services, call.caller, 'ran while paused', preview, paused.scar);

  const [worst] = decision.findings;
  const question = worst && questionOn(worst, decision);
  const now = Date.now();
  const watchedRules = report.rules?.watched;
  const wantsFinish =
    call.callId !== '' &&
    Boolean(
      question ||
      watchedRules ||
      runsPassedCode ||
      before ||
      ranEntry ||
      destroys ||
      report.outOfReach ||
      report.journal,
    );
  let open: OpenCall | undefined;
  if (question || wantsFinish || (reportsAll && call.callId && call.actions.some(({ kind }) => kind !== 'read'))) {
    const waiting = question ? { question, card: { openedAt: now } } : {};
    const id = call.callId || randomUUID();
    open = home.openCalls.add({
      id,
      call,
      agent,
      letThroughAt: now,
      isPermitted: decision.liftedBy !== undefined || decision.findings.some(isAboutFiles),
      before,
      printing: report.journal?.printing,
      watchedRules,
      ranEntry,
      denials,
      destroys,
      outOfReach: report.outOfReach,
      ...waiting,
    });
  }
  // A host that reports a card only once it is answered may be showing one for any call.
  if (open && (question || (!reportsAll && report.journal)))
    partsOf(services).lookWhileOnCard?.(services, open, !reportsAll);
  const { unchecked } = report;
  if (!worst) return { ...ALLOW, wantsFinish, notice: unchecked && uncheckedNotice(unchecked) };

  const reply = { verdict: 'ask', cardKey: question?.key, guard: worst.guard, wantsFinish } as const;
  if (!isLiftable(worst)) return { ...reply, message: stopInWords(call, worst).message };
  noteInHistory(services, call.caller, 'asked', preview, isScarFinding(worst) ? worst.scar : undefined);
  return { ...reply, message: cardMessage(settings, call.caller, worst, decision.findings, preview) };
}

const isAboutFiles = (finding: Finding): boolean => isScarFinding(finding) && isOnFiles(finding.scar.match);

/**
 * The question for a card. Each gets a new key, so that "always" covers no later call. Only the memory shield's key
 * stays the same.
 */
function questionOn(worst: Finding, { findings }: Decision): Question {
  return {
    key: isLiftable(worst) ? `scar:${'loss' in worst ? 'loss' : worst.guard}:${randomUUID()}` : (worst.ruleKey ?? ''),
    healings: healingsIn(findings),
  };
}

/** A block guards its targets for the rest of the chat. Using its pass ends that. */
function endGuardOf({ sidecar, home }: Services, block: Block | undefined, { digest, notesIfBlocked }: Report): void {
  if (!block) return;
  const rows = Object.entries(sidecar.chatNotes(home, block.chat).places);
  const ended = rows.filter(([key, row]) => row.block === digest || key in (notesIfBlocked?.places ?? {}));
  sidecar.changeChat(home, block.chat, { places: Object.fromEntries(ended.map(([key]) => [key, null])) });
}

/** Returns whether the call is code, whose pass then covers the calls that the code makes. */
function usePass(services: Services, { call, report, decision: { lifted } }: DecidedCall): boolean {
  const { passes } = services.home;
  const scars = lifted.filter(isScarFinding).map(({ scar }) => scar);
  endGuardOf(services, passes.use(report.digest), report);
  noteInHistory(services, call.caller, 'pass used', report.preview, scars[0]);
  releaseDenied(services, call.caller, report.denials);
  heal(services, call.caller, healingsIn(lifted));
  if (call.nested || !call.callId || !call.actions.some(({ kind }) => kind === 'code')) return false;
  passes.startCode(chatOf(call.caller), call.callId, groundsOf(lifted));
  return true;
}

function logDecision(services: Services, { call, decision }: DecidedCall, ms: number): void {
  const { verdict, findings, lifted, liftedBy } = decision;
  const tool = /^[\w.:-]{1,64}$/.test(call.tool) ? call.tool : 'other';
  const deciding = findings[0] ?? lifted[0];
  const scar = deciding && isScarFinding(deciding) ? deciding.scar.id : undefined;
  const guard = findings[0]?.guard ?? liftedBy;
  logOf(services).info({ tool, verdict, guard, scar, ms: Math.round(ms * 1000) / 1000 }, 'decision');
}
