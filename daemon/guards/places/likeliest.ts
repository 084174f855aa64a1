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
  const firstOpaque = invocations.findIndex((each) => ['opaque', 'restores'].includes(conductOf(each)));
  const likeliest = invocations.flatMap((invocation, at) => {
    const followsOpaque = firstOpaque >= 0 && firstOpaque < at;
    const cwd = folderOf(invocation, followsOpaque, hearing);
    const placed = cwd === invocation.cwd ? invocation : { ...invocation, cwd };
    return [placed, ...strayRemovals(placed, hearing)];
  });
  const isAsRead = likeliest.every((invocation, at) => invocation === invocations[at]);
  return isAsRead ? analysis.changes : new Changes(likeliest, new Budget().spend, equipment.disk);
}

function folderOf({ cwd, cwdIfCdFails, remote }: Invocation, followsOpaque: boolean, hearing: Hearing): string {
  const { request, equipment } = hearing;
  // Where the host does not say which folder a call starts in, the chat's own is the likeliest.
  if (request.cwd === UNKNOWN) return cwd.replace(UNKNOWN, () => request.workspace);
  if (!cwdIfCdFails || followsOpaque || remote || !isKnown(cwd) || hasWildcard(cwd)) return cwd;
  const willExist =
    equipment.disk.isFolder(cwd) || belongingsIn(hearing).plan.writesMaking(equipment.disk.real(cwd)).length > 0;
  return willExist ? cwd : cwdIfCdFails;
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
