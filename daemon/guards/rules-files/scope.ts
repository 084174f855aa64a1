import { isKnown } from '../../common/unknown.js';
import { isWithin } from '../../disk/paths.js';
import { foldersOf, type Invocation } from '../../engine/invocation.js';
import { isInProject } from '../../programs/git/project.js';
import type { GuardInput } from '../input.js';

/**
 * A repository's rule holds for what runs inside it or changes its files. Unlike a rule of the person's, it does not
 * follow its chat to other folders, since nobody was asked whether they trust it.
 */
export function happensIn(project: string, invocation: Invocation, { call, analysis, locate }: GuardInput): boolean {
  const isInside = (folder: string): boolean =>
    isWithin(locate(folder).real, project) || isInProject(locate(folder), project, call.userHome);
  const folders = invocation.remote ? [call.workspace] : foldersOf(invocation);
  return (
    folders.some((folder) => isInside(isKnown(folder) ? folder : call.workspace)) ||
    analysis.effects.changes.some((effect) => effect.invocation === invocation && isWithin(effect.real, project))
  );
}
