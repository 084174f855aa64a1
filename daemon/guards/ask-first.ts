import { textOf } from '../engine/request.js';
import type { Shape } from '../engine/shapes/shapes.js';
import { isExcepted } from './exceptions.js';
import { causeOf, type FirstFinding } from './finding.js';
import type { GuardInput } from './input.js';
import type { Comparison } from './scars.js';
import { isSpared, sparingOf } from './sparing/sparing.js';

/** With `ask_first`, a dangerous shape that no scar covers is put to the person, who can then deny it. */
export function askFirstFindings(input: GuardInput, { covered }: Comparison): FirstFinding[] {
  const { request, analysis, settings, rulings } = input;
  if (!settings.ask_first || settings.reach === 'classic' || !request.who.seesCards) return [];
  const decided = new Set(covered.flatMap(({ shapes }) => shapes.map(({ shape }) => shape.invocation)));
  const wouldRun = (shape: Shape): boolean =>
    isExcepted(shape, rulings.exceptAll, input) || (settings.spare && isSpared(sparingOf(shape, input)));
  const shape = analysis.shapes.find((each) => !decided.has(each.invocation) && !wouldRun(each));
  if (!shape) return [];
  const [pattern] = input.shaper.lessonsIn({ invocations: [shape.invocation], shapes: [shape] });
  const cause = causeOf(shape.invocation, textOf(request.actions));
  return pattern ? [{ guard: 'first', strength: 'ask', cause, pattern }] : [];
}
