import { done, Refusal, type Outcome } from '../../../proto/outcome.js';
import { count } from '../../common/text.js';
import type { Call } from '../../engine/call.js';
import type { Caller } from '../../engine/caller.js';
import { decide, type Decision } from '../../guards/decide.js';
import type { ExplainedInvocation, Explanation } from '../../guards/explanation.js';
import { isLiftable, isScarFinding, type ScarFinding } from '../../guards/finding.js';
import { receipt } from '../../state/scars/receipt.js';
import { circumstancesOf, examine } from '../decision.js';
import { findingsIfKeptNow } from '../keeping.js';
import { causeInWords, whyInWords } from '../messages.js';
import { causeFor, rowForOutsider } from '../outsiders.js';
import type { Services } from '../services.js';
import { withReceipt } from '../wording.js';
import { absent } from './list.js';

// What the hook would say of a call. Asking writes nothing, uses up no pass and counts as no block.

/** The owner, asking from no chat, means the latest one. */
function inSomeChat({ home, sidecar }: Services, caller: Caller): Caller {
  if (caller.chat || !caller.owner) return caller;
  const latest = home.liveChats.newest(({ channel }) => channel !== undefined)?.key;
  return { ...caller, chat: latest ?? sidecar.quietly('list the chats', () => home.chats.keys()[0]) };
}

async function decisionOn(services: Services, given: Call, explain: boolean): Promise<[Decision, Explanation?]> {
  const call = { ...given, caller: inSomeChat(services, given.caller) };
  const report = await examine(services, call, explain);
  const notKept = await findingsIfKeptNow(services, call, report);
  return [decide([...notKept, ...report.findings], circumstancesOf(services, call, report)), report.explanation];
}

function coveringScar({ findings, lifted }: Decision): ScarFinding | undefined {
  return [...findings, ...lifted].find(isScarFinding);
}

export async function check(services: Services, call: Call): Promise<Outcome> {
  const [decision] = await decisionOn(services, call, false);
  const [worst] = decision.findings;
  const { state, scars, problem } = services.home.scars.view();
  const blocked = decision.verdict === 'block';
  if (problem) {
    const next = `${blocked ? 'This call would be stopped.' : 'This call would run.'} Mend the file, or move it aside.`;
    throw new Refusal('ledger_unreadable', problem, next, { blocked });
  }
  if (worst?.guard === 'limit') {
    throw new Refusal('shape_invalid', worst.message, 'The call would be stopped.', { blocked });
  }
  const covering = coveringScar(decision);
  const rowOf = call.caller.outsider ? rowForOutsider : withReceipt;
  const found = covering ? { scar: rowOf(covering.scar) } : { scars: scars.length };
  return done(state, summary(services, call.caller, decision), { covered: covering !== undefined, blocked, ...found });
}

function summary({ home, settings }: Services, caller: Caller, { verdict, findings, liftedBy }: Decision): string {
  const [worst] = findings;
  if (worst && isLiftable(worst)) {
    const fate = verdict === 'block' ? 'be stopped' : 'be put on a card';
    const by = isScarFinding(worst) ? receipt(worst.scar) : 'scar';
    const cause = causeFor(caller, worst);
    return `It would ${fate} by ${by}.\n${whyInWords(settings, caller, worst)}\nCause: ${causeInWords(cause.file ? cause : { ...cause, quote: cause.written })}`;
  }
  if (worst && verdict === 'block') return `It would be stopped. ${worst.message}`;
  if (worst) return 'No scar covers it, but the memory shield would ask first.';
  if (liftedBy) return liftedBy === 'pass' ? 'It would run once, on an open pass.' : 'It would run: scars are paused.';
  const { state, scars, problem } = home.scars.view();
  if (problem) return `It would run. ${problem}`;
  if (home.rulesFiles.hasRules(settings)) return 'It would run. No scar or rule stops it.';
  return `It would run. ${state === 'absent' ? absent(home) : `No scar stops it (${count(scars.length, 'scar')}).`}`;
}

function linesOn({ words, trail, shapes, scar, remark }: ExplainedInvocation, index: number): string[] {
  const details = [
    ...(trail.length ? [`trail: ${trail.join(' > ')}`] : []),
    ...shapes.map((shape) => `shape: ${shape}`),
    ...(scar ? [`covered by scar #${scar}`] : []),
    ...(remark ? [remark] : []),
  ];
  return [`${index + 1}. ${words}`, ...details.map((detail) => `   ${detail}`)];
}

export async function explain(services: Services, call: Call): Promise<Outcome> {
  const [decision, explanation] = await decisionOn(services, call, true);
  const { invocations = [], omitted, limit } = explanation ?? {};
  const lines = invocations.flatMap(linesOn);
  if (omitted) lines.push(`and ${omitted} more`);
  if (limit) lines.push(`Not read whole: the call ${limit}.`);
  lines.push(summary(services, call.caller, decision));
  return done(services.home.scars.view().state, lines.join('\n'), {
    covered: coveringScar(decision) !== undefined,
    blocked: decision.verdict === 'block',
    invocations,
  });
}
