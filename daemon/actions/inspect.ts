import { done, Refusal, type Outcome } from '../../proto/outcome.js';
import { count } from '../common/text.js';
import type { Request } from '../engine/request.js';
import type { ExplainedInvocation } from '../guards/explanation.js';
import { isLiftable, isScarFinding, type ScarFinding } from '../guards/finding.js';
import type { Asking } from './asking.js';
import { absent } from './list.js';
import { causeInWords, groundsOf, whyNotSpared } from './messages.js';
import { ruleOn, type Ruling } from './ruling.js';
import { withReceipt } from './wording.js';

// What the hook would say of a call. Asking writes nothing, uses up no pass and counts as no block.

/** The owner, asking from no chat, means the latest one. */
function inSomeChat(asking: Asking): Asking {
  const { chat, who, home, sidecar } = asking;
  if (chat || !who.owner) return asking;
  const latest = home.lastChats.values().at(-1) ?? sidecar.quietly('list the chats', () => home.chats.keys()[0]);
  return { ...asking, chat: latest };
}

function coveringScar({ findings, lifted }: Ruling): ScarFinding | undefined {
  return [...findings, ...(lifted?.findings ?? [])].find(isScarFinding);
}

export async function check(asking: Asking, request: Request): Promise<Outcome> {
  const ruling = await ruleOn(inSomeChat(asking), request);
  const { verdict } = ruling;
  const { state, scars, problem } = asking.home.ledger.view();
  const blocked = verdict?.strength === 'block';
  if (problem) {
    const next = `${blocked ? 'This call would be stopped.' : 'This call would run.'} Mend the file, or move it aside.`;
    throw new Refusal('ledger_unreadable', problem, next, { blocked });
  }
  if (verdict?.guard === 'limit') {
    throw new Refusal('shape_invalid', verdict.message, 'The call would be stopped.', { blocked });
  }
  const covering = coveringScar(ruling);
  const found = covering ? { scar: withReceipt(covering.scar) } : { scars: scars.length };
  return done(state, summary(asking, ruling), { covered: covering !== undefined, blocked, ...found });
}

function summary(asking: Asking, { verdict, lifted }: Ruling): string {
  if (verdict && isLiftable(verdict)) {
    const fate = verdict.strength === 'block' ? 'be stopped' : 'be put on a card';
    return `It would ${fate} by ${groundsOf(asking, verdict)}. Cause: ${causeInWords(verdict.cause)}${whyNotSpared(verdict)}`;
  }
  if (verdict?.strength === 'block') return `It would be stopped. ${verdict.message}`;
  if (verdict) return 'No scar covers it, but the memory shield would ask first.';
  if (lifted) return lifted.by === 'pass' ? 'It would run once, on an open pass.' : 'It would run: scars are paused.';
  const { state, scars, problem } = asking.home.ledger.view();
  if (problem) return `It would run. ${problem}`;
  return `It would run. ${state === 'absent' ? absent(asking) : `No scar stops it (${count(scars.length, 'scar')}).`}`;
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

export async function explain(asking: Asking, request: Request): Promise<Outcome> {
  const ruling = await ruleOn(inSomeChat(asking), request, true);
  const { invocations = [], omitted, limit } = ruling.explanation ?? {};
  const lines = invocations.flatMap(linesOn);
  if (omitted) lines.push(`and ${omitted} more`);
  if (limit) lines.push(`Not read whole: the call ${limit}.`);
  lines.push(summary(asking, ruling));
  return done(asking.home.ledger.view().state, lines.join('\n'), {
    covered: coveringScar(ruling) !== undefined,
    blocked: ruling.verdict?.strength === 'block',
    invocations,
  });
}
