import { preview } from '../../common/redact.js';
import { runsSomething, callText, type Call } from '../../engine/call.js';
import { EXCERPT } from '../../state/memory/entries.js';
import type { Stop } from '../finding.js';
import type { GuardInput } from '../input.js';
import type { Assessment } from './shield.js';

/** The shield's answer. A card needs the owner's own chat, with somebody there to answer it. */
export function memoryFindings({ call, settings }: GuardInput, assessments: Assessment[]): Stop[] {
  const { mode } = settings.memory_shield;
  const violations = assessments.filter(({ denied }) => denied.length);
  const [first, ...others] = violations;
  if (!first || mode === 'observe') return [];
  const why: Stop['why'] = { reason: 'memory', violations: [first, ...others] };
  if (mode === 'block' || call.caller.unattended || violations.some(({ context }) => context !== 'direct'))
    return [{ guard: 'memory', strength: 'block', why }];
  const ruleKey = `memory-shield:${first.target}:${first.denied.join('-')}`;
  return [{ guard: 'memory', strength: 'ask', why, ruleKey }];
}

/** The call as the shield's log and card quote it. */
export function excerptOf({ tool, actions, masked }: Call): string {
  const text = masked ?? callText(actions);
  if (actions.some(({ kind }) => kind === 'memory')) return preview(text, EXCERPT);
  return preview(actions.some(runsSomething) ? `${tool}: ${text}` : `${tool} ${text}`, EXCERPT);
}
