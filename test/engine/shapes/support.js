import { describe } from '../../../dist/daemon/engine/shapes/match.js';
import { Shaper } from '../../../dist/daemon/engine/shapes/shapes.js';
import { readShell } from '../../support/reading.js';

/** What one set of settings learns from a Deny, and then stops. */
export function learner(settings = {}, place = {}) {
  const shaper = new Shaper({ reach: 'deep', families: [], families_off: [], ...settings });
  const shaped = (command) => {
    const { invocations } = readShell(command, settings.reach, place);
    return { invocations, shapes: shaper.shapesIn(invocations) };
  };
  const lessons = (command) => shaper.lessonsIn(shaped(command));
  const covered = (denied, command) => lessons(denied).flatMap((match) => shaper.coveredBy(match, shaped(command)));
  const taught = (command) => lessons(command).map((each) => describe(each, settings.families ?? []));
  return { lessons, covered, taught };
}

/** Each row is a denied command, commands that its scars stop, and commands that they let run. */
export function checkRows(t, { covered }, rows) {
  for (const [denied, stopped, free = []] of rows) {
    for (const command of [denied, ...stopped]) t.ok(covered(denied, command).length, `${denied} stops ${command}`);
    for (const command of free) t.notOk(covered(denied, command).length, `${denied} lets ${command} run`);
  }
}
