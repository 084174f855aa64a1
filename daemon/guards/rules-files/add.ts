import { dirname, isAbsolute, join, relative } from 'node:path/posix';
import { RULE_KINDS, type NewRule } from '../../../proto/rules.js';
import { redact } from '../../common/redact.js';
import { withUserHome } from '../../common/text.js';
import { isWithin } from '../../disk/paths.js';
import { covers } from '../../engine/rules-file/compare.js';
import type { MistakeCause, Fault, Mistake } from '../../engine/rules-file/read.js';
import { withRules } from '../../engine/rules-file/write.js';
import { isPattern } from '../../state/scars/scar.js';
import type { GuardInput } from '../input.js';
import { OWN_RULES, rulesPlaceAt, topFor, type RulesPlace } from './find.js';
import { contentAt, understand } from './load.js';
import { asMeantByHost, meaningOf, OUTSIDE } from './meaning.js';

// What a rules file would be with some more rules. The caller writes it.

export interface Addition {
  /** A folder of the project. Without one, it is the person's own file. */
  folder?: string;
  rules: NewRule[];
  /** The rules come from a host's deny list, where a command is stopped only with the targets that it names. */
  fromHost?: boolean;
}

export type RuleOutcome = { rule: NewRule } & (
  { is: 'added' | 'there already' | 'repeated' } | { is: 'unusable'; why: MistakeCause }
);

export type AdditionPlan =
  | { is: 'no project' }
  /** The file has a mistake, or would have one with these rules. */
  | { is: 'mistaken' | 'too much'; path: string; mistake: Mistake }
  | { is: 'ready'; path: string; text: string; mode?: number; fates: RuleOutcome[] };

export function planAddition({ folder, rules, fromHost }: Addition, input: GuardInput): AdditionPlan {
  const { disk } = input;
  const top = folder === undefined ? undefined : topFor(folder, input);
  if (folder !== undefined && top === undefined) return { is: 'no project' };
  const place = top === undefined ? OWN_RULES : rulesPlaceAt(top);
  const { path } = place;
  // A link that came with a clone must not lead scar's write elsewhere.
  if (top !== undefined && !isWithin(disk.real(path), top))
    return { is: 'mistaken', path, mistake: { cause: { fault: 'link-out-of-project' } } };
  const content = contentAt(path, disk);
  const before = understand(content, place, input);
  if ('fault' in content) return { is: 'mistaken', path, mistake: { cause: content } };
  if (before.mistakes[0]) return { is: 'mistaken', path, mistake: before.mistakes[0] };

  const below = top === undefined || folder === undefined ? '' : relative(top, disk.real(folder));
  const added: NewRule[] = [];
  const fates = rules.map((given): RuleOutcome => {
    const placed = fromHost ? inFolder(given, below) : given;
    const near = fromHost || !isPattern(given.text) || disk.exists(given.text) ? fromTop(placed, place, input) : given;
    const rule = fromHost && !('fault' in near) ? asMeantByHost(near, place, input) : near;
    if ('fault' in rule) return { rule: given, is: 'unusable', why: rule };
    if (added.some((earlier) => covers(earlier, rule))) return { rule, is: 'repeated' };
    const fate = fateOf(rule, before.rules, place, input);
    if (fate.is === 'added') added.push(rule);
    return fate;
  });
  const text = added.length ? withRules(content.text, added) : content.text;
  const [mistake] = understand({ text }, place, input).mistakes;
  if (mistake) return { is: 'too much', path, mistake };
  return { is: 'ready', path, text, mode: disk.stat(disk.real(path))?.mode, fates };
}

/** The paths in the list of one package in a repository start at that package's folder. */
function inFolder(rule: NewRule, folder: string): NewRule {
  const { kind, text } = rule;
  if (!folder || RULE_KINDS[kind].about !== 'path' || text.startsWith('~')) return rule;
  if (isAbsolute(text) && !isPatternAtTop(text)) return rule;
  const isAtAnyDepth = isPattern(text) && !text.slice(0, -1).includes('/');
  return { ...rule, text: join(folder, isAtAnyDepth ? '**' : '', text) };
}

/** One name with a wildcard, as in `/*.lock`, starts at the top and not at the root. */
const isPatternAtTop = (path: string): boolean => dirname(path) === '/' && isPattern(path);

/** A path from the root or the home, as the project's file has to spell it. */
function fromTop(rule: NewRule, { top }: RulesPlace, { call, disk }: GuardInput): NewRule | Fault {
  const path = withUserHome(rule.text, call.userHome);
  if (top === undefined || RULE_KINDS[rule.kind].about !== 'path' || !isAbsolute(path)) return rule;
  if (isPatternAtTop(path)) return rule;
  const real = disk.real(path, false);
  return isWithin(real, top) ? { ...rule, text: relative(top, real) || '.' } : OUTSIDE;
}

function fateOf(rule: NewRule, present: NewRule[], place: RulesPlace, input: GuardInput): RuleOutcome {
  if (present.some((old) => covers(old, rule) && (!rule.why || old.why === rule.why)))
    return { rule, is: 'there already' };
  const holdsSecret = [rule.text, rule.unless ?? ''].some((text) => redact(text) !== text);
  const why: MistakeCause | undefined = holdsSecret
    ? { fault: 'secret' }
    : meaningOf({ ...rule, line: 0 }, place, input).fault;
  return why ? { rule, is: 'unusable', why } : { rule, is: 'added' };
}
