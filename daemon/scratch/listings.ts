import type { Allowance, Disk } from '../disk/disk.js';
import { child } from '../disk/paths.js';
import { BYTECODE, PACKAGES } from './caches.js';

// A birth time cannot tell a new file from one that `sed -i` or a formatter has replaced. Only the names that a folder
// held before the call can, so a fixed amount of listing is spent on each call that runs an unread program.

const MAX_FOLDERS = 24;
const MAX_NAMES = 1500;

/** The names in some folders, by the folder's real path. A slash parts them, which keeps it cheap to pass on. */
export type Listings = Record<string, string>;

export function namesIn(listing: string): string[] {
  return listing ? listing.split('/') : [];
}

export interface ListingPlan {
  /** Listed first. */
  named: string[];
  /** Then these, and what is under them, shallowest first. */
  roots: string[];
  skips(folder: string): boolean;
}

export function listFolders({ named, roots, skips }: ListingPlan, disk: Disk): Listings {
  const listings: Listings = {};
  const allowance: Allowance = { left: MAX_NAMES };
  const descends = new Set(roots);
  const queue = new Set([...roots.slice(0, 1), ...named, ...roots]);
  let visits = 0;
  for (const folder of queue) {
    if (skips(folder)) continue;
    if (++visits > MAX_FOLDERS) break;
    const names = disk.list(disk.entry(folder), allowance);
    if (!names) continue;
    listings[folder] = names.map(({ name }) => name).join('/');
    const inner = descends.has(folder) ? names.filter((each) => each.isDirectory() && !isToolFolder(each.name)) : [];
    for (const { name } of inner) {
      descends.add(child(folder, name));
      queue.add(child(folder, name));
    }
  }
  return listings;
}

/** Leaving a folder out only means that nothing new in it can be claimed. */
function isToolFolder(name: string): boolean {
  return name.startsWith('.') || name === PACKAGES || name === BYTECODE;
}
