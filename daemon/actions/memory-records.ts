import { causeOf } from '../common/files.js';
import type { Request } from '../engine/request.js';
import type { Stop } from '../guards/finding.js';
import type { Assessment } from '../guards/memory/shield.js';
import { LABELS } from '../state/memory/entries.js';
import type { MemoryFile } from '../state/memory/memory-file.js';
import type { Retention } from '../state/memory/snapshots.js';
import type { Asking } from './asking.js';
import { noteInAudit } from './history.js';
import type { Ruling } from './ruling.js';

// The memory shield's snapshots and log, as calls go by.

export function retentionOf({ settings, utcOffset }: Asking): Retention {
  return { limit: settings.memory_shield.snapshots, utcOffset };
}

export function noticeMemoryChanges(asking: Asking): void {
  if (!asking.settings.memory_shield.enabled) return;
  for (const file of Object.values(asking.home.memory.files)) {
    asking.sidecar.quietly('take a snapshot', () => file.noticeChange(retentionOf(asking)));
  }
}

const edits = ({ operations }: Assessment): boolean => operations.some(({ effect }) => effect !== 'add');

function fileOf({ sidecar, settings }: Asking, { home, target }: Assessment): MemoryFile {
  return sidecar.home(home, settings).memory.files[target];
}

/** An edit that could not be undone does not go ahead. */
export function snapshotBeforeEdit(asking: Asking, { memory }: Ruling): Stop | undefined {
  for (const assessment of memory?.assessments.filter(edits) ?? []) {
    try {
      fileOf(asking, assessment).snapshot(retentionOf(asking));
    } catch (error) {
      const reason = `no snapshot of the ${LABELS[assessment.target]} could be written (${causeOf(error)}), so this edit could not be undone.`;
      const message = `memory-shield: ${reason} The call did not run. Stop and tell the person.`;
      return { guard: 'memory', strength: 'block', reason, message };
    }
  }
  return undefined;
}

const VIOLATION_OUTCOMES = { block: 'blocked', ask: 'sent for approval', allow: 'observed' };

export function recordMemoryCall(
  asking: Asking,
  { tool }: Request,
  { memory }: Ruling,
  verdict: keyof typeof VIOLATION_OUTCOMES,
): void {
  if (!memory) return;
  for (const assessment of memory.assessments) {
    const { target, denied, context } = assessment;
    const goesAhead = verdict !== 'block';
    if (goesAhead && !edits(assessment)) fileOf(asking, assessment).expectsAddition = true;
    const event = { target, denied, tool, excerpt: memory.excerpt };
    if (denied.length) noteInAudit(asking, { ...event, outcome: VIOLATION_OUTCOMES[verdict] }, context);
    else if (goesAhead && edits(assessment)) noteInAudit(asking, { ...event, outcome: 'allowed' }, context);
  }
}
