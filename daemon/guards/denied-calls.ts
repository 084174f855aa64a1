import { textOf } from '../engine/request.js';
import { workOf } from '../engine/shapes/work.js';
import { askIfSeen, causeOf, type DeniedFinding } from './finding.js';
import type { GuardInput } from './input.js';

/** A Deny that left no scar holds for its chat. */
export function deniedFindings({ request, analysis, chat, settings }: GuardInput): DeniedFinding[] {
  if (settings.reach === 'classic' || !Object.keys(chat.denied).length) return [];
  const repeats = analysis.invocations.flatMap((invocation, at, all) => {
    const work = workOf(invocation, all[at + 1]);
    const denial = work === undefined ? undefined : chat.denied[work];
    return work && denial ? [{ invocation, work, at: denial.at }] : [];
  });
  const [first] = repeats;
  if (!first) return [];
  const cause = causeOf(first.invocation, textOf(request.actions));
  const works = [...new Set(repeats.map(({ work }) => work))];
  return [{ guard: 'denied', strength: askIfSeen(request.who), cause, deniedAt: first.at, works }];
}
