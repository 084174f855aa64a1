import { basename, dirname } from 'node:path/posix';
import { isDeepStrictEqual } from 'node:util';
import { isKnown } from '../../common/unknown.js';
import type { Disk } from '../../disk/disk.js';
import { isWithin } from '../../disk/paths.js';
import { isWrite, mayOverwrite, picks, type FileEffect } from '../../engine/effects.js';
import { notCovered } from '../../engine/rules-file/compare.js';
import { PROJECT_RULES, type Mistake } from '../../engine/rules-file/read.js';
import { isAsIndexed } from '../../programs/git/moves.js';
import { Repository } from '../../programs/git/repository.js';
import type { RulesFile } from '../../state/rules-files.js';
import type { GuardInput } from '../input.js';
import { canHoldRules, rulesPlaceAt } from './find.js';
import { contentAt, load, understand } from './load.js';
import type { WeakenedFile, Weakening } from './weakening.js';

// An agent may make a project's rules file and add to it, and nothing else. This guard stops what a call's text shows,
// and after-call.ts sees to the rest.

export function weakeningsIn(input: GuardInput): WeakenedFile[] {
  if (!input.analysis.effects.all.length) return [];
  return [...input.filesInForce.filter(({ top }) => top), ...filesMade(input)].flatMap((file) => {
    const weakening = weakeningOf(file, input);
    return weakening ? { path: file.path, weakening } : [];
  });
}

function filesMade(input: GuardInput): RulesFile[] {
  const paths = input.analysis.effects.changes
    .map(({ real }) => real)
    .filter((path) => basename(path) === PROJECT_RULES);
  return [...new Set(paths)]
    .filter((path) => !input.filesInForce.some((file) => file.path === path) && canHoldRules(dirname(path), input))
    .map((path) => load(rulesPlaceAt(dirname(path)), input));
}

function weakeningOf(file: RulesFile, input: GuardInput): Weakening | undefined {
  const effects = input.analysis.effects.all.filter((effect) => changesRules(effect, file, input));
  if (!effects.length) return undefined;
  const rules = [...file.rules, ...file.lastGood];
  // A link that came with a clone must not put some other file of the person's under this guard.
  if (!rules.length && !isWithin(input.disk.real(file.path), dirname(file.path))) return undefined;
  const now = contentAt(file.path, input.disk);
  const text = effects.reduce<string | undefined>(
    (before, effect) => textAfter(effect, before, file, input),
    'text' in now ? now.text : undefined,
  );
  if (text === undefined) {
    const discards = effects.some(({ kind }) => kind === 'discard');
    return rules.length ? { kind: discards ? 'discards' : 'unknown text' } : undefined;
  }
  const next = understand({ text }, file, input);
  const isNew = ({ cause }: Mistake): boolean => !file.mistakes.some((old) => isDeepStrictEqual(old.cause, cause));
  const mistake = next.mistakes.find(isNew);
  const [rule] = notCovered(rules, next.rules);
  return mistake ? { kind: 'mistake', mistake } : rule && { kind: 'loosens', rule };
}

function changesRules(effect: FileEffect, { path }: RulesFile, { disk }: GuardInput): boolean {
  const { kind, real, rest, leaves } = effect;
  const name = disk.namesOf(path).find((each) => isWithin(each, real) && picks(effect, each));
  if (name === undefined) return false;
  if (kind === 'discard') return !leaves?.(name) && isUncommitted(name, disk);
  if (name === real) return kind === 'remove' || isWrite(effect);
  // A formatter, or a replacement in many files, is unlikely to touch a rule, and an unknown name could be any file.
  if (kind !== 'remove')
    return effect.source !== undefined && disk.exists(effect.source) && mayOverwrite(effect, name, disk);
  const takesProject = !rest.length && !leaves;
  return !takesProject && rest.every(isKnown) && disk.exists(name) && !leaves?.(name);
}

function isUncommitted(path: string, disk: Disk): boolean {
  const repository = Repository.around(path, disk);
  return repository !== undefined && disk.exists(path) && !isAsIndexed(path, repository, disk);
}

/** Undefined if it is not known. */
function textAfter(
  effect: FileEffect,
  before: string | undefined,
  { path }: RulesFile,
  { analysis, disk }: GuardInput,
): string | undefined {
  const { kind, text, source, real } = effect;
  if (source !== undefined && !disk.namesOf(path).includes(real)) return disk.text(source + path.slice(real.length));
  if (kind === 'append') return before !== undefined && text !== undefined && isKnown(text) ? before + text : undefined;
  return analysis.effects.textAfter(effect, before);
}
