import { resolve } from 'node:path/posix';
import type { Invocation } from '../../engine/invocation.js';
import { Options } from '../../engine/options.js';
import { lossesIn, type Loss } from '../../engine/paths/losses.js';
import { EMPTY, isFixed, isKnown, UNKNOWN } from '../../engine/unknown.js';
import type { GuardInput } from '../input.js';
import { likeliestChanges } from './likeliest.js';

/** Programs that print the names of files, which the call may go on to remove. */
const LISTERS = ['ls', 'tree'];
const SEARCHERS = ['grep', 'rg', 'ag'];

/** What a call would take from this disk, as far as it can be placed. */
export function lossesOf(input: GuardInput): { losses: Loss[]; limit?: string } {
  const { invocations } = input.analysis.deep;
  let listed: string[] | undefined;
  const { changes, limit } = likeliestChanges(input);
  const losses = lossesIn(changes).flatMap((loss): Loss[] => {
    const [unresolved] = loss.rest;
    if (unresolved === undefined) return [loss];
    const isTemporary = !isKnown(unresolved) && isFixed(unresolved);
    if (isTemporary || loss.rest.includes(EMPTY)) return [];
    if (!isWhollyUnknown(loss)) return [loss];
    listed ??= invocations.flatMap(foldersListedBy).map((path) => input.disk.real(path));
    return listed.map((real) => ({ ...loss, real }));
  });
  return { losses, limit };
}

/** `rm "$file"` could be anything, so it counts only against what the same call lists. */
function isWhollyUnknown({ real, rest, invocation }: Loss): boolean {
  return rest.length === 1 && rest[0] === UNKNOWN && (real === '/' || invocation.args.includes(UNKNOWN));
}

function foldersListedBy({ program, args, cwd, remote }: Invocation): string[] {
  const options = new Options(args);
  let operands = options.operands;
  if (program === 'git' && args[0] === 'ls-files') operands = operands.slice(1);
  else if (SEARCHERS.includes(program) && options.has('-l -L --files --files-with-matches'))
    operands = operands.slice(options.has('--files') ? 0 : 1);
  else if (program === 'find')
    operands = args.slice(
      0,
      Math.max(
        0,
        [...args, '-'].findIndex((word) => /^[-(!]/.test(word)),
      ),
    );
  else if (!LISTERS.includes(program)) return [];
  const paths = (operands.length ? operands : ['.']).map((path) => resolve(cwd, path));
  return remote ? [] : paths.filter(isKnown);
}
