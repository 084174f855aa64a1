import { resolve } from 'node:path';
import { done, Refusal, type Outcome } from '../../../proto/outcome.js';
import { preview } from '../../common/redact.js';
import { count, firstWord, withUserHome } from '../../common/text.js';
import type { Call } from '../../engine/call.js';
import type { Caller } from '../../engine/caller.js';
import type { Lesson } from '../../guards/lesson.js';
import { splitWords } from '../../programs/options.js';
import { bareDraft, type Draft, type StoredScar } from '../../state/scars/scar.js';
import { draftIn } from '../../state/scars/stored.js';
import { shellCall } from '../calls.js';
import { jobsAgainstScars } from '../jobs.js';
import { keepRule, requireStored, type Rule } from '../keep.js';
import { lessonOf, MAX_REASON } from '../learn.js';
import { lookAtDisk, whereTyped } from '../projects.js';
import type { Services } from '../services.js';
import { unusableInWords } from '../unusable-rule.js';
import { draftInWords, keptByWord, withReceipt } from '../wording.js';

// The person's word: `deny`, `deny last` and `protect`.

const WORD = /“[^”]*”|(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s'"\\])+|\S/gs;

interface Wish {
  command: string;
  onlyHere: boolean;
  reason?: string;
}

/** Takes scar's own options out from before the command, or after it. A phone turns `--` into a dash. */
function wishIn(text: string, { scarCommand }: Caller): Wish {
  const wish: Wish = { command: '', onlyHere: false };
  const words = [...text.matchAll(WORD)];
  let from = 0;
  for (const [at, { 0: word, index }] of words.entries()) {
    const [, name, attached] = /^(?:--|—)(here|why)(?:=(.*))?$/s.exec(word) ?? [];
    if (!name || index < from) continue;
    const value = name === 'why' && attached === undefined ? words[at + 1] : undefined;
    wish.command += text.slice(from, index);
    from = value ? value.index + value[0].length : index + word.length;
    if (name === 'here') wish.onlyHere = true;
    else wish.reason = preview(splitWords((attached ?? value?.[0] ?? '').replace(/^“|”$/g, '"')).join(' '), MAX_REASON);
  }
  wish.command = (wish.command + text.slice(from)).trim();
  if (wish.command && wish.reason !== '') return wish;
  throw new Refusal(
    'bad_argument',
    'Something is missing.',
    `Use: ${scarCommand} deny [--here] [--why "your reason"] <command>`,
  );
}

function requireDeepReach({ settings }: Services, { scarCommand }: Caller, what: string): void {
  if (settings.reach === 'deep') return;
  throw new Refusal(
    'bad_argument',
    `${what} does nothing at classic reach.`,
    `To change that: ${scarCommand} set reach deep`,
  );
}

export async function deny(services: Services, caller: Caller, text: string, masked: string): Promise<Outcome> {
  const wish = wishIn(text, caller);
  const shown = masked === text ? wish : wishIn(masked, caller);
  const [word, choice] = firstWord(wish.command);
  if (wish.onlyHere) requireDeepReach(services, caller, '--here');
  if (word === 'last' && /^(\d{1,2}|all)?$/.test(choice)) return denyLast(services, caller, choice, shown);
  const project = wish.onlyHere ? (await whereTyped(services, caller)).project : undefined;
  return denyInWords(services, shellCall(services.home, caller, wish.command, shown.command), {
    action: 'block',
    where: project ? { projects: [project] } : 'everywhere',
    source: { kind: 'typed' },
    reason: shown.reason,
  });
}

export async function denyInWords(services: Services, call: Call, rule: Omit<Rule, 'preview'>): Promise<Outcome> {
  services.home.ledger.readable();
  const lesson = await lessonOf(services, call, true);
  requireUsable(lesson, call.caller);
  const { drafts, projects, preview: shown, limit } = lesson;
  const remark = limit && `The rest was not kept, because the command ${limit}.`;
  return keepByWord(services, call.caller, drafts, { ...rule, project: projects[0], preview: shown }, remark);
}

function requireUsable({ unusable }: Lesson, { scarCommand }: Caller): void {
  if (!unusable) return;
  const { error, next } = unusableInWords(unusable, (verb, what) => `${scarCommand} ${verb} ${what}`);
  throw new Refusal('shape_invalid', error, next);
}

async function keepByWord(
  services: Services,
  caller: Caller,
  drafts: Draft[],
  rule: Rule,
  remark?: string,
): Promise<Outcome> {
  const { settings } = services;
  const added = keepRule(services, caller, drafts, rule);
  requireStored(services, added);
  const isNew = (scar: StoredScar): boolean => added.kept.includes(scar) || added.widened.includes(scar);
  const all = [...added.existing, ...added.kept];
  const lines = [
    ...all.map((scar) => keptByWord(settings, scar, isNew(scar), rule.preview)),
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
async function denyLast(
  services: Services,
  caller: Caller,
  choice: string,
  { onlyHere, reason }: Wish,
): Promise<Outcome> {
  const { home, settings } = services;
  const { scarCommand } = caller;
  requireDeepReach(services, caller, 'deny last');
  home.ledger.readable();
  const { isHere } = await whereTyped(services, caller);
  const last = home.journal.entries().findLast(({ drafts, project }) => drafts && project && isHere(project));
  const byName = `\nTo name the command: ${scarCommand} deny <command>`;
  if (!last?.drafts || !last.project)
    throw new Refusal('not_found', 'Nothing has been refused or destroyed in this project.', byName);
  if (!last.drafts.length)
    throw new Refusal('shape_invalid', `Your last No, to ${last.preview}, makes no rule.`, byName);

  const all = last.drafts.map(draftIn);
  const drafts = choice === 'all' || (!choice && all.length === 1) ? all : [all[Number(choice) - 1] ?? []].flat();
  if (!drafts.length) {
    const choices = all.map(
      (draft, at) => `Never ${draftInWords(settings, draft)}: ${scarCommand} deny last ${at + 1}`,
    );
    const next = ['', ...choices, `All of them: ${scarCommand} deny last all`].join('\n');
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
  const rule: Rule = {
    action: 'block',
    source: { kind: 'typed' },
    project: last.project,
    where: onlyHere ? { projects: [last.project] } : 'everywhere',
    reason: reason ?? last.comment,
    preview: shown,
  };
  return keepByWord(services, caller, drafts, rule);
}

export async function protect(services: Services, caller: Caller, text: string): Promise<Outcome> {
  requireDeepReach(services, caller, 'protect');
  services.home.ledger.readable();
  const { command: typed, reason } = wishIn(text, caller);
  const name = /^(["']).*\1$/s.test(typed) ? splitWords(typed).join(' ') : typed;
  const { path, kind } = await lookAtDisk(
    services,
    caller,
    'inspectPath',
    resolve(caller.cwd, withUserHome(name, caller.userHome)),
  );
  if (kind === 'missing' || kind === 'unchecked' || path === '/' || caller.remote) {
    throw new Refusal(
      'not_found',
      `There is no file or folder ${preview(path)} on this computer.`,
      'Give one path, with no wildcard.',
      { field: 'path' },
    );
  }
  const { project } = await whereTyped(services, caller);
  return keepByWord(services, caller, [bareDraft({ kind: 'path', stops: 'changing', path })], {
    action: 'block',
    where: 'everywhere',
    source: { kind: 'typed' },
    project,
    reason,
    preview: preview(`protect ${path}`),
  });
}
