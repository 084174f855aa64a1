import type { Invocation } from '../../engine/invocation.js';
import { Budget } from '../../engine/limits.js';
import { Changes } from '../../engine/paths/changes.js';
import { expand, piecesOf } from '../../engine/paths/expand.js';
import { touchesOf } from '../../engine/paths/touches.js';
import { isKnown, UNKNOWN } from '../../engine/unknown.js';
import { hasWildcard } from '../../engine/wildcard.js';
import type { Hearing } from '../hearing.js';
import { belongingsIn } from '../sparing/belongings.js';
import { conductOf } from '../sparing/programs.js';

// A call's words can mean other files than they seem to, which only the disk shows.

export function likeliestChanges(hearing: Hearing): Changes {
  const { analysis, equipment } = hearing;
  const { invocations } = analysis.deep;
  // What runs after a cd has failed comes too late to make that folder.
  const firstUnread = invocations.findIndex(
    (each, at) => isUnread(each, invocations[at + 1]) && folderOf(each, false, hearing) === each.cwd,
  );
  const likeliest = invocations.flatMap((invocation, at) => {
    const followsUnread = firstUnread >= 0 && firstUnread < at;
    const cwd = folderOf(invocation, followsUnread, hearing);
    const placed = cwd === invocation.cwd ? invocation : { ...invocation, cwd };
    return [placed, ...strayRemovals(placed, hearing)];
  });
  const isAsRead = likeliest.every((invocation, at) => invocation === invocations[at]);
  return isAsRead ? analysis.changes : new Changes(likeliest, new Budget().spend, equipment.disk);
}

/** Whether it may make any folder. What a shell or a wrapper runs is read on its own. */
function isUnread(invocation: Invocation, next: Invocation | undefined): boolean {
  const carriesNext = next?.trail[invocation.trail.length]?.name.includes(invocation.program);
  // If it may be a mere reader, the place gets the benefit of the doubt.
  return !carriesNext && ['opaque', 'restores'].includes(conductOf({ ...invocation, mayBeNamesake: false }));
}

function folderOf({ cwd, foldersIfCdFails, remote }: Invocation, followsUnread: boolean, hearing: Hearing): string {
  const { request, equipment } = hearing;
  // Where the host does not say which folder a call starts in, the chat's own is the likeliest.
  if (request.cwd === UNKNOWN) return cwd.replace(UNKNOWN, () => request.workspace);
  if (!foldersIfCdFails || followsUnread || remote) return cwd;
  const { disk } = equipment;
  const isMade = (folder: string): boolean => belongingsIn(hearing).plan.writesMaking(disk.real(folder)).length > 0;
  const mayExist = (folder: string): boolean =>
    !isKnown(folder) || hasWildcard(folder) || disk.isFolder(folder) || isMade(folder);
  return [cwd, ...foldersIfCdFails].find(mayExist) ?? cwd;
}

/** What a removal takes as well, when a name that it is given holds a blank and is split there. */
function strayRemovals(invocation: Invocation, hearing: Hearing): Invocation[] {
  if (!invocation.splitsNames) return [];
  const { disk, allowance } = belongingsIn(hearing);
  return touchesOf(invocation).flatMap(({ kind, path, tree }) => {
    const expansion = kind === 'remove' ? expand(path, disk, allowance) : undefined;
    const pieces = expansion ? piecesOf(expansion, invocation.cwd).filter((piece) => disk.exists(piece)) : [];
    return pieces.length ? { ...invocation, program: 'rm', args: [...(tree ? ['-r'] : []), '--', ...pieces] } : [];
  });
}
