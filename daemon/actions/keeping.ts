import type { Version } from '../../proto/journal.js';
import type { Call } from '../engine/call.js';
import type { Finding } from '../guards/finding.js';
import type { JournalRequest } from '../guards/journal/request.js';
import { findingsOnNotKept } from '../guards/journal/not-kept.js';
import type { JudgedTarget } from '../guards/journal/targets.js';
import type { Report } from '../guards/report.js';
import type { CallPlan } from '../journal/plan.js';
import { chatOf, NAMELESS_CHAT } from '../state/chats.js';
import type { OpenCall } from '../state/open-calls.js';
import { charactersIn, inItsTurn, policyFor } from './decision.js';
import { beginCall, MARGIN_MS } from './journal.js';
import { quietly, type Services } from './services.js';

// What the journal keeps before a call runs. What it cannot keep may be one more finding.

const MAX_OUTPUT = 100_000;

async function targetsFor(
  services: Services,
  call: Call,
  request: JournalRequest,
): Promise<JudgedTarget[] | undefined> {
  if (request.targets) return request.targets;
  const job = {
    task: 'targets',
    input: inItsTurn(services, call),
    policy: policyFor(services, call.caller),
    characters: charactersIn(call),
    deadline: services.deadline - 2 * MARGIN_MS,
  } as const;
  return quietly(services, services.workers.run(job));
}

function planFor(services: Services, call: Call, request: JournalRequest, targets: JudgedTarget[] = []): CallPlan {
  const { caller, callId: key, nested: isNested } = call;
  const { project, label, roots, guarded, named, missing, ownFiles } = request;
  const chat = chatOf(caller);
  // Calls that name no chat may be anybody's, so they make no scratch.
  const making = chat === NAMELESS_CHAT ? undefined : request.making;
  const turn = making ? inItsTurn(services, call).turn : '';
  const who = { home: services.home.path, host: caller.hostName, command: caller.scarCommand, chat, turn };
  const toBeMade = missing.map((path) => ({ path, fate: 'written' }) as const);
  const listed = new Set(targets.map(({ path }) => path));
  const leftOut = services.settings.undo === 'all' ? undefined : 'setting';
  const own = ownFiles
    .filter((path) => !listed.has(path))
    .map((path) => ({ path, fate: 'written', isScratch: true, leftOut }) as const);
  return {
    origin: { kind: 'call', ...who, project, label },
    ...{ key, isNested, roots, guarded, named, making },
    goesOn: request.goesOn,
    targets: [...targets, ...toBeMade, ...own],
  };
}

/** `id` is that of the call in the journal. */
export async function keepBefore(
  services: Services,
  call: Call,
  { journal: request }: Report,
): Promise<{ id?: string; findings?: Finding[] }> {
  if (!request) return {};
  const targets = await targetsFor(services, call, request);
  const begun = await beginCall(services, planFor(services, call, request, targets));
  return { id: begun?.id, findings: findingsOnNotKept(request, targets, begun?.versions) };
}

/** Tells the journal, before it looks after a call, of the new paths outside its roots that the call has printed. */
export async function notePrinted(services: Services, open: OpenCall, output: string): Promise<void> {
  const { sidecar, workers, deadline } = services;
  const { id, call, printing, cardClosedAt } = open;
  if (!printing || !output.includes('/')) return;
  const followed = sidecar.journal.openIn(chatOf(call.caller)).findLast(({ record }) => record.key === id);
  if (!followed) return;
  const { beganAt, roots } = followed.record;
  const input = { ...printing, output: output.slice(0, MAX_OUTPUT), since: cardClosedAt ?? beganAt, roots };
  const policy = policyFor(services, call.caller);
  const job = { task: 'printedPaths', input, policy, characters: 0, deadline: deadline - 2 * MARGIN_MS } as const;
  sidecar.journal.addMade(followed.id, (await workers.run(job)) ?? []);
}

/** The same findings for a check, which keeps nothing. */
export async function findingsIfKeptNow(
  services: Services,
  call: Call,
  { journal: request }: Report,
): Promise<Finding[]> {
  if (!request || !findingsOnNotKept(request).length) return [];
  const targets = await targetsFor(services, call, request);
  const foreseen = services.sidecar.journal.foresee(planFor(services, call, request, targets), services.settings);
  const asRead = (version: Version): Version =>
    version.notKept?.reason === 'not-yet' ? { ...version, notKept: undefined } : version;
  return findingsOnNotKept(request, targets, new Map([...foreseen].map(([path, each]) => [path, asRead(each)])));
}
