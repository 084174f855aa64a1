import { done, Refusal, type Outcome } from '../../../proto/outcome.js';
import { preview, redactHidden } from '../../common/redact.js';
import { count, firstWord, quoteIfNeeded } from '../../common/text.js';
import type { Call } from '../../engine/call.js';
import type { Caller } from '../../engine/caller.js';
import { ruleWordsOf } from '../../engine/shapes/match.js';
import type { Lesson } from '../../guards/lesson.js';
import type { ScarDraft, StoredScar } from '../../state/scars/scar.js';
import { draftIn } from '../../state/scars/stored.js';
import { shellCall } from '../calls.js';
import { jobsAgainstScars } from '../jobs.js';
import { keepRule, requireStored, type TypedTerms } from '../keep.js';
import { lessonOf } from '../learn.js';
import { LIMITS } from '../messages/reasons.js';
import { whereTyped } from '../projects.js';
import { share } from '../rules-files/add.js';
import type { Services } from '../services.js';
import { unusableInWords } from '../unusable-rule.js';
import { draftInWords, withReceipt } from '../wording.js';
import { repliesAt } from './reach.js';
import { requireDeepReach, typedRuleIn, type TypedRule } from './rule-options.js';

// The person's rules about commands: `deny` and `ask`, each with a command or `last`.

type Verb = 'deny' | 'ask';

export const deny = ruleCommand('deny');
export const ask = ruleCommand('ask');

function ruleCommand(verb: Verb) {
  return async (services: Services, caller: Caller, text: string, masked: string): Promise<Outcome> => {
    const typedRule = typedRuleIn(verb, text, caller);
    const shown = masked === text ? typedRule : typedRuleIn(verb, masked, caller);
    const { subject, onlyHere, isShared, branch, unless } = typedRule;
    const deepOnly = {
      ask: verb === 'ask',
      '--here': onlyHere,
      '--shared': isShared,
      '--branch': branch,
      '--unless': unless,
    };
    for (const [name, isGiven] of Object.entries(deepOnly)) if (isGiven) requireDeepReach(services, caller, name);
    const [word, choice] = firstWord(subject);
    const meansLast = word === 'last' && /^(\d{1,2}|all)?$/.test(choice);
    if (isShared && (meansLast || shown.subject !== subject)) {
      const next = `Use: ${caller.scarCommand} ${verb} --shared <command>`;
      throw new Refusal('bad_argument', 'A shared rule needs its command in words, with no secret.', next);
    }
    if (isShared) return share(services, caller, [{ kind: verb, text: subject, why: shown.reason, branch, unless }]);
    if (meansLast) return ruleFromLast(services, caller, verb, choice, shown);
    const where = onlyHere ? { projects: [(await whereTyped(services, caller)).project] } : 'everywhere';
    const call = shellCall(services.home, caller, subject, shown.subject);
    return denyInWords(services, call, { ...termsOf(verb, typedRule), reason: shown.reason, where });
  };
}

function termsOf(
  verb: Verb,
  { branch, unless }: TypedRule,
): Pick<TypedTerms, 'action' | 'source' | 'branch' | 'unless'> {
  return { action: verb === 'ask' ? 'ask' : 'block', source: { kind: 'typed' }, branch, unless };
}

export async function denyInWords(services: Services, call: Call, rule: Omit<TypedTerms, 'preview'>): Promise<Outcome> {
  services.home.ledger.readable();
  const lesson = await lessonOf(services, call, true);
  requireUsable(lesson, call.caller);
  requireNoHiddenValue(lesson);
  const { drafts, projects, preview: shown, limit } = lesson;
  const remark = limit
    ? `The rest was not kept, because the command ${LIMITS[limit]}.`
    : remarkOnReading(lesson, call.caller);
  return keepByWord(services, call.caller, drafts, { ...rule, project: projects[0], preview: shown }, remark);
}

/** A rule against `cat .env` still allows `head .env`, so the reply points to `hide`. */
function remarkOnReading({ shownFile }: Lesson, { scarCommand }: Caller): string | undefined {
  const file = shownFile && quoteIfNeeded(preview(shownFile));
  return file && `Other programs can still show ${file}. To keep it from the model: ${scarCommand} hide ${file}`;
}

