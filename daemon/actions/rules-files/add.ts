import { done, Refusal, type Outcome } from '../../../proto/outcome.js';
import type { NewRule, RuleKind } from '../../../proto/rules.js';
import { writeDurably } from '../../common/files.js';
import { preview } from '../../common/redact.js';
import { count } from '../../common/text.js';
import type { Caller } from '../../engine/caller.js';
import type { DenyList } from '../../engine/rules-file/deny-list.js';
import type { FileMatch } from '../../engine/shapes/match.js';
import type { Addition, AdditionPlan } from '../../guards/rules-files/add.js';
import { requireDeepReach } from '../commands/rule-options.js';
import { noteInHistory } from '../history.js';
import { lookAtDisk, whereTyped } from '../projects.js';
import type { Services } from '../services.js';
import { unusableInWords } from '../unusable-rule.js';
import { callIn, rulesFilesAt } from './known.js';
import { causeOfMistake, FAULTS, fileInWords, mistakeInWords, shownRule } from './wording.js';

// `--shared`, and the import of a host's deny list.

type ReadyPlan = Extract<AdditionPlan, { is: 'ready' }>;

const USUAL_MODE = 0o644;

async function plan(services: Services, caller: Caller, addition: Addition): Promise<ReadyPlan> {
  const planned = await lookAtDisk(services, caller, 'planRules', { call: callIn(services, caller), addition });
  if (planned.is === 'ready') return planned;
  if (planned.is === 'no project')
    throw new Refusal('bad_argument', `${addition.folder} is no project.`, "Type this in the project's folder.");
  const { path, mistake } = planned;
  const error =
    planned.is === 'mistaken'
      ? mistakeInWords(path, mistake, caller)
      : `That does not fit in ${fileInWords(path, caller)}: ${causeOfMistake(mistake.cause)}`;
  throw new Refusal('bad_argument', error, '\nNothing was added.');
}

async function write(services: Services, caller: Caller, { folder }: Addition, planned: ReadyPlan): Promise<void> {
  const { path, text, mode = USUAL_MODE, fates } = planned;
  const added = fates.filter(({ is }) => is === 'added');
  if (!added.length) return;
  writeDurably(path, text, mode & 0o777);
  noteInHistory(services, caller, 'changed', `Added ${count(added.length, 'rule')} to ${preview(path)}.`);
  // Reading it now tells the shims what to stop in an outage.
  await rulesFilesAt(services, { ...caller, cwd: folder ?? caller.cwd });
}

/** Writes typed rules into the project's file. If one of them cannot be used, none is written. */
export async function share(services: Services, caller: Caller, rules: NewRule[]): Promise<Outcome> {
  if (caller.remote) throw new Refusal('bad_argument', 'This project is on another machine.', 'Leave out --shared.');
  const addition = { folder: (await whereTyped(services, caller)).top, rules };
  const planned = await plan(services, caller, addition);
  for (const fate of planned.fates) {
    if (fate.is !== 'unusable') continue;
    const { error, next } =
      typeof fate.why === 'string' || 'fault' in fate.why
        ? { error: `That makes no rule: ${causeOfMistake(fate.why)}`, next: 'Nothing was added.' }
        : unusableInWords(fate.why, (kind, what) => `${caller.scarCommand} ${kind} --shared ${what}`);
    throw new Refusal('shape_invalid', error, next);
  }
  await write(services, caller, addition, planned);
  const file = fileInWords(planned.path, caller);
  const isNew = planned.fates.some(({ is }) => is === 'added');
  const lines = [
    ...planned.fates
      .filter(({ is }) => is !== 'repeated')
      .map(({ is, rule }) => `${is === 'added' ? 'Added to' : 'Already in'} ${file}: ${shownRule(rule)}`),
    ...(isNew ? ['It holds in this project now. Commit the file, and it holds in every clone.'] : []),
  ];
  return done(isNew ? 'kept' : 'exists', lines.join('\n'), { file: planned.path });
}

/** What a typed rule about files is in the file of the project at `top`. */
export function rulesOfFiles(kind: RuleKind, match: FileMatch, top: string): NewRule[] {
  if (match.kind === 'path') return [{ kind, text: match.path }];
  if (match.top !== top)
    throw new Refusal('shape_invalid', `That makes no rule: ${FAULTS['path-out-of-project']}.`, 'Nothing was added.');
  const isNegated = (pattern: string): boolean => pattern.startsWith('!');
  return match.patterns.flatMap((text, at) => {
    const except = match.patterns.slice(at).filter(isNegated);
    return isNegated(text) ? [] : { kind, text, except: except.length ? except : undefined };
  });
}

export interface Takeover {
  list: DenyList;
  /** A folder of the project that the list is for. Without one, it holds everywhere. */
  folder?: string;
  dryRun?: boolean;
}

export async function takeOver(
  services: Services,
  caller: Caller,
  { list, folder, dryRun }: Takeover,
): Promise<Outcome> {
  requireDeepReach(services, caller, 'A rules file');
  const usable = list.flatMap(([entry, rule]) => ('unusable' in rule ? [] : { entry, rule }));
  const addition = { folder, rules: usable.map(({ rule }) => rule), fromHost: true };
  const planned = await plan(services, caller, addition);
  if (!dryRun) await write(services, caller, addition, planned);

  const added = planned.fates.filter(({ is }) => is === 'added').map(({ rule }) => shownRule(rule));
  const present = planned.fates.filter(({ is }) => is === 'there already').length;
  const unused = [
    ...list.flatMap(([entry, rule]) => ('unusable' in rule ? { entry, why: rule.unusable } : [])),
    ...planned.fates.flatMap((fate, at) =>
      fate.is === 'unusable' ? { entry: usable[at]?.entry ?? '', why: fate.why } : [],
    ),
  ].map(({ entry, why }) => ({ entry: preview(entry, 200), why: causeOfMistake(why) }));
  const file = fileInWords(planned.path, caller);
  const lines = [
    `${dryRun ? 'Would add' : 'Added'} ${count(added.length, 'rule')} to ${file}${present ? `, which had ${present} already` : ''}.`,
    ...added.map((rule) => `  ${rule}`),
    ...(unused.length ? ['Not taken over, so keep these where they are:'] : []),
    ...unused.map(({ entry, why }) => `  ${entry}: ${why}`),
  ];
  return done('imported', lines.join('\n'), { file: planned.path, rules: added, unused });
}
