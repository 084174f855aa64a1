import type { Settings } from '../../proto/settings.js';
import type { Shape } from '../engine/shapes/shapes.js';
import { isSpared, sparingOf } from '../scratch/sparing.js';
import { isExcepted } from './exceptions.js';
import type { FirstFinding } from './finding.js';
import type { GuardInput } from './input.js';
import { irreversibleFindings } from './irreversible.js';
import { stopping } from './pass-key.js';
import { isDecided, type Comparison } from './scars.js';

export function asksFirst({ ask_first, reach }: Settings): boolean {
  return ask_first !== false && reach === 'deep';
}

/**
 * Where no card is sure to be seen, a question becomes a block. So there `ask_first: true` stops only what cannot be
 * undone.
 */
export function stopsLosses({ settings, call }: GuardInput): boolean {
  return asksFirst(settings) && (settings.ask_first === 'irreversible' || !call.caller.seesCards);
}

/** With `ask_first`, a dangerous shape that no scar covers is put to the person, who can then deny it. */
export function askFirstFindings(input: GuardInput, comparison: Comparison): FirstFinding[] {
  const { analysis, settings, active } = input;
  if (!asksFirst(settings)) return [];
  if (stopsLosses(input)) return irreversibleFindings(input, comparison);

  const wouldRun = (shape: Shape): boolean =>
    isExcepted(shape, active.exceptAll, input) || (settings.spare && isSpared(sparingOf(shape, input)));
  const shape = analysis.shapes.find((each) => !isDecided(each.invocation, comparison) && !wouldRun(each));
  if (!shape) return [];
  const [pattern] = input.shaper.lessonsIn({ invocations: [shape.invocation], shapes: [shape] });
  return pattern ? [{ guard: 'first', strength: 'ask', ...stopping(input, [shape.invocation]), pattern }] : [];
}
