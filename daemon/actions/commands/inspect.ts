import { done, Refusal, type Outcome } from '../../../proto/outcome.js';
import type { Call } from '../../engine/call.js';
import type { Caller } from '../../engine/caller.js';
import { decide, type Decision } from '../../guards/decide.js';
import type { Explanation } from '../../guards/explanation.js';
import { isScarFinding, type ScarFinding } from '../../guards/finding.js';
import { circumstancesOf, examine } from '../decision.js';
import { findingsIfKeptNow } from '../keeping.js';
import { explainedRow, linesOnReading } from '../messages/check.js';
import { messagesAt } from '../messages/reach.js';
import { stopInWords } from '../messages/stops.js';
import { rowForOutsider } from '../outsiders.js';
import type { Services } from '../services.js';
import { withReceipt } from '../wording.js';

// What the hook would say of a call. Asking writes nothing, uses up no pass and counts as no block.

/** When the owner asks from outside any chat, the latest chat is meant. */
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
    throw new Refusal('shape_invalid', stopInWords(call, worst).message, 'The call would be stopped.', { blocked });
  }
  const covering = coveringScar(decision);
  const rowOf = call.caller.outsider ? rowForOutsider : withReceipt;
  const found = covering ? { scar: rowOf(covering.scar) } : { scars: scars.length };
  const message = messagesAt(services.settings).decisionInWords(services, call, decision);
  return done(state, message, { covered: covering !== undefined, blocked, ...found });
}

export async function explain(services: Services, call: Call): Promise<Outcome> {
  const [decision, explanation] = await decisionOn(services, call, true);
  const invocations = explanation?.invocations.map((each) => explainedRow(services.settings, each)) ?? [];
  const messages = messagesAt(services.settings);
  const message = messages.explanation(
    messages.decisionInWords(services, call, decision),
    linesOnReading(invocations, explanation ?? {}, messages.labels),
  );
  return done(services.home.scars.view().state, message, {
    covered: coveringScar(decision) !== undefined,
    blocked: decision.verdict === 'block',
    invocations,
  });
}
