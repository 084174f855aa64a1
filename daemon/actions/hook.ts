import type { Request } from '../engine/request.js';
import { isLiftable, isScarFinding, type Finding } from '../guards/finding.js';
import type { Ending } from '../guards/finish.js';
import type { Home, RunningCall } from '../state/home.js';
import { identityOf } from '../state/scars/receipt.js';
import { chatOf, NAMELESS_CHAT, type Asking } from './asking.js';
import { closeCard, openCard, releaseDenied } from './cards.js';
import { noteInHistory } from './history.js';
import { noticeMemoryChanges, recordMemoryCall, snapshotBeforeEdit } from './memory-records.js';
import { blockMessage, blockNotice } from './messages.js';
import { takeSeat } from './pause.js';
import { knownTo, ruleOn, type Ruling } from './ruling.js';

// The only actions that record what an agent does.

/** What a host is told before a call runs. */
export interface Decision {
  verdict: 'allow' | 'ask' | 'block';
  /** For the model, or for the card. */
  message: string;
  /** What an "always" on the card would cover. */
  ruleKey: string;
  /** One line for the person. */
  notice?: string;
  guard?: Finding['guard'];
  /** The host should report the call's end. */
  wantsFinish: boolean;
}

/** What a host says when a call ends. */
export interface Finish extends Pick<Ending, 'ran' | 'exitCode' | 'output'> {
  callId: string;
}

export const ALLOW: Decision = { verdict: 'allow', message: '', ruleKey: '', wantsFinish: false };

export async function beforeCall(asking: Asking, request: Request): Promise<Decision> {
  const started = performance.now();
  const { sidecar, home, settings } = asking;
  sidecar.keepWatch(home, settings);
  takeSeat(asking);
  if (request.turn) home.turns.set(chatOf(asking), request.turn);
  noticeMemoryChanges(asking);
  // A host that reports no finish shows by its next call that the passed code has ended.
  if (!request.nested && !request.callId) home.passes.endCode(chatOf(asking));

  const ruling = await ruleOn(asking, request);
  const verdict =
    ruling.verdict?.strength === 'block' ? ruling.verdict : (snapshotBeforeEdit(asking, ruling) ?? ruling.verdict);
  const decision =
    verdict?.strength === 'block' ? await block(asking, request, ruling, verdict) : letThrough(asking, request, ruling);
  if (ruling.memory && (await asking.isWaiting())) recordMemoryCall(asking, request, ruling, decision.verdict);
  logDecision(asking, request, ruling, decision, performance.now() - started);
  return decision;
}

async function block(asking: Asking, request: Request, ruling: Ruling, verdict: Finding): Promise<Decision> {
  const { sidecar, home } = asking;
  const { preview, digest } = ruling;
  const chat = chatOf(asking);
  const scar = isScarFinding(verdict) ? verdict.scar : undefined;
  if (await asking.isWaiting()) {
    noteInHistory(asking, 'blocked', preview, scar);
  } else {
    // The host has decided for itself by now, so the call may have run.
    noteInHistory(asking, 'answered too late', preview, scar);
    sidecar.changeChat(home, chat, ruling.notesIfRun);
  }
  const decision = { ...ALLOW, verdict: 'block', guard: verdict.guard } as const;
  if (!isLiftable(verdict)) {
    return { ...decision, message: verdict.message, notice: `scar blocked ${request.tool}: ${verdict.reason}` };
  }
  sidecar.changeChat(home, chat, ruling.notesIfBlocked ?? {});
  const code = home.passes.offer({ call: digest, chat, scar, preview });
  const message = blockMessage(asking, verdict, ruling.findings, code);
  return { ...decision, message, notice: blockNotice(asking, verdict, code) };
}

