import { UNKNOWN } from '../common/unknown.js';
import { shown, type ScarFinding } from './finding.js';
import { guardInputFor, type GuardInput } from './input.js';
import { compare, scarFindings, type Comparison } from './scars.js';

const IN_NO_FOLDER = shown(`${UNKNOWN}/`);

/**
 * A guessed folder is good enough to stop a call, but not to let one through. So a call that a scar covers is read again
 * with no folder, where only an absolute target can be spared or excepted.
 */
export function findingsInAnyFolder(input: GuardInput, { covered }: Comparison): ScarFinding[] {
  const { call, hosts } = input;
  if (!call.cwdIsGuess || !covered.length) return [];
  const anywhere = guardInputFor({ ...call, cwd: UNKNOWN }, input, hosts);
  return scarFindings(anywhere, compare(anywhere)).map(withRelativeTarget);
}

function withRelativeTarget(finding: ScarFinding): ScarFinding {
  const { cause, notSpared } = finding;
  if (!cause.target?.startsWith(IN_NO_FOLDER)) return finding;
  return {
    ...finding,
    cause: { ...cause, target: cause.target.slice(IN_NO_FOLDER.length) },
    notSpared: notSpared && 'is a relative path, and this host does not tell scar the folder that a call runs in',
  };
}