function requireUsable({ unusable }: Lesson, { scarCommand }: Caller): void {
  if (!unusable) return;
  const { error, next } = unusableInWords(unusable, (verb, what) => `${scarCommand} ${verb} ${what}`);
  throw new Refusal('shape_invalid', error, next);
}

/**
 * Refuses a rule that holds a hidden value. Keeping the value would store it, and dropping it would stop more than was
 * meant.
 */
function requireNoHiddenValue({ drafts }: Lesson): void {
  const words = drafts.flatMap(({ match }) => (match.kind === 'words' ? ruleWordsOf(match) : []));
  if (words.every((word) => redactHidden(word) === word)) return;
  const error = 'That command holds a value of a hidden file, which scar does not store, so no rule was kept.';
  throw new Refusal('bad_argument', error, 'Type it again in quotes, with * for a part of that value.');
}

export async function keepByWord(
  services: Services,
  caller: Caller,
  drafts: ScarDraft[],
  rule: TypedTerms,
  remark?: string,
): Promise<Outcome> {
  const { settings } = services;
  const added = keepRule(services, caller, drafts, rule);
  requireStored(services, added);
  const isNew = (scar: StoredScar): boolean => added.kept.includes(scar) || added.widened.includes(scar);
  const all = [...added.existing, ...added.kept];
  const lines = [
    ...all.map((scar) => repliesAt(settings).kept(settings, caller, { scar, isNew: isNew(scar), typed: rule.preview })),
    ...added.widened.map(({ id }) => `Scar #${id} was there already, and now stops more than it did.`),
    ...(caller.outsider
      ? []
      : await jobsAgainstScars(
          services,
          caller,
          all.map(({ id }) => id),
        )),
  ];
  const scars = all.map(withReceipt);
  return done(all.some(isNew) ? 'kept' : 'exists', [...lines, remark ?? []].flat().join('\n'), {
    scar: scars[0],
    scars,
  });
}

/** Makes the latest No in this project last, or the latest destructive call that ran there, whichever came later. */
async function ruleFromLast(
  services: Services,
  caller: Caller,
  verb: Verb,
  choice: string,
  typedRule: TypedRule,
): Promise<Outcome> {
  const { home, settings } = services;
  const { scarCommand } = caller;
  requireDeepReach(services, caller, `${verb} last`);
  home.ledger.readable();
  const { isHere } = await whereTyped(services, caller);
  const last = home.history.entries().findLast(({ drafts, project }) => drafts && project && isHere(project));
  const byName = `\nTo name the command: ${scarCommand} ${verb} <command>`;
  if (!last?.drafts || !last.project)
    throw new Refusal('not_found', 'Nothing has been refused or destroyed in this project.', byName);
  if (!last.drafts.length)
    throw new Refusal('shape_invalid', `Your last No, to ${last.preview}, makes no rule.`, byName);

  const all = last.drafts.map(draftIn);
  const drafts = choice === 'all' || (!choice && all.length === 1) ? all : [all[Number(choice) - 1] ?? []].flat();
  if (!drafts.length) {
    const choices = all.map(
      (draft, at) =>
        `${verb === 'ask' ? 'Ask before' : 'Never'} ${draftInWords(settings, draft)}: ${scarCommand} ${verb} last ${at + 1}`,
    );
    const next = ['', ...choices, `All of them: ${scarCommand} ${verb} last all`].join('\n');
    throw new Refusal(
      'bad_argument',
      `That call did ${count(last.drafts.length, 'thing')}, so nothing is kept until you choose.`,
      next,
    );
  }
  const shown =
    last.event === 'ran' || last.drafts.length > 1
      ? drafts.map((draft) => draftInWords(settings, draft)).join('; ')
      : last.preview;
  const rule: TypedTerms = {
    ...termsOf(verb, typedRule),
    project: last.project,
    where: typedRule.onlyHere ? { projects: [last.project] } : 'everywhere',
    reason: typedRule.reason ?? last.comment,
    preview: shown,
  };
  return keepByWord(services, caller, drafts, rule);
}
