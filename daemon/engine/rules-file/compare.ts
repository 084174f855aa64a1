import { RULE_KINDS, type NewRule } from '../../../proto/rules.js';
import { quoteIfNeeded } from '../../common/text.js';

// Rules are compared as they are written. Another wording of the same command counts as another rule.

export function actionOf({ kind, soft }: NewRule): 'ask' | 'block' {
  return soft ? 'ask' : RULE_KINDS[kind].action;
}

/** `deny` and `ask` differ only in strength. */
function subjectOf({ kind, text }: NewRule): string {
  return `${RULE_KINDS[kind].about === 'command' ? 'command' : kind} ${text}`;
}

/** Whether a rule stops all that another does, and as firmly. A reason stops nothing, so it may differ. */
export function covers(rule: NewRule, other: NewRule): boolean {
  const isNoNarrower = (key: 'branch' | 'unless' | 'narrow'): boolean => !rule[key] || rule[key] === other[key];
  return (
    subjectOf(rule) === subjectOf(other) &&
    (actionOf(rule) === 'block' || actionOf(other) === 'ask') &&
    (rule.except ?? []).every((pattern) => other.except?.includes(pattern)) &&
    (['branch', 'unless', 'narrow'] as const).every(isNoNarrower)
  );
}

/** The rules that `by` leaves out or loosens. */
export function notCovered<R extends NewRule>(rules: R[], by: NewRule[]): R[] {
  return rules.filter((old) => !by.some((rule) => rule.text === old.text && covers(rule, old)));
}

/** `deny: git commit (on main)` */
export function ruleInWords({ kind, text, branch, unless, except, narrow, soft }: NewRule): string {
  const conditions = [
    branch && `on ${branch}`,
    unless && `unless ${quoteIfNeeded(unless)}`,
    except && `but not ${except.map((pattern) => pattern.slice(1)).join(' or ')}`,
    narrow && 'only with these targets',
    soft && 'only asks',
  ].filter(Boolean);
  return `${kind}: ${text}${conditions.length ? ` (${conditions.join(', ')})` : ''}`;
}
