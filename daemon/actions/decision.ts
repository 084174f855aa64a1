import { preview } from '../common/redact.js';
import type { Caller } from '../engine/caller.js';
import { textOf, type Request } from '../engine/request.js';
import type { Circumstances } from '../guards/decide.js';
import { isScarFinding, type Liftable } from '../guards/finding.js';
import type { Policy } from '../guards/input.js';
import type { Judgement } from '../guards/judge.js';
import { outOfTime, scarsApplyTo } from '../guards/limit.js';
import { chatOf } from '../state/chats.js';
import { JOURNAL_PREVIEW } from '../state/scars/journal.js';
import { identityOf } from '../state/scars/receipt.js';
import { pauseEnd } from './pauses.js';
import type { Services } from './services.js';

// What goes into a decision. The hook, `check` and `explain` all start here, so they cannot disagree.

/** Redacting more than this would hold up the main thread. */
const LATE_PREVIEW = 1000;

export function policyFor({ sidecar, home, settings }: Services, caller: Caller): Policy {
  const homes = sidecar.guardedHomes(home, settings);
  return { settings, rulings: home.rulings(), homes, chat: sidecar.chatNotes(home, chatOf(caller)) };
}

/** The text that has to be parsed. What a file tool writes is not. */
export function charactersIn({ actions, fields }: Request): number {
  return textOf(actions).length + Object.values(fields).join('').length;
}

/** A call that names no turn, as a subagent's, belongs to the last one that its chat has shown. */
export function inItsTurn({ home }: Services, call: Request): Request {
  return call.turn ? call : { ...call, turn: home.liveChats.get(chatOf(call.who))?.turn ?? '' };
}

/** Puts a call before the guards. */
export async function examine(services: Services, call: Request, explain = false): Promise<Judgement> {
  const nothing: Judgement = { findings: [], digest: '', preview: '', notesIfRun: {} };
  if (!call.actions.length && !Object.keys(call.fields).length) return nothing;
  const { workers, deadline, settings } = services;
  const known = policyFor(services, call.who);
  const characters = charactersIn(call);
  const input = { request: inItsTurn(services, call), explain };
  const report = await workers.run({ task: 'judge', input, known, characters, deadline });
  if (report) return report;

  services.sidecar.log.warn({ characters }, 'a call was not judged in time');
  const guardsFiles = settings.reach === 'deep' && known.rulings.scars.length > 0;
  const isGuarded = guardsFiles || settings.memory_shield.enabled || scarsApplyTo(call, known.rulings, settings.reach);
  if (!isGuarded) return nothing;
  const text = call.masked ?? textOf(call.actions);
  const shown = text.length > LATE_PREVIEW ? `${call.tool}: ${text.length} characters` : text;
  return { ...nothing, findings: [outOfTime()], preview: preview(shown, JOURNAL_PREVIEW) };
}

export function circumstancesOf(services: Services, call: Request, { digest }: Judgement): Circumstances {
  const { sidecar, home, settings } = services;
  const isInPassedCode = (finding: Liftable): boolean =>
    call.nested && isScarFinding(finding) && home.passes.coversNested(chatOf(call.who), identityOf(finding.scar));
  const hasScars = (): boolean =>
    sidecar.servedHomes(home, settings).some(({ ledger }) => {
      const { scars, problem } = ledger.view();
      return scars.length > 0 || problem !== undefined;
    });
  return {
    caller: call.who,
    isPaused: () => pauseEnd(home, call.who) !== undefined,
    isPassed: (finding) => home.passes.isOpen(digest) || isInPassedCode(finding),
    hasAnythingToGuard: () => settings.memory_shield.enabled || hasScars(),
  };
}
