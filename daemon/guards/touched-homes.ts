import { Disk } from '../disk/disk.js';
import { PathIndex } from '../disk/path-index.js';
import type { GuardedHome } from '../state/layout.js';
import type { GuardInput } from './input.js';

const LAYOUT_MS = 1000;

interface HomeIndex {
  disk: Disk;
  homes: PathIndex<GuardedHome>;
  takenAt: number;
}

const surveys = new WeakMap<GuardedHome[], HomeIndex>();

/** Where the guarded files really lie is looked up once a second, since it takes several lstat calls for each. */
function surveyOf(homes: GuardedHome[]): HomeIndex {
  const latest = surveys.get(homes);
  if (latest && performance.now() - latest.takenAt < LAYOUT_MS) return latest;
  const survey: HomeIndex = { disk: new Disk(), homes: new PathIndex(), takenAt: performance.now() };
  for (const home of homes) {
    const paths = [home.home, home.ledger].flatMap((path) => [path, survey.disk.real(path)]);
    for (const path of new Set(paths)) survey.homes.add(path, home);
  }
  surveys.set(homes, survey);
  return survey;
}

export function recentDisk({ homes }: GuardInput): Disk {
  return surveyOf(homes).disk;
}

/** The asker's home, and the others that the call changes something in or above. */
export function touchedHomes({ homes, analysis }: GuardInput): GuardedHome[] {
  const near = new Set(homes.slice(0, 1));
  for (const path of new Set(analysis.effects.changes.map(({ real }) => real))) {
    for (const home of surveyOf(homes).homes.near(path)) near.add(home);
  }
  return [...near];
}
