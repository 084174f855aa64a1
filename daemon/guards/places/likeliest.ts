import type { Invocation } from '../../engine/invocation.js';
import { Budget, PastLimit } from '../../engine/limits.js';
import { Changes } from '../../engine/paths/changes.js';
import { expand, piecesOf } from '../../engine/paths/expand.js';
import { touchesOf } from '../../engine/paths/touches.js';
import { UNKNOWN } from '../../engine/unknown.js';
import type { GuardInput } from '../input.js';
import { belongingsIn } from '../sparing/belongings.js';
import { Rehearsal } from './rehearsal.js';

// A call's words can mean other files than they seem to, which only the disk shows.

/** `limit` says why the changes are only those that the words seem to mean. */
export function likeliestChanges(input: GuardInput): { changes: Changes; limit?: string } {
  const { analysis, disk } = input;
  const { invocations } = analysis.deep;
  const likeliest = placed(invocations, input).flatMap((each) => [each, ...strayRemovals(each, input)]);
  const isAsRead = likeliest.every((invocation, at) => invocation === invocations[at]);
  try {
    return { changes: isAsRead ? analysis.changes : new Changes(likeliest, new Budget().spend, disk) };
  } catch (error) {
    if (!(error instanceof PastLimit)) throw error;
    return { changes: analysis.changes, limit: error.message };
  }
}

function placed(invocations: Invocation[], input: GuardInput): Invocation[] {
  const { cwd: start, workspace } = input.call;
  // Where the host does not say which folder a call starts in, the chat's own is the likeliest.
  if (start === UNKNOWN)
    return invocations.map((each) =>
      inFolder(
        each,
        each.cwd.replace(UNKNOWN, () => workspace),
      ),
    );
  if (!invocations.some(({ route }) => route)) return invocations;
  const rehearsal = new Rehearsal();
  return invocations.flatMap((each, at) => rehearsal.run(each, invocations[at + 1]).map((cwd) => inFolder(each, cwd)));
}

function inFolder(invocation: Invocation, cwd: string): Invocation {
  return cwd === invocation.cwd ? invocation : { ...invocation, cwd };
}

/** What a removal takes as well, when a name that it is given holds a blank and is split there. */
function strayRemovals(invocation: Invocation, input: GuardInput): Invocation[] {
  if (!invocation.splitsNames) return [];
  const { disk, allowance } = belongingsIn(input);
  return touchesOf(invocation).flatMap(({ kind, path, tree }) => {
    const expansion = kind === 'remove' ? expand(path, disk, allowance) : undefined;
    const pieces = expansion ? piecesOf(expansion, invocation.cwd).filter((piece) => disk.exists(piece)) : [];
    return pieces.length ? { ...invocation, program: 'rm', args: [...(tree ? ['-r'] : []), '--', ...pieces] } : [];
  });
}
