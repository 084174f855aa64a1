import type { Reach } from '../../proto/settings.js';
import { comparedActions, type Call } from '../engine/call.js';
import type { ActiveScars } from '../state/home.js';
import { isOnShell } from '../state/scars/ledger-format.js';
import type { Stop } from './finding.js';

/** Whether some scar would be compared with a call. Those that an unreadable ledger last held count. */
export function scarsApplyTo(call: Call, { scars, unreadable }: ActiveScars, reach: Reach): boolean {
  if (Object.keys(call.fields).length) return true;
  if (!comparedActions(call, reach).length) return false;
  return scars.some(isOnShell) || (reach === 'deep' && Boolean(unreadable?.keyWords.length));
}

export function pastLimit(limit: string): Stop {
  const reason = `this call ${limit}, which is past a limit, so it cannot be compared with the scars.`;
  const message = `BLOCKED by scar: ${reason} It did not run. Split it into shorter, simpler calls.`;
  return { guard: 'limit', strength: 'block', reason, message };
}

export function outOfTime(): Stop {
  const reason = 'this call could not be checked in time. The computer is very busy, or a path in it does not answer.';
  const message = `BLOCKED by scar: ${reason} It did not run. Try it once more, and then tell the person.`;
  return { guard: 'limit', strength: 'block', reason, message };
}
