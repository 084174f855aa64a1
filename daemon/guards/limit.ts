import type { Reach } from '../../proto/settings.js';
import { UNKNOWN } from '../common/unknown.js';
import { callText, comparedActions, type Call } from '../engine/call.js';
import type { Limit } from '../engine/limits.js';
import type { ActiveScars } from '../state/in-force.js';
import { isOnShell } from '../state/scars/scar.js';
import { asksFirst } from './ask-first.js';
import { shown, type Finding, type Strength, type Unchecked, type UncheckedFinding } from './finding.js';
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

/**
 * The finding for a call that was not checked. Its invocations are unknown, so its pass covers only the very same call.
 */
export function uncheckedFinding(call: Call, why: Unchecked, strength: Strength): UncheckedFinding {
  const quote = uncheckedText(call);
  return { guard: 'unchecked', strength, why, cause: { quote, written: quote }, stops: [UNKNOWN] };
}

export function limitFindings({ call, active, settings }: GuardInput, limit?: Limit): Finding[] {
  if (!limit) return [];
  const why = { reason: 'past-limit', limit } as const;
  if (scarsApplyTo(call, active, settings.reach)) return [{ guard: 'limit', strength: 'block', why }];
  return asksFirst(settings) ? [uncheckedFinding(call, why, 'ask')] : [];
}
