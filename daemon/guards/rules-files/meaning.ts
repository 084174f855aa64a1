import { isAbsolute, join } from 'node:path/posix';
import { RULE_KINDS, type NewRule, type Rule } from '../../../proto/rules.js';
import { distinctBy } from '../../common/lists.js';
import { preview } from '../../common/redact.js';
import { withUserHome } from '../../common/text.js';
import { UNKNOWN } from '../../common/unknown.js';
import { isWithin } from '../../disk/paths.js';
import type { Call } from '../../engine/call.js';
import { actionOf } from '../../engine/rules-file/compare.js';
import type { MistakeCause, Fault } from '../../engine/rules-file/read.js';
import { deletesFiles } from '../../engine/shapes/match.js';
import { ruleOf } from '../../engine/shapes/typed-rules.js';
import { projectAt } from '../../programs/git/project.js';
import { splitWords } from '../../programs/options.js';
import {
  bareDraft,
  isPattern,
  keyOfPlace,
  MAX_REASON,
  pathDrafts,
  pathPlace,
  scarOfRule,
  SHELL_TOOL,
  useStoppedBy,
  type ScarDraft,
  type Place,
  type Scar,
  type Terms,
} from '../../state/scars/scar.js';
import { faultInPatterns } from '../file-matches.js';
import { guardInputFor, type GuardInput } from '../input.js';
import { study } from '../lesson.js';
import type { RulesPlace } from './find.js';

// From a rule in a file to its scars. It means what the same words mean when they are typed at the project's top.

/** A file does not say when a rule was made. */
const LONG_AGO = '1970-01-01T00:00:00+00:00';
export const OUTSIDE: Fault = { fault: 'path-out-of-project' };

/** A rule that could never fire has no scars, and a fault. */
export interface Meaning {
  scars: Scar[];
  fault?: MistakeCause;
}

export function meaningOf(rule: Rule, place: RulesPlace, input: GuardInput): Meaning {
  const drafts =
    RULE_KINDS[rule.kind].about === 'path' ? draftsOfPath(rule, place, input) : draftsOfCommand(rule, place, input);
  if (!Array.isArray(drafts)) return { scars: [], fault: drafts };
  const terms: Terms = {
    action: actionOf(rule),
    where: place.top === undefined ? 'everywhere' : { projects: [projectAt(input.locate(place.top))] },
    source: { kind: 'file', file: place.path, line: rule.line },
    recordedAt: LONG_AGO,
    preview: preview(rule.text),
    reason: rule.why && preview(rule.why, MAX_REASON),
    branch: rule.branch,
    unless: rule.unless,
    sparing: input.settings.spare,
  };
  return { scars: drafts.map((draft) => scarOfRule(draft, terms)) };
}

/** In a project's file `/x` starts at its top, as in gitignore. In the person's own it is absolute. */
function draftsOfPath(
  { kind, text, except = [] }: Rule,
  { top }: RulesPlace,
  { call, disk }: GuardInput,
): ScarDraft[] | Fault {
  const path = withUserHome(text, call.userHome);
  const stops = useStoppedBy(kind);
  const isFromRoot = path !== text || (top === undefined && isAbsolute(path));
  if (text.split('/').includes('..') || (isFromRoot && top !== undefined)) return OUTSIDE;
  // A name such as `app/[id]` means itself, if it is there.
  const whole = isFromRoot ? disk.real(path, false) : join(top ?? '', path).replace(/(?<=.)\/$/, '');
  if (isPattern(text) && !(isAbsolute(whole) && disk.exists(whole))) {
    if (faultInPatterns([text, ...except])) return { fault: 'pattern-past-limit' };
    const words = [text, ...except].map((word) => word.replace(/^(!?)\.\//, '$1/'));
    return isFromRoot
      ? pathDrafts(
          words.map((word) => fromRoot(word, call)),
          '/',
          stops,
        )
      : pathDrafts(words, top, stops);
  }
  if (path === '/' && top === undefined) return { fault: 'whole-disk' };
  if (top !== undefined && !isWithin(disk.real(whole), top)) return OUTSIDE;
  return [bareDraft({ kind: 'path', stops, path: whole })];
}

function fromRoot(pattern: string, { userHome }: Call): string {
  return pattern.startsWith('!') ? `!${withUserHome(pattern.slice(1), userHome)}` : withUserHome(pattern, userHome);
}

/** The person's own rules have no folder, so only their absolute targets are places. */
function asTyped(text: string, { top = UNKNOWN }: RulesPlace, input: GuardInput): GuardInput {
  const call: Call = {
    ...input.call,
    tool: SHELL_TOOL,
    actions: [{ kind: 'shell', text }],
    cwd: top,
    workspace: top,
    cwdIsGuess: false,
    remote: false,
    masked: undefined,
    fields: {},
  };
  return guardInputFor(call, input, input.hosts);
}

function draftsOfCommand(
  { text, narrow, unless }: NewRule,
  place: RulesPlace,
  input: GuardInput,
): ScarDraft[] | MistakeCause {
  if (unless && splitWords(unless).every((word) => splitWords(text).includes(word))) return { fault: 'always-unless' };
  const typed = asTyped(text, place, input);
  const { shapes } = typed.analysis;
  const lesson = study(typed, { typed: true });
  const worded = narrow ? shapes.flatMap(({ invocation }) => ruleOf(invocation, typed.disk) ?? []) : [];
  if (worded.length) return worded.map((match) => bareDraft(match));
  return lesson.unusable ?? lesson.drafts.map((draft) => withOwnPlaces(draft, place));
}

/** A deleted path is a place whether it is there yet or not. A project's rule guards only the paths inside it. */
function withOwnPlaces(draft: ScarDraft, { top }: RulesPlace): ScarDraft {
  const named = deletesFiles(draft.match) ? draft.targets.map(pathPlace) : [];
  const places = distinctBy([...draft.places, ...named], keyOfPlace);
  const isInside = ({ kind, name }: Place): boolean => top === undefined || (kind === 'path' && isWithin(name, top));
  return { ...draft, places: places.filter(isInside) };
}

/** A rule that stops what an entry of a host's deny list does, or why there is none. */
export function asMeantByHost(rule: NewRule, place: RulesPlace, input: GuardInput): NewRule | Fault {
  if (RULE_KINDS[rule.kind].about === 'path') return rule;
  const typed = asTyped(rule.text, place, input);
  const { drafts, unusable } = study(typed, { typed: true });
  if (drafts.length > 1) return { fault: 'several-commands' };
  // Taken as a shape, an entry such as `rm -rf /` would stop every rm -rf.
  const namesTargets =
    unusable?.reason === 'bare rm' || drafts.some(({ places, targets }) => places.length + targets.length > 0);
  return namesTargets ? { ...rule, narrow: true } : rule;
}
