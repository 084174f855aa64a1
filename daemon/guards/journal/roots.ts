import { setOf } from '../../common/lists.js';
import { isKnown } from '../../common/unknown.js';
import type { Disk } from '../../disk/disk.js';
import { child, isWithin, upFrom } from '../../disk/paths.js';
import { foldersOf } from '../../engine/invocation.js';
import type { GuardInput } from '../input.js';

// Which folders the journal follows for a chat.

const SHARED = setOf(`
  /Applications /Library /System /Volumes /dev /etc /media /mnt /opt /private /private/tmp /private/var/tmp /proc /run /sys
  /tmp /usr /var /var/tmp`);
const IN_HOME = ['Desktop', 'Documents', 'Downloads', 'Library'];
const MAX_FOLDERS = 16;

/** Whose folders they are, and where the hosts keep their own files. */
export interface KnownHomes {
  userHome: string;
  hostHomes: string[];
}

/**
 * Whether a folder can be a project. One that holds all sorts of things, such as a home, cannot, though a folder in it
 * can.
 */
function mayBeProject(real: string, { userHome, hostHomes }: KnownHomes, disk: Disk): boolean {
  const home = disk.real(userHome);
  const isShared = SHARED.has(real) || IN_HOME.some((name) => real === child(home, name)) || hostHomes.includes(real);
  return !isShared && !isWithin(home, real);
}

/** The top of the working tree that a folder lies in. */
function repositoryAround(folder: string, where: KnownHomes, disk: Disk): string | undefined {
  const top = upFrom(disk.real(folder)).find((each) => disk.exists(child(each, '.git')));
  return top !== undefined && mayBeProject(top, where, disk) ? top : undefined;
}

/** The root for a chat that works in a folder, if it has one. */
export function rootOfChat(folder: string, where: KnownHomes, disk: Disk): string | undefined {
  if (!isKnown(folder) || !disk.isFolder(folder)) return undefined;
  const real = disk.real(folder);
  return repositoryAround(real, where, disk) ?? (mayBeProject(real, where, disk) ? real : undefined);
}

/** The chat's root, and the repositories that the call enters. */
export function rootsOf({ call, analysis, homes }: GuardInput, disk: Disk): string[] {
  const where = { userHome: call.userHome, hostHomes: homes.map(({ home }) => home) };
  const folders = analysis.deep.invocations.flatMap((each) => (each.remote ? [] : foldersOf(each)));
  const entered = [...new Set([call.cwd, ...folders])].filter((each) => each !== call.workspace && isKnown(each));
  const repositories = entered.slice(0, MAX_FOLDERS).map((folder) => repositoryAround(folder, where, disk));
  const own = rootOfChat(call.workspace, where, disk);
  // A repository in a package folder is a dependency.
  const roots = [own, ...repositories.filter((top) => !top?.includes('/node_modules/'))];
  return [...new Set(roots.filter((root) => root !== undefined))];
}
