import type { Settings } from '../../../proto/settings.js';
import { preview } from '../../common/redact.js';
import type { Call } from '../../engine/call.js';
import type { Caller } from '../../engine/caller.js';
import { describe, inPlainWords, isOnFiles } from '../../engine/shapes/match.js';
import type { Decision } from '../../guards/decide.js';
import type { ExplainedInvocation, Explanation } from '../../guards/explanation.js';
import { isLiftable, isScarFinding, type Liftable, type ScarFinding } from '../../guards/finding.js';
import { nameOf } from '../../state/scars/receipt.js';
import type { Services } from '../services.js';
import { conditionsInWords, pathFor } from '../wording.js';
import { isFromAnotherCall, shortNameOf, whyInWords, whyNotSpared } from './for-person.js';
import { causeInWords, GROUNDS, LIMITS, quoteOf } from './reasons.js';
import { stopInWords } from './stops.js';

// What `check` and `explain` say. The first words are the decision.

export function decisionInWords({ home, settings }: Services, call: Call, decision: Decision): string {
  const { verdict, findings, liftedBy } = decision;
  const [worst] = findings;
  if (!worst) {
    if (liftedBy) return liftedBy === 'pass' ? 'Allowed once, by your pass.' : 'Allowed, because scars are paused.';
    return `Allowed. ${home.scars.view().problem ?? 'No scar stops it.'}`;
  }
  const fate = verdict === 'block' ? 'Blocked' : 'Needs your Yes';
  if (!isLiftable(worst)) {
    const { reason, forPerson = reason } = stopInWords(call, worst);
    return `${fate}: ${forPerson}`;
  }

  const { caller } = call;
  const lines =
    isScarFinding(worst) && !caller.outsider
      ? linesOnScar(settings, caller, worst, verdict === 'block' ? 'Blocked by' : 'Needs your Yes under')
      : [`${fate}. ${whyInWords(settings, caller, worst)}`];
  return [...lines, ...whereInCall(caller, worst)].join('\n');
}

function linesOnScar(settings: Settings, caller: Caller, finding: ScarFinding, fate: string): string[] {
  const { scar } = finding;
  const stopped = stoppedInWords(settings, caller, finding) + conditionsInWords(scar);
  const opening = `${fate} ${shortNameOf(scar)}: ${stopped}`;
  // Outside a chat there is no scratch to explain.
  const notSpared = caller.chat ? whyNotSpared(caller, finding) : [];
  if (isFromAnotherCall(finding)) return [`${opening}.`, whyInWords(settings, caller, finding), ...notSpared];
  return [`${opening}${scar.reason ? ` ("${scar.reason}")` : ''}.`, ...notSpared];
}

function stoppedInWords({ families }: Settings, caller: Caller, { guard, scar, cause }: ScarFinding): string {
  const { match } = scar;
  if (guard === 'scar') return preview(inPlainWords(match, families));
  const target = cause.target === undefined ? 'its target' : pathFor(caller, cause.target);
  if (!isOnFiles(match)) return `it guards ${target}`;
  return `${target} is ${match.stops === 'reading' ? 'hidden' : 'protected'}`;
}

/** Where in the call the cause is. Empty if the person can see that in what they typed. */
function whereInCall(caller: Caller, { cause }: Liftable): string[] {
  const { line, file, through } = cause;
  if (!line && !file && !through) return [];
  return [
    `Cause: ${causeInWords({ ...cause, file: file && pathFor(caller, file), target: undefined }, quoteOf(cause))}`,
  ];
}

/** One command of a call, as the result of `explain` carries it. */
interface ExplainedRow extends Omit<ExplainedInvocation, 'matches' | 'lenient'> {
  shapes: string[];
  /** Why a scar that covers it lets it run. */
  remark?: string;
}

export function explainedRow({ families }: Settings, { matches, lenient, ...row }: ExplainedInvocation): ExplainedRow {
  const shapes = matches.map((match) => describe(match, families));
  if (!lenient) return { ...row, shapes };
  const { scar, runsBecause } = lenient;
  const grounds = runsBecause === 'excepted' ? ['inside an exception'] : runsBecause.map((ground) => GROUNDS[ground]);
  return { ...row, shapes, remark: `${nameOf(scar)} lets it run: every target is ${grounds.join(', or ')}` };
}

/** What to call the programs that lead to a command, and the scar that stops it. */
interface Labels {
  trail: string;
  scar: string;
}

export function linesOnReading(
  rows: ExplainedRow[],
  { omitted, limit }: Partial<Explanation>,
  labels: Labels,
): string[] {
  return [
    ...rows.flatMap((row, index) => linesOnRow(row, index, labels)),
    ...(omitted ? [`and ${omitted} more`] : []),
    ...(limit ? [`Not read whole: the call ${LIMITS[limit]}.`] : []),
  ];
}

function linesOnRow({ words, trail, shapes, scar, remark }: ExplainedRow, index: number, labels: Labels): string[] {
  const details = [
    ...(trail.length ? [`${labels.trail}: ${trail.join(' > ')}`] : []),
    ...shapes.map((shape) => `shape: ${shape}`),
    ...(scar ? [`${labels.scar} scar #${scar}`] : []),
    ...(remark ? [remark] : []),
  ];
  return [`${index + 1}. ${words}`, ...details.map((detail) => `   ${detail}`)];
}
