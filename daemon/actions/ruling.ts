import { preview } from '../common/redact.js';
import { textOf, type Request } from '../engine/request.js';
import { isLiftable, isScarFinding, type Finding } from '../guards/finding.js';
import type { Policy } from '../guards/input.js';
import type { Judgement } from '../guards/judge.js';
import { outOfTime, scarsApplyTo } from '../guards/limit.js';
import { strictest, type Verdict } from '../guards/verdict.js';
import { JOURNAL_PREVIEW } from '../state/scars/journal.js';
import { identityOf } from '../state/scars/receipt.js';
import { chatOf, type Asking } from './asking.js';
import { pauseEnd } from './pause.js';

/** A judgement, with what the owner has lifted taken out. The hook, `check` and `explain` all start from this. */
export interface Ruling extends Judgement {
  verdict: Verdict;
  lifted?: { by: 'pass' | 'pause'; findings: Finding[] };
}

/** Redacting more than this would hold up the main thread. */
const LATE_PREVIEW = 1000;

export function knownTo(asking: Asking): Policy {
  const { sidecar, home, settings } = asking;
  const homes = sidecar.guardedHomes(home, settings);
  return { settings, rulings: home.rulings(), homes, chat: sidecar.chatNotes(home, chatOf(asking)) };
}

/** The text that has to be parsed. What a file tool writes is not. */
export function charactersIn({ actions, fields }: Request): number {
  return textOf(actions).length + Object.values(fields).join('').length;
}

/** A request that names no turn, as a subagent's, belongs to the last one that its chat has shown. */
export function inItsTurn(asking: Asking, request: Request): Request {
  return request.turn ? request : { ...request, turn: asking.home.turns.get(chatOf(asking)) ?? '' };
}

export async function ruleOn(asking: Asking, request: Request, explain = false): Promise<Ruling> {
  const judgement = await judgementOf(asking, inItsTurn(asking, request), explain);
  const standing = judgement.findings.filter((finding) => stands(asking, finding));
  const lifted = liftedIn(asking, request, { ...judgement, findings: standing });
  const findings = standing.filter((finding) => !lifted?.findings.includes(finding));
  return Object.assign(judgement, { findings, verdict: strictest(findings), lifted });
}

async function judgementOf(asking: Asking, request: Request, explain: boolean): Promise<Judgement> {
  const nothing: Judgement = { findings: [], digest: '', preview: '', notesIfRun: {} };
  if (!request.actions.length && !Object.keys(request.fields).length) return nothing;
  const { workers, deadline, settings } = asking;
  const known = knownTo(asking);
  const characters = charactersIn(request);
  const judgement = await workers.run({ task: 'judge', input: { request, explain }, known, characters, deadline });
  if (judgement) return judgement;

  asking.sidecar.log.warn({ characters }, 'a call was not judged in time');
  const guardsFiles = settings.reach === 'deep' && known.rulings.scars.length > 0;
  const isGuarded =
    guardsFiles || settings.memory_shield.enabled || scarsApplyTo(request, known.rulings, settings.reach);
  if (!isGuarded) return nothing;
  const text = request.masked ?? textOf(request.actions);
  const shown = text.length > LATE_PREVIEW ? `${request.tool}: ${text.length} characters` : text;
  return { ...nothing, findings: [outOfTime()], preview: preview(shown, JOURNAL_PREVIEW) };
}

function stands({ sidecar, home, settings }: Asking, finding: Finding): boolean {
  if (isLiftable(finding) || !finding.onlyWithScars || settings.memory_shield.enabled) return true;
  return sidecar.servedHomes(home, settings).some(({ ledger }) => {
    const { scars, problem } = ledger.view();
    return scars.length > 0 || problem !== undefined;
  });
}

function liftedIn(asking: Asking, request: Request, { findings, digest }: Judgement): Ruling['lifted'] {
  const liftable = findings.filter(isLiftable);
  if (!liftable.length) return undefined;
  if (pauseEnd(asking)) return { by: 'pause', findings: liftable };
  const { passes } = asking.home;
  if (passes.isOpen(digest)) return { by: 'pass', findings: liftable };
  if (!request.nested) return undefined;
  const passed = liftable
    .filter(isScarFinding)
    .filter(({ scar }) => passes.coversNested(chatOf(asking), identityOf(scar)));
  return passed.length ? { by: 'pass', findings: passed } : undefined;
}
