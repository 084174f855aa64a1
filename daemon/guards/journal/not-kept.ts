import type { Version } from '../../../proto/journal.js';
import { exceptionsForSpots } from '../exceptions.js';
import type { Finding, LeftOut } from '../finding.js';
import type { JournalRequest } from './request.js';
import type { JudgedTarget } from './targets.js';

const MAX_NAMED = 3;

/**
 * The findings that arise because a target was not kept. `targets` is absent if they could not be listed in time, and
 * `versions` if the journal has failed.
 */
export function findingsOnNotKept(
  { ifAskedIsLost, ifSparedIsLost }: JournalRequest,
  targets?: JudgedTarget[],
  versions?: ReadonlyMap<string, Version>,
): Finding[] {
  if (!targets) return [...ifSparedIsLost, ...(ifAskedIsLost ? [ifAskedIsLost] : [])];
  const leftOut = targets.flatMap((target): (LeftOut & { target: JudgedTarget })[] => {
    const { path } = target;
    const version = versions?.get(path);
    const notKept = version ? version.notKept : ({ reason: 'not-yet' } as const);
    return notKept ? [{ target, path, size: version?.size ?? 0, isFolder: version?.kind === 'folder', notKept }] : [];
  });
  const blocks = leftOut.some(({ target }) => target.isSpared) ? ifSparedIsLost : [];
  const lost = leftOut.filter(({ target }) => target.mayBeAsked).sort((a, b) => b.size - a.size);
  if (!ifAskedIsLost || !lost.length) return blocks;

  const files = targets.filter(({ version }) => version?.kind !== 'folder').length;
  const notKept = {
    first: lost.slice(0, MAX_NAMED).map(({ path, size, isFolder, notKept }) => ({ path, size, isFolder, notKept })),
    count: lost.length,
    kept: files - leftOut.filter(({ isFolder }) => !isFolder).length,
  };
  const spots = lost.map(({ path }) => ({ real: path, rest: [] }));
  const exceptions = lost.length <= MAX_NAMED ? exceptionsForSpots(spots) : ifAskedIsLost.exceptions;
  return [...blocks, { ...ifAskedIsLost, notKept, exceptions }];
}
