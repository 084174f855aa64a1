import type { Rule } from '../../../proto/rules.js';
import type { Disk } from '../../disk/disk.js';
import { notCovered } from '../../engine/rules-file/compare.js';
import { hasMovedSince, headMark, isAsIndexed } from '../../programs/git/moves.js';
import { Repository } from '../../programs/git/repository.js';
import type { WatchedRules } from '../../state/open-calls.js';
import type { RulesFile } from '../../state/rules-files.js';
import type { GuardInput } from '../input.js';
import { load } from './load.js';

// A program that scar does not read can rewrite a rules file. The file is then left as it is, since the person may
// have edited it at that moment, but the rules that went still hold.

/** What to compare with, once a call that may write has ended. */
export function watchedRules({ filesInForce, disk }: GuardInput): WatchedRules[] {
  return filesInForce.map(({ path, top, version, rules }) => {
    const repository = Repository.around(path, disk);
    return { path, top, version, rules, headMark: repository ? headMark(repository, disk) : 0 };
  });
}

/** A file that has changed during a call, and the rules that it has lost. */
export interface RulesChange {
  file: RulesFile;
  lost: Rule[];
}

export function rulesAfterCall(watched: WatchedRules[], input: GuardInput): RulesChange[] {
  return watched.flatMap((before) => {
    const { path, top } = before;
    const file = load({ path, top }, input);
    if (file.version === before.version) return [];
    const lost = isExcused(before, file, input.disk) ? [] : notCovered(before.rules, [...file.rules, ...file.takenOut]);
    if (!lost.length) return { file, lost };
    const holding = { ...file, takenOut: [...file.takenOut, ...lost], scars: undefined };
    return { file: load({ path, top }, { ...input, rulesFiles: { [path]: holding } }), lost };
  });
}

/** The project has gone as a whole, or git has brought the file from another commit. */
function isExcused(before: WatchedRules, file: RulesFile, disk: Disk): boolean {
  if (before.top !== undefined && !disk.exists(before.top)) return true;
  const repository = Repository.around(before.path, disk);
  if (!repository || !hasMovedSince(before.headMark, repository, disk)) return false;
  // A conflict leaves its marks in the file, and the last good rules hold until it is resolved.
  return file.mistakes.length > 0 || isAsIndexed(disk.real(before.path), repository, disk);
}
