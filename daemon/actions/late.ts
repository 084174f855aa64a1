import { digestOf } from '../common/digest.js';
import { isWithin } from '../disk/paths.js';
import { callText, type Call } from '../engine/call.js';
import { asksFirst } from '../guards/ask-first.js';
import type { Finding } from '../guards/finding.js';
import type { Policy } from '../guards/input.js';
import { scarsApplyTo, uncheckedFinding, uncheckedText } from '../guards/limit.js';
import type { Report } from '../guards/report.js';

// What stands in for the guards' report when they have not answered in time.

const LATE = { reason: 'late' } as const;
const NAMES_MEMORY = /\b(memories|user\.md|memory\.md|hermes|hermes_home|scar)\b/i;

function mayTouchMemory({ actions }: Call): boolean {
  return actions.some(({ kind }) => kind === 'memory') || NAMES_MEMORY.test(callText(actions));
}

function findingsOn(call: Call, { settings, active, rulesFiles = {} }: Policy): Finding[] {
  const { reach, memory_shield: shield } = settings;
  const hasScars = scarsApplyTo(call, active, reach);
  if (reach === 'classic') return hasScars || shield.enabled ? [{ guard: 'limit', strength: 'block', why: LATE }] : [];
  const hasRules = Object.values(rulesFiles).some(
    ({ top = '/', rules }) => rules.length && isWithin(call.workspace, top),
  );
  const isGuarded = hasScars || hasRules || active.scars.length > 0 || (shield.enabled && mayTouchMemory(call));
  return isGuarded || asksFirst(settings) ? [uncheckedFinding(call, LATE, isGuarded ? 'block' : 'ask')] : [];
}

export function lateReport(call: Call, policy: Policy): Report {
  const text = uncheckedText(call);
  return {
    findings: findingsOn(call, policy),
    digest: digestOf(JSON.stringify([call.tool, call.actions, call.cwd, call.fields])),
    preview: text,
    // Looking for the top of the repository could hang, as the call did.
    project: call.workspace,
    denials: [],
    notesIfRun: {},
    unchecked: { why: LATE, text },
  };
}