function letThrough(asking: Asking, request: Request, ruling: Ruling): Decision {
  const { sidecar, home } = asking;
  const chat = chatOf(asking);
  sidecar.changeChat(home, chat, ruling.notesIfRun);
  const runsPassedCode = recordLifting(asking, request, ruling);
  const card = ruling.verdict && openCard(asking, request, ruling, ruling.verdict);
  const { underway } = ruling;
  const wantsFinish = request.callId !== '' && (card !== undefined || runsPassedCode || underway !== undefined);
  const letThroughAt = Date.now();
  const startedAt = card ? undefined : letThroughAt;
  if (underway) home.lastWork.set(chat, { chat, at: letThroughAt });
  if (wantsFinish)
    home.running.set(request.callId, { chat, ruleKey: card?.ruleKey, letThroughAt, startedAt, underway });
  return card ? { verdict: 'ask', ...card, guard: ruling.verdict?.guard, wantsFinish } : { ...ALLOW, wantsFinish };
}

/** Returns whether the call is code that runs on a pass, which then covers the calls that the code makes. */
function recordLifting(asking: Asking, request: Request, { lifted, digest, preview }: Ruling): boolean {
  if (!lifted) return false;
  const scars = lifted.findings.filter(isScarFinding).map(({ scar }) => scar);
  if (lifted.by === 'pause') {
    if (scars.length) noteInHistory(asking, 'ran while paused', preview, scars[0]);
    return false;
  }
  const { passes } = asking.home;
  passes.use(digest);
  noteInHistory(asking, 'pass used', preview, scars[0]);
  const works = lifted.findings.flatMap((finding) => (finding.guard === 'denied' ? finding.works : []));
  releaseDenied(asking, chatOf(asking), works);
  if (request.nested || !request.actions.some(({ kind }) => kind === 'code')) return false;
  passes.startCode(chatOf(asking), request.callId, scars.map(identityOf));
  return true;
}

function logDecision({ sidecar }: Asking, request: Request, ruling: Ruling, decision: Decision, ms: number): void {
  const tool = /^[\w.:-]{1,64}$/.test(request.tool) ? request.tool : 'other';
  const deciding = ruling.verdict ?? ruling.lifted?.findings[0];
  const scar = deciding && isScarFinding(deciding) ? deciding.scar.id : undefined;
  const guard = decision.guard ?? ruling.lifted?.by;
  sidecar.log.info({ tool, verdict: decision.verdict, guard, scar, ms: Math.round(ms * 1000) / 1000 }, 'decision');
}

/** The host has put a card of its own before a call, whose start is then unknown until `cardClosed`. */
export function cardOpened({ home }: Asking, callId: string): void {
  const call = home.running.get(callId);
  if (call) call.startedAt = undefined;
}

/**
 * A card has been answered, so the call behind it starts only now. Without its id, that may be any call of the chat.
 * A host that has cards of its own must report them, or what the person does meanwhile looks like the call's work.
 */
export function cardClosed(asking: Asking, callId: string, at = Date.now()): void {
  const { running } = asking.home;
  const named = running.get(callId);
  const calls = named
    ? [named]
    : running.values().filter(({ chat, startedAt }) => chat === chatOf(asking) && startedAt);
  for (const call of calls) call.startedAt = at;
}

export async function afterCall(asking: Asking, { callId, ...result }: Finish): Promise<void> {
  const endedAt = Date.now();
  const { home, sidecar, workers, deadline } = asking;
  noticeMemoryChanges(asking);
  const running = home.running.take(callId);
  if (!running) return;
  const { chat, ruleKey, underway } = running;
  home.passes.endCode(chat, callId);
  // A call that ran was approved, whether or not the host said so.
  if (result.ran && ruleKey && home.cards.get(ruleKey)) await closeCard(asking, ruleKey, 'approved', false);
  if (!underway) return;

  home.lastWork.set(chat, { chat, at: endedAt });
  const input = { underway, ending: { endedAt, ...result, ...timingOf(home, running) } };
  const known = knownTo({ ...asking, chat });
  const changes = await workers.run({ task: 'finish', input, known, characters: 0, deadline });
  if (changes) sidecar.changeChat(home, chat, changes);
}

function timingOf(
  home: Home,
  { chat, letThroughAt, startedAt }: RunningCall,
): Pick<Ending, 'startedAt' | 'waited' | 'crowded'> {
  return {
    // Calls that name no chat may be anybody's, so they claim nothing.
    startedAt: chat === NAMELESS_CHAT ? undefined : startedAt,
    waited: startedAt !== letThroughAt,
    crowded: home.lastWork.values().some((work) => work.chat !== chat && work.at > letThroughAt),
  };
}
