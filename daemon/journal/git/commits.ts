import type { RefChange } from '../../../proto/refs.js';
import { Recent } from '../../common/recent.js';
import { onDisk } from '../../disk/names.js';
import { gitBytes, objectsNamed } from './ask.js';
import type { Refs } from './refs.js';

// Whether a commit or a stash holds a file's bytes.

/** Beside the commit that is checked out, these many of each kind are searched. */
const SEARCHED = { stashes: 10, branches: 30, ancestors: 20 };
const MAX_LOOKUPS = 20_000;
const MAX_LISTED_BYTES = 32_000_000;

/** A file by its path from the top, with the ids that git may have given its bytes. */
export interface Blob {
  name: string;
  ids: string[];
}

/** A stash keeps the working tree, the index and the untracked files in three commits. */
const partsOfStash = (stash: string): string[] => [stash, `${stash}^2`, `${stash}^3`];

export function commitsIn({ head, stashes, branches }: Pick<Refs, 'head' | 'stashes' | 'branches'>): string[] {
  const ancestors = Array.from({ length: SEARCHED.ancestors }, (_, back) => `${head}~${back + 1}`);
  return [
    ...(head ? [head] : []),
    ...stashes.slice(0, SEARCHED.stashes).flatMap(partsOfStash),
    ...(head ? ancestors : []),
    ...[...branches.values()].slice(0, SEARCHED.branches),
  ];
}

/** The refs as they were before some changes. */
export function refsBefore(now: Refs, changes: RefChange[]): Pick<Refs, 'head' | 'stashes' | 'branches'> {
  const old = { head: now.head, stashes: now.stashes, branches: new Map(now.branches) };
  for (const change of changes.toReversed()) {
    if (change.kind === 'head') old.head = change.before;
    if (change.kind === 'branch' && change.before) old.branches.set(change.name, change.before);
    if (change.kind === 'branch' && !change.before) old.branches.delete(change.name);
    if (change.kind === 'stash')
      old.stashes = change.before ? [change.before, ...old.stashes] : old.stashes.filter((id) => id !== change.after);
  }
  return old;
}

async function heldByAny<B extends Blob>(top: string, commits: string[], blobs: B[]): Promise<B[]> {
  const names = blobs.flatMap(({ name }) => commits.map((commit) => `${commit}:${name}`));
  const found = await objectsNamed(top, names);
  return blobs.filter(({ ids }, at) =>
    found.slice(at * commits.length, (at + 1) * commits.length).some((id) => id && ids.includes(id)),
  );
}

/**
 * The files that one of the commits holds at the same path. The likeliest commit comes first, and `:0` is the index.
 */
export async function heldBy<B extends Blob>(top: string, commits: string[], blobs: B[]): Promise<Set<B>> {
  const [likeliest, ...others] = new Set(commits);
  const held = new Set(likeliest ? await heldByAny(top, [likeliest], blobs) : []);
  const rest = others.length ? blobs.filter((blob) => !held.has(blob)) : [];
  const existing = new Set(await objectsNamed(top, [...new Set(rest.flatMap(({ ids }) => ids))]));
  const possible = rest.filter(({ ids }) => ids.some((id) => existing.has(id)));
  const searched = others.slice(0, Math.max(6, Math.floor(MAX_LOOKUPS / possible.length)));
  for (const blob of await heldByAny(top, searched, possible)) held.add(blob);
  return held;
}

/** The files that a commit has a file for, whatever its bytes are. */
export async function listedBy<B extends { name: string }>(top: string, commit = '', files: B[]): Promise<Set<B>> {
  const found = commit
    ? await objectsNamed(
        top,
        files.map(({ name }) => `${commit}:${name}`),
      )
    : [];
  return new Set(files.filter((_, at) => found[at]));
}

const listings = new Recent<string, Buffer>(MAX_LISTED_BYTES, ({ length }) => length);

/** Like `heldBy` for one commit, but git is asked only once for it, so that an ordinary edit starts no process. */
export async function isAnyHeldBy(top: string, commit: string, blobs: Blob[]): Promise<boolean> {
  const listing =
    listings.get(commit) ?? listings.set(commit, await gitBytes(top, ['ls-tree', '-r', '-z', '--full-tree', commit]));
  return blobs.some(({ name, ids }) => ids.some((id) => listing.includes(onDisk(`${id}\t${name}\0`))));
}
