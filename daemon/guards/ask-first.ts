import type { Shape } from '../engine/shapes/shapes.js';
import { isSpared, sparingOf } from '../scratch/sparing.js';
import { isExcepted } from './exceptions.js';
import type { FirstFinding } from './finding.js';
import type { GuardInput } from './input.js';
import { irreversibleFindings } from './irreversible.js';
import { stopping } from './pass-key.js';
import { isDecided, type Comparison } from './scars.js';

/** With `ask_first`, a dangerous shape that no scar covers is put to the person, who can then deny it. */
export function askFirstFindings(input: GuardInput, comparison: Comparison): FirstFinding[] {
  const { call, analysis, settings, active } = input;
  if (!settings.ask_first || settings.reach === 'classic' || !call.caller.seesCards) return [];
  if (settings.ask_first === 'irreversible') return irreversibleFindings(input, comparison);

  const wouldRun = (shape: Shape): boolean =>
    isExcepted(shape, active.exceptAll, input) || (settings.spare && isSpared(sparingOf(shape, input)));
  const shape = analysis.shapes.find((each) => !isDecided(each.invocation, comparison) && !wouldRun(each));
  if (!shape) return [];
  const [pattern] = input.shaper.lessonsIn({ invocations: [shape.invocation], shapes: [shape] });
  return pattern ? [{ guard: 'first', strength: 'ask', ...stopping(input, [shape.invocation]), pattern }] : [];
}
