import { causeOf } from '../common/files.js';
import type { Call } from '../engine/call.js';
import type { Caller } from '../engine/caller.js';
import type { Stop } from '../guards/finding.js';
import type { Assessment } from '../guards/memory/shield.js';
import type { Report } from '../guards/report.js';
import type { MemoryFile } from '../state/memory/memory-file.js';
import type { Retention } from '../state/memory/snapshots.js';
import { noteInAudit } from './history.js';
import type { Services } from './services.js';

// The memory shield's snapshots and log, as calls go by.

export function retentionOf({ settings }: Services, { utcOffset }: Caller): Retention {
  return { limit: settings.memory_shield.snapshots, utcOffset };
}

export function noticeMemoryChanges(services: Services, caller: Caller): void {
  if (!services.settings.memory_shield.enabled) return;
  for (const file of Object.values(services.home.memory.files)) {
    services.sidecar.quietly('take a snapshot', () => file.noticeChange(retentionOf(services, caller)));
  }
}

const edits = ({ operations }: Assessment): boolean => operations.some(({ effect }) => effect !== 'add');

function fileOf({ sidecar, settings }: Services, { home, target }: Assessment): MemoryFile {
  return sidecar.home(home, settings).memory.files[target];
}

/** An edit that could not be undone does not go ahead. */
export function snapshotBeforeEdit(services: Services, caller: Caller, { memory }: Report): Stop[] {
  for (const assessment of memory?.assessments.filter(edits) ?? []) {
    try {
      fileOf(services, assessment).snapshot(retentionOf(services, caller));
    } catch (error) {
      const why = { reason: 'no-snapshot', target: assessment.target, cause: causeOf(error) } as const;
      return [{ guard: 'memory', strength: 'block', why }];
    }
  }
  return [];
}

const VIOLATION_OUTCOMES = { block: 'blocked', ask: 'sent for approval', allow: 'observed' };

export function recordMemoryCall(
  services: Services,
  { tool, caller }: Call,
  { memory }: Report,
  verdict: keyof typeof VIOLATION_OUTCOMES,
): void {
  if (!memory) return;
  for (const assessment of memory.assessments) {
    const { target, denied, context } = assessment;
    const goesAhead = verdict !== 'block';
    if (goesAhead && !edits(assessment)) fileOf(services, assessment).expectsAddition = true;
    const event = { target, denied, tool, excerpt: memory.excerpt };
    if (denied.length) noteInAudit(services, caller, { ...event, outcome: VIOLATION_OUTCOMES[verdict] }, context);
    else if (goesAhead && edits(assessment)) noteInAudit(services, caller, { ...event, outcome: 'allowed' }, context);
  }
}

/** Hermes stores the key of a shield's card with an "always", so its form is fixed, and it outlasts a restart. */
export function noteShieldAnswer(
  services: Services,
  caller: Caller,
  cardKey: string | undefined,
  outcome: string,
): void {
  const [plugin, target, denied] = cardKey?.split(':') ?? [];
  if (plugin !== 'memory-shield' || !target || !denied || !services.settings.memory_shield.enabled) return;
  noteInAudit(services, caller, { outcome, target, denied: denied.split('-'), tool: '', excerpt: 'on the card' });
}
