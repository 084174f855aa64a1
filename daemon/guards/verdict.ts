import type { Finding } from './finding.js';

/** The strictest finding, or none. */
export type Verdict = Finding | undefined;

/** Among equals, what has no way through comes first, so that no message offers a way that would not work. */
const GUARDS: Finding['guard'][] = ['memory', 'self', 'ledger', 'limit', 'scar', 'place', 'denied', 'first'];

function rankOf({ strength, guard }: Finding): number {
  return (strength === 'block' ? 0 : GUARDS.length) + GUARDS.indexOf(guard);
}

export function strictest(findings: Finding[]): Verdict {
  return findings.toSorted((a, b) => rankOf(a) - rankOf(b))[0];
}
