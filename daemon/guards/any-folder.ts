import { UNKNOWN } from '../engine/unknown.js';
import type { ScarFinding } from './finding.js';
import { openHearing, type Hearing } from './hearing.js';
import { compare, scarFindings, type Comparison } from './scars.js';

/**
 * A guessed folder is good enough to stop a call, but not to let one through. So a call that a scar covers is read again
 * with no folder, where only an absolute target can be spared or excepted.
 */
export function findingsInAnyFolder(hearing: Hearing, { covered }: Comparison): ScarFinding[] {
  const { request, hosts } = hearing;
  if (!request.cwdIsGuess || !covered.length) return [];
  const anywhere = openHearing({ ...request, cwd: UNKNOWN }, hearing, hosts);
  return scarFindings(anywhere, compare(anywhere));
}
