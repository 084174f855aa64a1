import { join } from 'node:path/posix';
import { distinctBy } from '../../common/lists.js';
import { onceEach } from '../../common/memo.js';
import type { Allowance, Disk } from '../../disk/disk.js';
import { child, isWithin } from '../../disk/paths.js';
import { isOnFiles, type FileMatch } from '../../engine/shapes/match.js';
import type { ActiveScars } from '../../state/in-force.js';
import type { Scar } from '../../state/scars/scar.js';
import { isOnBranchAt } from '../conditions.js';
import { isInException } from '../exceptions.js';
import { foldersOfPatterns, matcherOf, sitesOf } from '../file-matches.js';
import type { GuardInput } from '../input.js';
import { isInstalled } from '../protected-patterns.js';
import { placesAllowance } from '../places/losses.js';
import { exceptionsOf } from '../scars.js';

// Which files `scar hide` keeps from the model.

/** What one scar hides in one working tree. */
export interface Hiding {
  scar: Scar;
  /** The files or folders outside of which it hides nothing. */
  starts: string[];
  /** Whether a path is hidden. The path must have no link among its folders, and need not exist. */
  hides(path: string, isFolder?: boolean): boolean;
  /** Whether a search for its files leaves out a folder. */
  skips(folder: string): boolean;
}

export interface HiddenFile {
  /** The path may be a link. */
  path: string;
  scar: Scar;
}

const hidingScarsIn = onceEach(({ scars }: ActiveScars) =>
  scars.flatMap((scar) => (isOnFiles(scar.match) && scar.match.stops === 'reading' ? { scar, match: scar.match } : [])),
);

/**
 * Whether any scar hides files, without a look at the disk. A rules file's scars count once `scarsInForce` has added
 * them.
 */
export function hidesAnything(active: ActiveScars): boolean {
  return hidingScarsIn(active).length > 0;
}

/** A rule that names no project holds in the chat's, and in the repository of each path in `near`. */
export function hidingsOf(input: GuardInput, near: string[] = []): Hiding[] {
  return hidingScarsIn(input.active).flatMap(({ scar, match }) => {
    const places = sitesOf(match, near, input).map(({ path }) => path);
    return places.map((place) => hidingAt(place, places, scar, match, input));
  });
}

function hidingAt(place: string, places: string[], scar: Scar, match: FileMatch, input: GuardInput): Hiding {
  const { disk } = input;
  const isExcepted = (path: string): boolean =>
    isInException({ real: path, rest: [] }, exceptionsOf(scar, input), input);
  if (match.kind === 'path') {
    const names = disk.namesOf(place);
    const hides = (path: string): boolean => names.some((name) => isWithin(path, name)) && !isExcepted(path);
    return { scar, starts: [disk.real(place, disk.isFolder(place))], hides, skips: isExcepted };
  }
  const top = disk.real(place);
  const matches = matcherOf(match, top);
  // A worktree that lies inside this one is matched from its own top.
  const inner = places.filter((other) => other !== place && isWithin(other, place));
  const isFree = (path: string): boolean => inner.some((other) => isWithin(path, other)) || isExcepted(path);
  return {
    scar,
    starts: foldersOfPatterns(match).map((folder) => join(top, folder)),
    hides: (path, isFolder) => matches(path, isFolder) && !isFree(path),
    skips: (folder) => isFree(folder) || (isInstalled(folder, match, disk) && !matches(folder, true)),
  };
}

/** The hidden files at or under a real path, shallowest first, as far as the allowance goes. */
export function* filesHiddenIn(path: string, hiding: Hiding, disk: Disk, allowance: Allowance): Generator<string> {
  const starts = hiding.starts.flatMap((start) => (isWithin(path, start) ? path : isWithin(start, path) ? start : []));
  const folders = starts.filter((start) => disk.isFolder(start));
  yield* starts.filter((start) => !folders.includes(start) && disk.exists(start) && hiding.hides(start));
  for (const folder of folders) {
    for (const each of disk.list(disk.entry(folder), allowance) ?? []) {
      const inside = child(folder, each.name);
      if (!each.isDirectory()) {
        if (hiding.hides(inside)) yield inside;
      } else if (!hiding.skips(inside)) folders.push(inside);
    }
  }
}

/** Every hidden file that is on the disk now. A pattern costs a walk of its project, of at most 50,000 names. */
export function hiddenFiles(input: GuardInput): HiddenFile[] {
  const files = hidingsOf(input).flatMap((hiding) =>
    [...filesHiddenIn('/', hiding, input.disk, placesAllowance())]
      .filter((path) => isOnBranchAt(hiding.scar, path, input))
      .map((path) => ({ path, scar: hiding.scar })),
  );
  return distinctBy(files, ({ path }) => path);
}
