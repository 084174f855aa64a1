import type { Settings } from '../../../proto/settings.js';
import { count } from '../../common/text.js';
import type { Call } from '../../engine/call.js';
import type { Caller } from '../../engine/caller.js';
import type { Decision } from '../../guards/decide.js';
import { isLiftable, isScarFinding, type Finding, type Liftable, type Stop } from '../../guards/finding.js';
import { receipt } from '../../state/scars/receipt.js';
import { causeFor } from '../outsiders.js';
import type { Services } from '../services.js';
import { originInWords } from '../wording.js';
import * as deep from './for-person.js';
import { causeInWords, quoteOf } from './reasons.js';
import { cannotAsk, stopInWords } from './stops.js';

// Classic reach keeps its own wording, which does not change.

export function whyInWords(settings: Settings, caller: Caller, finding: Liftable): string {
  return isScarFinding(finding) && !caller.outsider
    ? originInWords(finding.scar)
    : deep.whyInWords(settings, caller, finding);
}

export function blockNotice(
  settings: Settings,
  caller: Caller,
  worst: Liftable,
  findings: Finding[],
  code: string,
): string {
  const first = `scar blocked ${deep.withStop(worst.cause.written)} ${whyInWords(settings, caller, worst)}`;
  return [first, ...deep.waysThrough(caller, worst, findings, code)].join('\n');
}

export function stopNotice(call: Call, stop: Stop): string {
  return stop.strength === 'block'
    ? `scar blocked this ${call.tool} call: ${stopInWords(call, stop).reason}`
    : `scar blocked a call, because ${cannotAsk(call, stop)}`;
}

export function decisionInWords({ home, settings }: Services, call: Call, decision: Decision): string {
  const { verdict, findings, liftedBy } = decision;
  const [worst] = findings;
  if (worst && isLiftable(worst)) {
    const fate = verdict === 'block' ? 'be stopped' : 'be put on a card';
    const by = isScarFinding(worst) ? receipt(worst.scar) : 'scar';
    const cause = causeFor(call.caller, worst);
    const words = causeInWords(cause, cause.file ? quoteOf(cause) : cause.written);
    return `It would ${fate} by ${by}.\n${whyInWords(settings, call.caller, worst)}\nCause: ${words}`;
  }
  if (worst && verdict === 'block') return `It would be stopped. ${stopInWords(call, worst).message}`;
  if (worst) return 'No scar covers it, but the memory shield would ask first.';
  if (liftedBy) return liftedBy === 'pass' ? 'It would run once, on an open pass.' : 'It would run: scars are paused.';
  const { state, scars, problem } = home.scars.view();
  if (problem) return `It would run. ${problem}`;
  if (state !== 'absent') return `It would run. No scar stops it (${count(scars.length, 'scar')}).`;
  return `It would run. The ledger file is absent (${home.ledger.path}): nothing has been denied here yet. Say No to a command on an agent's card, or make a rule with \`scar deny\`.`;
}
