import { basename, dirname } from 'node:path';
import type { NewRule } from '../../../proto/rules.js';
import { preview } from '../../common/redact.js';
import { count, inList, oneLine, quoteIfNeeded } from '../../common/text.js';
import { isWithin } from '../../disk/paths.js';
import type { Caller } from '../../engine/caller.js';
import { ruleInWords } from '../../engine/rules-file/compare.js';
import {
  MAX_RULES_BYTES,
  PROJECT_RULES,
  type MistakeCause,
  type Fault,
  type Mistake,
} from '../../engine/rules-file/read.js';
import type { MisplacedRules } from '../../guards/rules-files/misplaced.js';
import type { WeakenedFile, Weakening } from '../../guards/rules-files/weakening.js';
import { unusableInWords } from '../unusable-rule.js';

// What is said about a rules file.

const NAMED_RULES = 3;

export const FAULTS: Record<Fault['fault'], string> = {
  'too-large': `it is larger than ${MAX_RULES_BYTES / 1000} KB`,
  unreadable: 'it cannot be read',
  'not-utf8': 'it is not saved as UTF-8',
  'link-out-of-project': 'it is a link that leads out of the project',
  'path-out-of-project': 'that path is outside the project',
  'whole-disk': 'that is the whole disk',
  'pattern-past-limit': 'that pattern is too long, or has too many `**` or `!` parts',
  'always-unless': 'the command has all the words of its unless, so that rule would stop nothing',
  'several-commands': 'it has several commands, and a rule would stop each of them alone',
  secret: 'it seems to hold a secret',
};

/** A project's file by its name alone, for somebody who is in that project. */
export function fileInWords(path: string, { cwd }: Pick<Caller, 'cwd'>): string {
  return basename(path) === PROJECT_RULES && isWithin(cwd, dirname(path)) ? PROJECT_RULES : oneLine(path);
}

export const shownRule = (rule: NewRule): string => preview(ruleInWords(rule), 200);

/** What is wrong, in words that end with a full stop, or with a rule to copy. */
export function causeOfMistake(cause: MistakeCause): string {
  if (typeof cause === 'string') return `${preview(cause, 300)}.`;
  if ('fault' in cause) return `${FAULTS[cause.fault]}.`;
  if (cause.reason === 'no shape' && !cause.limit) return 'that is not a command as an agent would run it.';
  const { error, next } = unusableInWords(cause, (kind, what) => `${kind}: ${what}`);
  return `${error} ${next}`;
}

export function mistakeInWords(path: string, { line, cause }: Mistake, caller: Pick<Caller, 'cwd'>): string {
  return `${fileInWords(path, caller)} has a mistake${line ? ` in line ${line}` : ''}: ${causeOfMistake(cause)}`;
}

export function mistakeNotice(path: string, mistake: Mistake, caller: Pick<Caller, 'cwd'>): string {
  return `${mistakeInWords(path, mistake, caller)}\nThe last good rules still hold.`;
}

export function releaseCommand(path: string, caller: Caller): string {
  return `${caller.scarCommand} forget ${quoteIfNeeded(fileInWords(path, caller))}`;
}

export function takenOutNotice(path: string, lost: NewRule[], call: string, caller: Caller): string {
  const named = lost.slice(0, NAMED_RULES).map((rule) => `"${shownRule(rule)}"`);
  const all = inList(lost.length > NAMED_RULES ? [...named, count(lost.length - NAMED_RULES, 'more rule')] : named);
  const them = lost.length > 1 ? 'them' : 'it';
  return [
    `${fileInWords(path, caller)} lost ${all} while the agent ran ${call}. scar still holds ${them} on this computer.`,
    `Put ${them} back in the file, or if you meant that, type: ${releaseCommand(path, caller)}`,
  ].join('\n');
}

function weakeningInWords(weakening: Weakening, file: string): { reason: string; advice: string } {
  const ask = 'Stop and ask the person, who can edit the file.';
  switch (weakening.kind) {
    case 'loosens':
      return { reason: `it would take "${shownRule(weakening.rule)}" out of ${file}, or loosen it.`, advice: ask };
    case 'mistake': {
      const { line, cause } = weakening.mistake;
      const reason = `it would leave a mistake in ${line ? `line ${line} of ` : ''}${file}: ${causeOfMistake(cause)}`;
      return { reason, advice: 'Correct that, and write the file again.' };
    }
    case 'unknown text':
      return {
        reason: `it would change ${file} in a way that cannot be checked first.`,
        advice: 'To add a rule, use your edit tool.',
      };
    case 'discards':
      return {
        reason: `it would discard the changes to ${file} that are not committed.`,
        advice: 'Leave that file out by naming the other paths, or ask the person to commit it.',
      };
  }
}

/** `reason` is for the person, and `message` for the model. */
export function weakenedInWords(
  { path, weakening }: WeakenedFile,
  caller: Caller,
): { reason: string; message: string } {
  // Other people in a chat are not told what a rule says.
  const { reason, advice } = caller.outsider
    ? { reason: `it could weaken ${PROJECT_RULES}.`, advice: 'Ask the owner.' }
    : weakeningInWords(weakening, fileInWords(path, caller));
  const rule = 'An agent may add rules there, and may not remove or loosen one.';
  return { reason, message: `BLOCKED by scar: this call did not run, because ${reason}\n${rule} ${advice}` };
}

export function misplacedNotice({ path, rightPath, isTaken }: MisplacedRules): string {
  const isMisnamed = dirname(path) === dirname(rightPath);
  const read = isMisnamed ? basename(rightPath) : `the ${PROJECT_RULES} at the top of a repository`;
  const start = `The rules in ${oneLine(path)} do not hold: scar reads only ${read}.`;
  if (isTaken || !isMisnamed) return `${start} Move them into ${oneLine(rightPath)}`;
  return `${start} To rename it: mv ${[path, rightPath].map((each) => quoteIfNeeded(oneLine(each))).join(' ')}`;
}
