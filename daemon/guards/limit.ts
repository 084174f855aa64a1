import type { Reach } from '../../proto/settings.js';
import { UNKNOWN } from '../common/unknown.js';
import { callText, comparedActions, type Call } from '../engine/call.js';
import type { ActiveScars } from '../state/in-force.js';
import { isOnShell } from '../state/scars/scar.js';
import { asksFirst } from './ask-first.js';
import { shown, type Finding, type Stop, type Strength, type Unchecked, type UncheckedFinding } from './finding.js';
import type { GuardInput } from './input.js';

/** Redacting more than this would hold up the main thread. */
const MAX_QUOTED = 1000;

/** Whether some scar would be compared with a call. Those that an unreadable ledger last held count. */
export function scarsApplyTo(call: Call, { scars, unreadable }: ActiveScars, reach: Reach): boolean {
  if (Object.keys(call.fields).length) return true;
  if (!comparedActions(call, reach).length) return false;
  return scars.some(isOnShell) || (reach === 'deep' && Boolean(unreadable?.keyWords.length));
}

/** A call that was not checked, as it may be shown. */
export function uncheckedText({ tool, masked, actions }: Call): string {
  const text = masked ?? callText(actions);
  return shown(text.length > MAX_QUOTED ? `${tool}: ${text.length} characters` : text);
}

/** Nothing is known of what it stops, so its pass covers only the very same call. */
export function uncheckedFinding(call: Call, why: Unchecked, strength: Strength): UncheckedFinding {
  const quote = uncheckedText(call);
  return { guard: 'unchecked', strength, why, cause: { quote, written: quote }, stops: [UNKNOWN] };
}

export function limitFindings({ call, active, settings }: GuardInput, limit?: string): Finding[] {
  if (!limit) return [];
  if (scarsApplyTo(call, active, settings.reach)) return [pastLimit(limit)];
  return asksFirst(settings) ? [uncheckedFinding(call, { reason: 'past-limit', limit }, 'ask')] : [];
}

function pastLimit(limit: string): Stop {
  const reason = `this call ${limit}, which is past a limit, so it cannot be compared with the scars.`;
  const message = `BLOCKED by scar: ${reason} It did not run. Split it into shorter, simpler calls.`;
  return { guard: 'limit', strength: 'block', reason, message };
}

/** At classic reach, which has no pass for it. */
export function outOfTime(): Stop {
  const reason = 'this call could not be checked in time. The computer is very busy, or a path in it does not answer.';
  const message = `BLOCKED by scar: ${reason} It did not run. Try it once more, and then tell the person.`;
  return { guard: 'limit', strength: 'block', reason, message };
}
