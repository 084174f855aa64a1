import { callText, type Call } from '../engine/call.js';
import type { Caller } from '../engine/caller.js';
import type { Circumstances } from '../guards/decide.js';
import { isScarFinding, type Liftable, type Stop } from '../guards/finding.js';
import type { Policy } from '../guards/input.js';
import type { Report } from '../guards/report.js';
import { NOTHING_MADE, type Made } from '../journal/made.js';
import { chatOf } from '../state/chats.js';
import { storedScars } from '../state/in-force.js';
import { identityOf } from '../state/scars/receipt.js';
import { lateReport } from './late.js';
import { logOf } from './log.js';
import { pauseEnd } from './pauses.js';
import type { Services } from './services.js';

// What goes into a decision. The hook, `check` and `explain` all start here, so they cannot disagree.

export function policyFor({ sidecar, home, settings }: Services, caller: Caller): Policy {
  const homes = sidecar.guardedHomes(home, settings);
  const rulesFiles = home.rulesFiles.current(settings);
  const chat = sidecar.chatNotes(home, chatOf(caller));
  const madeBy = (): Made => sidecar.journal.madeBy(chatOf(caller));
  const made = (settings.reach === 'deep' && sidecar.quietly('read the journal', madeBy)) || NOTHING_MADE;
  return { settings, active: storedScars(home), homes, rulesFiles, chat, made };
}

/** The text that has to be parsed. What a file tool writes is not. */
export function charactersIn({ actions, fields }: Call): number {
  return callText(actions).length + Object.values(fields).join('').length;
}

/** A call that names no turn, as a subagent's, belongs to the last one that its chat has shown. */
export function inItsTurn({ home }: Services, call: Call): Call {
  return call.turn ? call : { ...call, turn: home.liveChats.get(chatOf(call.caller))?.turn ?? '' };
}

/** Puts a call before the guards. */
export async function examine(services: Services, call: Call, explain = false): Promise<Report> {
  const nothing: Report = { findings: [], digest: '', preview: '', project: '', denials: [], notesIfRun: {} };
  if (!call.actions.length && !Object.keys(call.fields).length && !call.argumentText) return nothing;
  const { workers, deadline } = services;
  const policy = policyFor(services, call.caller);
  const characters = charactersIn(call);
  const input = { call: inItsTurn(services, call), explain };
  const report = await workers.run({ task: 'report', input, policy, characters, deadline });
  if (report) return withRulesNoted(services, report);

  logOf(services).warn({ characters }, 'a call was not judged in time');
  return lateReport(call, policy);
}

/** What a pass for a script also lifts for the script's own tool calls: the same scars, and the same kind of loss. */
export function groundsOf(findings: Liftable[]): string[] {
  return findings.flatMap((finding) => {
    if (isScarFinding(finding)) return identityOf(finding.scar);
    return finding.guard === 'first' && finding.loss ? JSON.stringify(finding.loss) : [];
  });
}

function withRulesNoted({ sidecar, home, settings }: Services, report: Report): Report {
  const { changed = [], weakened = [] } = report.rules ?? {};
  sidecar.noteRulesFiles(home, settings, changed);
  if (!weakened.length) return report;
  const stops = weakened.map((file): Stop => ({
    guard: 'self',
    strength: 'block',
    why: { reason: 'weakens-rules', file },
  }));
  return { ...report, findings: [...stops, ...report.findings] };
}

export function circumstancesOf(services: Services, call: Call, { digest }: Report): Circumstances {
  const { sidecar, home, settings } = services;
  const isInPassedCode = (finding: Liftable): boolean =>
    call.nested && groundsOf([finding]).some((grounds) => home.passes.coversNested(chatOf(call.caller), grounds));
  const hasScars = (): boolean =>
    sidecar.servedHomes(home, settings).some((each) => {
      const { scars, problem } = each.scars.view();
      return scars.length > 0 || problem !== undefined || each.rulesFiles.hasRules(settings);
    });
  return {
    caller: call.caller,
    isPaused: () => pauseEnd(home, call.caller) !== undefined,
    isPassed: (finding) => home.passes.isOpen(digest) || isInPassedCode(finding),
    hasScars,
  };
}
