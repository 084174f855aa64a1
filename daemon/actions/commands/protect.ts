import { join, resolve } from 'node:path/posix';
import { Refusal, type Outcome } from '../../../proto/outcome.js';
import { preview } from '../../common/redact.js';
import { withUserHome } from '../../common/text.js';
import { isWithin } from '../../disk/paths.js';
import type { Caller } from '../../engine/caller.js';
import { filesInWords, isOnFiles, type FileUse } from '../../engine/shapes/match.js';
import { faultInPatterns, type PatternFault } from '../../guards/file-matches.js';
import { splitWords } from '../../programs/options.js';
import { bareDraft, isPattern, useStoppedBy, type ScarDraft } from '../../state/scars/scar.js';
import { lookAtDisk, whereTyped } from '../projects.js';
import { rulesOfFiles, share } from '../rules-files/add.js';
import type { Services } from '../services.js';
import { keepByWord } from './deny.js';
import { requireDeepReach, typedRuleIn } from './rule-options.js';

const PATTERN_FAULTS: Record<PatternFault, string> = {
  'too many': 'A rule holds at most 50 patterns',
  'too long': 'A pattern has at most 500 characters, and `**` at most three times',
  'leaves the top': "A pattern starts at the project's top, and cannot have `..`",
  'only exclusions': 'A `!` takes back part of an earlier pattern, and there is none',
};

export function protect(services: Services, caller: Caller, text: string): Promise<Outcome> {
  return keepOnFiles('protect', services, caller, text);
}

export function hide(services: Services, caller: Caller, text: string): Promise<Outcome> {
  return keepOnFiles('hide', services, caller, text);
}

async function keepOnFiles(
  verb: 'protect' | 'hide',
  services: Services,
  caller: Caller,
  text: string,
): Promise<Outcome> {
  requireDeepReach(services, caller, verb);
  services.home.ledger.readable();
  const { subject, isShared, reason, branch } = typedRuleIn(verb, text, caller);
  const { project, top } = await whereTyped(services, caller);
  const drafts = await fileDrafts(services, caller, { subject, top, stops: useStoppedBy(verb) });
  if (isShared) {
    const rules = drafts.flatMap(({ match }) => (isOnFiles(match) ? rulesOfFiles(verb, match, top) : []));
    return share(
      services,
      caller,
      rules.map((rule) => ({ ...rule, why: reason, branch })),
    );
  }
  const files = drafts.flatMap(({ match }) => (isOnFiles(match) ? filesInWords(match) : []));
  return keepByWord(services, caller, drafts, {
    action: 'block',
    where: 'everywhere',
    source: { kind: 'typed' },
    project,
    branch,
    reason,
    preview: preview(`${verb} ${files.join(', ')}`),
  });
}

/** A name that is on the disk is a path, even if it has a blank or a bracket in it. `top` is the project's. */
async function fileDrafts(
  services: Services,
  caller: Caller,
  { subject, top, stops }: { subject: string; top: string; stops: FileUse },
): Promise<ScarDraft[]> {
  const pathOf = (word: string): string => resolve(caller.cwd, withUserHome(word, caller.userHome));
  const existing = async (word: string): Promise<string | undefined> => {
    const { path, kind } = await lookAtDisk(services, caller, 'inspectPath', pathOf(word));
    return kind === 'missing' || kind === 'unchecked' || path === '/' ? undefined : path;
  };
  const missing = (word: string): Refusal =>
    new Refusal(
      'not_found',
      `There is no file or folder ${preview(pathOf(word))} on this computer.`,
      "Give a path that exists, or a pattern such as '.env*'.",
      { field: 'path' },
    );
  if (caller.remote) throw missing(subject);
  const words = (await existing(subject)) ? [subject] : splitWords(subject.replace(/[“”]/g, '"'));

  const drafts: ScarDraft[] = [];
  const patternsByTop = new Map<string, string[]>();
  for (const word of new Set(words)) {
    const path = word === '' ? undefined : await existing(word);
    if (path) drafts.push(bareDraft({ kind: 'path', stops, path }));
    else if (!isPattern(word)) throw missing(word);
    else {
      const sign = word.startsWith('!') ? '!' : '';
      const [start, pattern] = await startOf(word.slice(sign.length), top, caller, existing);
      patternsByTop.set(start, [...(patternsByTop.get(start) ?? []), sign + pattern]);
    }
  }
  for (const [start, patterns] of patternsByTop) {
    const fault = faultInPatterns(patterns);
    if (fault) throw new Refusal('bad_argument', `${PATTERN_FAULTS[fault]}.`, 'Nothing was kept.', { field: 'path' });
    drafts.push(bareDraft({ kind: 'pattern', stops, patterns, top: start }));
  }
  return drafts;
}

/** The folder that a pattern starts from, and the pattern from there. `/srv/*.db` means the disk's `/srv`, unless the project has one. */
async function startOf(
  pattern: string,
  top: string,
  { userHome }: Caller,
  existing: (path: string) => Promise<string | undefined>,
): Promise<[string, string]> {
  if (pattern.startsWith('./')) return [top, pattern.slice(1)];
  const whole = withUserHome(pattern, userHome);
  const names = whole.split('/');
  const folder = names.slice(0, Math.max(0, names.findIndex(isPattern))).join('/');
  const isOnDisk = folder.startsWith('/') && (whole !== pattern || !(await existing(join(top, names[1] ?? ''))));
  const real = isOnDisk ? await existing(folder) : undefined;
  if (real === undefined) return whole === pattern ? [top, pattern] : [userHome, pattern.slice(1)];
  const below = whole.slice(folder.length);
  return isWithin(real, top) ? [top, real.slice(top.length) + below] : [real, below];
}
