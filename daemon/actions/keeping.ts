import type { Version } from '../../proto/journal.js';
import type { Call } from '../engine/call.js';
import type { Finding } from '../guards/finding.js';
import { findingsOnNotKept } from '../guards/journal/not-kept.js';
import type { Report } from '../guards/report.js';
import { beginCall, planFor, targetsFor } from './journal.js';
import type { Services } from './services.js';

// What the journal keeps before a call runs. What it cannot keep may be one more finding.

/** `id` is that of the call in the journal. */
export async function keepBefore(
  services: Services,
  call: Call,
  { journal: need }: Report,
): Promise<{ id?: string; findings?: Finding[] }> {
  if (!need) return {};
  const targets = await targetsFor(services, call, need);
  const begun = await beginCall(services, planFor(services, call, need, targets));
  return { id: begun?.id, findings: findingsOnNotKept(need, targets?.files, begun?.versions) };
}

/** The same findings for a check, which keeps nothing. */
export async function findingsIfKeptNow(services: Services, call: Call, { journal: need }: Report): Promise<Finding[]> {
  if (!need || !findingsOnNotKept(need).length) return [];
  const targets = await targetsFor(services, call, need);
  const foreseen = services.sidecar.journal.foresee(planFor(services, call, need, targets), services.settings);
  const asRead = (version: Version): Version =>
    version.notKept?.reason === 'not-yet' ? { ...version, notKept: undefined } : version;
  return findingsOnNotKept(need, targets?.files, new Map([...foreseen].map(([path, each]) => [path, asRead(each)])));
}
