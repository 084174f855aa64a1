import type { Caller } from '../engine/caller.js';
import { isLiftable, type Finding, type Liftable } from './finding.js';

/** What becomes of a call. Nothing changes it once it is made. */
export interface Decision {
  verdict: 'allow' | 'ask' | 'block';
  /** The findings that were not lifted, the deciding one first. None if the call is allowed. */
  findings: Finding[];
  /** The findings that a pause or a pass has lifted. */
  lifted: Liftable[];
  liftedBy?: 'pause' | 'pass';
}

/** What a decision depends on, beside the findings. */
export interface Circumstances {
  caller: Caller;
  isPaused(): boolean;
  isPassed(finding: Liftable): boolean;
  /** Some home has a scar, or a ledger that cannot be read. */
  hasScars(): boolean;
}

/**
 * The order of findings that are equally strict. Those that no pass can lift come first, so that the message never
 * offers a pass that would not work.
 */
const GUARDS: Finding['guard'][] = [
  'memory',
  'self',
  'ledger',
  'limit',
  'scar',
  'place',
  'denied',
  'unchecked',
  'first',
];

/**
 * Whether a finding blocks the call. A question does too if nobody would see its card, except that the memory shield's
 * card may be skipped under yolo.
 */
export function blocks(finding: Finding, caller: Caller): boolean {
  return finding.strength === 'block' || !(finding.guard === 'memory' ? caller.hostAsks : caller.seesCards);
}

export function decide(found: Finding[], { caller, isPaused, isPassed, hasScars }: Circumstances): Decision {
  const liftable = found.filter(isLiftable);
  const paused = liftable.length > 0 && isPaused();
  const lifted = paused ? liftable : liftable.filter(isPassed);
  const stands = (finding: Finding): boolean =>
    isLiftable(finding) ? !lifted.includes(finding) : !finding.onlyWithScars || hasScars();
  const rankOf = (finding: Finding): number =>
    (blocks(finding, caller) ? 0 : GUARDS.length) + GUARDS.indexOf(finding.guard);

  const findings = found.filter(stands).sort((a, b) => rankOf(a) - rankOf(b));
  const liftedBy = lifted.length ? (paused ? 'pause' : 'pass') : undefined;
  const [worst] = findings;
  if (!worst) return { verdict: 'allow', findings, lifted, liftedBy };
  return { verdict: blocks(worst, caller) ? 'block' : 'ask', findings, lifted, liftedBy };
}
