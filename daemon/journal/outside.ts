import { isWithin } from '../disk/paths.js';
import type { Store } from './bounds.js';
import { changesAmong, withGitFolders, type FoundChange } from './changes.js';
import type { FollowedCall } from './followed-call.js';
import type { Runner } from './jobs.js';
import type { Root } from './root.js';
import { versionsNow } from './targets.js';

const MAX_MADE_ROOTS = 20;

/** Looks at what a call names where no root follows. A folder that it has made there becomes a root, still to be seen. */
export async function lookOutside(
  call: FollowedCall,
  { writer, roots, calls }: Store,
  runner: Runner,
): Promise<{ found: FoundChange[]; made: Root[] }> {
  const before = call.outside;
  const now = await versionsNow(before, writer, runner);
  if (calls.get(call.id) !== call) return { found: [], made: [] };

  const { kind, chat } = call.record.origin;
  const isMadeFolder = (path: string): boolean =>
    !before.get(path) && now.get(path)?.kind === 'folder' && !roots.holding(path);
  const isThere = ({ index, path }: Root): boolean => !index || index.get(path) !== undefined;
  const room = kind === 'call' ? Math.max(0, MAX_MADE_ROOTS - roots.madeBy(chat).filter(isThere).length) : 0;
  const made = [...before.keys()].filter(isMadeFolder).slice(0, room);
  const isLeft = ([path]: [string, unknown]): boolean => !made.some((folder) => isWithin(path, folder));
  const rest = new Map([...before].filter(isLeft));
  call.outside = new Map([...now].filter(isLeft));
  call.record.roots.push(...made);
  const changes = changesAmong(rest, (path) => now.get(path));
  return { found: withGitFolders(changes, rest, now), made: made.map((path) => roots.addMade(path, chat)) };
}
