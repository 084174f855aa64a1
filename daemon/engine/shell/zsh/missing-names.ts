// `dirs="dist build"; rm -rf $dirs` is ordinary bash. zsh would look for one thing called `dist build`, and find none.
// That is safe, and must not stop a call whose real targets are spared or excepted.
import { setOf } from '../../../common/lists.js';
import { isFixed } from '../../../common/unknown.js';
import type { Disk } from '../../../disk/disk.js';
import { pathIn } from '../../../disk/paths.js';
import { namedEffectsOf } from '../../../programs/table.js';
import { foldersOf, type Invocation } from '../../invocation.js';

/** Their words are paths, or names that hold no blank. To other programs such a word may be code or SQL. */
const TAKES_NAMES = setOf('chgrp chmod chown docker git helm kill kubectl podman rm rmdir shred systemctl unlink');
const MAX_COMPARED = 100;

const hasBlank = (word: string): boolean => /\s/.test(word);

/**
 * Returns a test of whether an invocation that only zsh would run differs from bash's only by names that do not exist.
 */
export function missingNamesTest(bash: Invocation[], zsh: Invocation[], disk?: Disk): (each: Invocation) => boolean {
  if (!disk) return () => false;
  // What is moved, copied or linked may take any name.
  const firstMove = zsh.findIndex((invocation) => namedEffectsOf(invocation).some(({ from }) => from));
  const beforeMoves = new Set(firstMove < 0 ? zsh : zsh.slice(0, firstMove));
  const twinsOf = new Map<string, Invocation[]>();
  const placeOf = ({ program, line, file, doubtful }: Invocation): string => [program, line, file, doubtful].join();
  for (const invocation of bash) {
    const twins = twinsOf.get(placeOf(invocation)) ?? [];
    if (twins.length < MAX_COMPARED) twinsOf.set(placeOf(invocation), [...twins, invocation]);
  }
  const isMissing = (path: string): boolean =>
    isFixed(path) && disk.locate(path, false, true).every(({ real, rest }) => !rest.length && !disk.exists(real));

  return (invocation) => {
    if (invocation.remote || !beforeMoves.has(invocation)) return false;
    const { program, args, matchesHidden } = invocation;
    const folders = foldersOf(invocation);
    // zsh has no item 0, so `rm ${list[0]}` gives rm an empty word, or none.
    const words = new Set(args.filter((word) => !hasBlank(word) && (word || program !== 'rm')));
    const twins = (twinsOf.get(placeOf(invocation)) ?? []).filter(
      (twin) => new Set(twin.args.filter((word) => words.has(word))).size === words.size,
    );
    if (twins.length && folders.every((folder) => hasBlank(folder) && isMissing(folder))) return true;
    const names = args.filter(hasBlank);
    return (
      TAKES_NAMES.has(program) &&
      (names.length > 0 || program === 'rm') &&
      twins.some((twin) => foldersOf(twin).join() === folders.join() && twin.matchesHidden === matchesHidden) &&
      names.every((name) => folders.every((folder) => isMissing(pathIn(folder, name))))
    );
  };
}
