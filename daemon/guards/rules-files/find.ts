import { dirname } from 'node:path/posix';
import { locations } from '../../common/locations.js';
import { isKnown } from '../../common/unknown.js';
import { child, isWithin, upFrom } from '../../disk/paths.js';
import type { FileEffect } from '../../engine/effects.js';
import { foldersOf } from '../../engine/invocation.js';
import { namedReadsIn } from '../../engine/reads.js';
import { PROJECT_RULES } from '../../engine/rules-file/read.js';
import { Repository } from '../../programs/git/repository.js';
import { isDisposable } from '../../scratch/ownership.js';
import type { GuardInput } from '../input.js';

// Which rules files bear on a call: the person's own, and that of each project which the call runs in, reads or changes.

/** A folder with this mode bit, such as /tmp, is one in which other users can put a file. */
const STICKY = 0o1000;

/** Where a rules file is, or would be. The person's own has no top. */
export interface RulesPlace {
  path: string;
  top?: string;
}

export const OWN_RULES: RulesPlace = { path: locations.rules };

export const rulesPlaceAt = (top: string): RulesPlace => ({ path: child(top, PROJECT_RULES), top });

export function rulesPlacesOf(input: GuardInput): RulesPlace[] {
  const tops = input.call.remote ? [] : [...new Set([...topsEntered(input), ...topsTakenWhole(input)])];
  const places = [...tops.map(rulesPlaceAt), OWN_RULES].filter(({ path }) => isThere(path, input));
  return places.filter(({ top }) => top === undefined || !isSpareCopyRemoved(top, input));
}

/** A worktree, or a clone that the chat has just made, cannot keep itself from being removed by its own rules. */
function isSpareCopyRemoved(top: string, input: GuardInput): boolean {
  const { analysis, disk } = input;
  const takesAll = ({ kind, real, rest, leaves }: FileEffect): boolean =>
    kind === 'remove' && !rest.length && !leaves && isWithin(top, real);
  if (!analysis.effects.losses.some(takesAll)) return false;
  const repository = Repository.around(top, disk);
  return (repository?.top === top && repository.mainTop !== top) || isDisposable(top, input);
}

/** A file that scar knows counts after it has gone, since its rules may still hold. */
function isThere(path: string, { rulesFiles, disk }: GuardInput): boolean {
  return path in rulesFiles || disk.exists(path);
}

function topsEntered(input: GuardInput): string[] {
  const { call, analysis, disk } = input;
  const named = new Set([
    call.workspace,
    ...analysis.invocations.flatMap((each) => (each.remote ? [] : foldersOf(each))),
  ]);
  const starts = [
    ...[...named].filter((folder) => folder.startsWith('/') && isKnown(folder)).map((folder) => disk.real(folder)),
    ...analysis.effects.all.map(({ real, rest, tree }) => (tree || rest.length ? real : dirname(real))),
    ...foldersRead(input).map((folder) => disk.real(folder)),
  ];
  const folders = new Set([...new Set(starts)].flatMap(upFrom));
  return [...folders].filter((folder) => !isWithin(call.userHome, folder)).flatMap((folder) => topsAt(folder, input));
}

function foldersRead(input: GuardInput): string[] {
  const reads = namedReadsIn(input).filter(({ kind }) => kind !== 'uses');
  const folders = reads.map(({ path, tree }) => (tree ? path : dirname(path)));
  return [...new Set(folders)].filter((folder) => folder.startsWith('/') && isKnown(folder));
}

/** A linked worktree has the rules of the main one too, so that a rule holds there before it is committed. */
function topsAt(folder: string, input: GuardInput): string[] {
  const { disk } = input;
  const isLinked = disk.stat(child(folder, '.git'))?.isFile();
  const main = isLinked ? Repository.around(folder, disk)?.project : undefined;
  const hasOwn = isThere(child(folder, PROJECT_RULES), input) && canHoldRules(folder, input);
  return [...(hasOwn ? [folder] : []), ...(main ? [main] : [])];
}

/**
 * Whether a folder can have a rules file: the top of a repository, or a folder in no repository that is not the home or
 * above it.
 */
export function canHoldRules(folder: string, { call, disk, locate }: GuardInput): boolean {
  if (isWithin(disk.real(call.userHome), folder) || (disk.stat(folder)?.mode ?? 0) & STICKY) return false;
  return disk.exists(child(folder, '.git')) || !locate(folder).repository;
}

/** Where `--shared` writes, for a command that is typed in a project's folder. */
export function topFor(folder: string, input: GuardInput): string | undefined {
  const { disk, locate } = input;
  const { real, repository } = locate(folder);
  const withFile = upFrom(real).find((each) => disk.exists(child(each, PROJECT_RULES)) && canHoldRules(each, input));
  const top = repository ? Repository.around(real, disk)?.top : (withFile ?? real);
  return top !== undefined && canHoldRules(top, input) ? top : undefined;
}

/** The known projects inside a folder that the call changes as a whole. */
function topsTakenWhole({ analysis, rulesFiles }: GuardInput): string[] {
  const wholes = analysis.effects.changes.filter(({ tree, rest }) => tree || rest.length);
  if (!wholes.length) return [];
  const tops = Object.values(rulesFiles).flatMap(({ top }) => top ?? []);
  return tops.filter((top) => wholes.some(({ real }) => isWithin(top, real)));
}
