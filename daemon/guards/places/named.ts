import { onceEach } from '../../common/memo.js';
import { harms, mildHarmsOf, namedInWords, namedTargetsOf, reachesNamed } from '../../engine/shapes/named-targets.js';
import type { ActiveScars } from '../../state/in-force.js';
import { namedAmong } from '../../state/scars/scar.js';
import { meetsConditions } from '../conditions.js';
import { coversName, isExcepted } from '../exceptions.js';
import type { ScarFinding } from '../finding.js';
import type { GuardInput } from '../input.js';
import { stopping } from '../pass-key.js';
import { exceptionsOf } from '../scars.js';

// A named place, such as a branch or a table, is guarded against whatever deletes, overwrites or stops it.

const withNamedIn = onceEach(({ scars }: ActiveScars) => scars.filter(({ places }) => namedAmong(places).length));

export function namedPlaceFindings(input: GuardInput): ScarFinding[] {
  const { active, analysis, disk } = input;
  if (!withNamedIn(active).length) return [];
  const shapes = [...analysis.shapes, ...(input.projectScripts()?.shapes ?? [])].filter(harms);
  const harmed = [
    ...shapes.map((shape) => ({ shape, invocation: shape.invocation, targets: namedTargetsOf(shape, disk) })),
    ...analysis.invocations.map((invocation) => ({
      shape: undefined,
      invocation,
      targets: mildHarmsOf(invocation, disk),
    })),
  ].filter(({ targets }) => targets.length);
  if (!harmed.length) return [];

  return withNamedIn(active).flatMap((scar): ScarFinding[] => {
    const exceptions = exceptionsOf(scar, input);
    const guarded = namedAmong(scar.places).filter(
      ({ name }) => !exceptions.some((exception) => coversName(exception, name)),
    );
    const hits = harmed.flatMap(({ shape, invocation, targets }) => {
      const named = guarded.filter((place) => targets.some((target) => reachesNamed(target, place)));
      const isFreed = (): boolean =>
        !meetsConditions(scar, invocation, input) || (shape !== undefined && isExcepted(shape, exceptions, input));
      return named.length && !isFreed() ? [{ invocation, named }] : [];
    });
    const [first, ...others] = hits;
    if (!first) return [];
    const named = [...new Set(hits.flatMap((hit) => hit.named))];
    const stops = stopping(
      input,
      [first.invocation, ...others.map(({ invocation }) => invocation)],
      named.map(namedInWords).join(', '),
    );
    return [{ guard: 'place', strength: scar.action, scar, places: named, ...stops }];
  });
}
