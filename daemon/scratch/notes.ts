import type { ChatChanges, ChatNotes } from '../../proto/notes.js';
import { isKnown } from '../common/unknown.js';
import { foldersProvenBy } from './caches.js';
import { isExpendable, ownershipIn, type AnalysedCall, type Ownership } from './ownership.js';

// What a call's text would do to the person's files. It is noted before the call, whose end may never be reported,
// and since the journal does not follow the inside of a cache, or all that a call can remove.

type Mark = [path: string, why: ChatNotes['unfit'][string]['why']];

const MAX_DOOMED = 16;
/** Stands for files that cannot be named. No folder has this time, so they always count as removed. */
const UNNAMED = { '/': { changed: -1 } };
/** Well short of the size at which a chat's table drops rows. */
const MAX_UNFIT_CHARACTERS = 400_000;
const ROW_CHARACTERS = 60;

export function scratchNotesOn(input: AnalysedCall): Required<Pick<ChatChanges, 'unfit' | 'doomed' | 'removed'>> {
  const { chat, analysis } = input;
  const ownership = ownershipIn(input);
  const { plan, scratch } = ownership;
  const at = Date.now();
  const marks = marksIn(ownership);
  // A dropped row would make scar lenient, so past the bound one row at `/` marks everything.
  const paths = marks.length ? [...Object.keys(chat.unfit), ...marks.map(([path]) => path)] : [];
  const isFull = paths.reduce((sum, path) => sum + path.length + ROW_CHARACTERS, 0) > MAX_UNFIT_CHARACTERS;
  const settled = scratch.hasUnnotedRemoval ? Object.keys(chat.doomed) : [];
  return {
    unfit: Object.fromEntries(marks.map(([path, why]) => [isFull ? '/' : path, { why, at }])),
    doomed: {
      ...Object.fromEntries(settled.map((path) => [path, null])),
      ...(plan.isWhole && !analysis.deep.limit ? doomedIn(ownership) : UNNAMED),
    },
    removed: settled.length ? { last: at } : {},
  };
}

function marksIn(ownership: Ownership): Mark[] {
  const { plan, disk, caches, scratch, foreignMoves } = ownership;
  const landings = foreignMoves.flatMap((move) => move.landings ?? []).filter(isKnown);
  const unproven = plan.writes
    .flatMap(({ path }) => foldersProvenBy(path))
    .filter((folder) => disk.isFolder(folder) && !caches.isProven(folder) && !isExpendable(ownership.ownerOf(folder)));
  return [
    ...landings.map((path): Mark => [path, 'moved']),
    ...unproven.map((path): Mark => [path, 'proof']),
    ...scratch.committedIn().map((path): Mark => [path, 'changed']),
  ];
}

/**
 * The person's files that the call would remove, each with its change time, which later shows whether it was removed.
 */
function doomedIn({ losses, foreignMoves, disk }: Ownership): ChatNotes['doomed'] {
  if (foreignMoves.some(({ landings }) => !landings)) return UNNAMED;
  if (losses.some(({ expansion }) => !expansion?.found.length)) return UNNAMED;
  const paths = [...new Set(losses.flatMap(({ expansion }) => expansion?.found ?? []))];
  const theirs = paths.filter((path) => disk.exists(path));
  if (theirs.length > MAX_DOOMED) return UNNAMED;
  return Object.fromEntries(theirs.map((path) => [path, { changed: disk.entry(path).changed }]));
}
