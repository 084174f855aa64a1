import { callText } from '../engine/call.js';
import { fingerprintOf } from '../engine/shapes/fingerprint.js';
import { causeFrom, type DeniedFinding } from './finding.js';
import type { GuardInput } from './input.js';

/** A Deny that left no scar holds for its chat. */
export function deniedFindings({ call, analysis, chat, settings }: GuardInput): DeniedFinding[] {
  if (settings.reach === 'classic' || !Object.keys(chat.denied).length) return [];
  const repeats = analysis.invocations.flatMap((invocation, at, all) => {
    const work = fingerprintOf(invocation, all[at + 1]);
    const denial = work === undefined ? undefined : chat.denied[work];
    return work && denial ? [{ invocation, work, at: denial.at }] : [];
  });
  const [first] = repeats;
  if (!first) return [];
  const cause = causeFrom(first.invocation, callText(call.actions));
  const fingerprints = [...new Set(repeats.map(({ work }) => work))];
  return [{ guard: 'denied', strength: 'ask', cause, deniedAt: first.at, fingerprints }];
}
