import { onlyReads } from '../../programs/table.js';
import type { WatchedRules } from '../../state/open-calls.js';
import type { RulesFile } from '../../state/rules-files.js';
import type { GuardInput } from '../input.js';
import { watchedRules } from './after-call.js';
import { weakeningsIn } from './edits.js';
import { misplacedRules, type MisplacedRules } from './misplaced.js';
import type { WeakenedFile } from './weakening.js';

/** The part of the guards' report that is about rules files. */
export interface RulesReport {
  /** The files that had to be read anew. */
  changed: RulesFile[];
  /** The paths of those that have a mistake. */
  mistaken: string[];
  misplaced: MisplacedRules[];
  weakened: WeakenedFile[];
  /** Absent if the call only reads. */
  watched?: WatchedRules[];
}

export function rulesReportOf(input: GuardInput): RulesReport {
  const { filesInForce, rulesFiles, analysis } = input;
  const isWatched = filesInForce.length > 0 && !analysis.deep.invocations.every(onlyReads);
  return {
    changed: filesInForce.filter((file) => file !== rulesFiles[file.path]),
    mistaken: filesInForce.filter(({ mistakes }) => mistakes.length).map(({ path }) => path),
    misplaced: misplacedRules(input),
    weakened: weakeningsIn(input),
    watched: isWatched ? watchedRules(input) : undefined,
  };
}
