import { isKnown } from '../../common/unknown.js';
import type { Disk } from '../../disk/disk.js';
import { isWithin } from '../../disk/paths.js';
import { Repository } from './repository.js';

// A project is a repository with its linked worktrees, or else a chat's folder.

/** Where a folder is. It is plain data. */
export interface Location {
  real: string;
  /** The project of the repository that it lies in. */
  repository?: string;
  /** That repository's main working tree. */
  top?: string;
}

/** A home that is kept in git does not make one project of all that is in it. */
export function locationOf(folder: string, userHome: string, disk: Disk): Location {
  const real = isKnown(folder) ? disk.real(folder) : folder;
  const repository = Repository.around(real, disk);
  if (!repository || repository.top === disk.real(userHome)) return { real };
  return { real, repository: repository.project, top: repository.mainTop };
}

export function projectAt({ real, repository }: Location): string {
  return repository ?? real;
}

/** A plain folder takes in those below it, unless it is the home or holds it. */
export function isInProject(location: Location, project: string, userHome: string): boolean {
  if (projectAt(location) === project) return true;
  return !location.repository && isWithin(location.real, project) && !isWithin(userHome, project);
}
