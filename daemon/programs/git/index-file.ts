import { join } from 'node:path/posix';
import type { Disk } from '../../disk/disk.js';
import { nameOfBytes } from '../../disk/names.js';
import { Cursor } from './cursor.js';

// git's index, in versions 2 to 4, whole or split. gitformat-index(5) gives the format.

const MAX_INDEX_BYTES = 64_000_000;
const HEADER_BYTES = 12;
const STAT_BYTES = 40;
const HAS_MORE_FLAGS = 0x4000;
const SUBMODULE_MODE = 0o160000;

/** What git saw of a file when it last found it unchanged, and the id of the content that it has for it. */
export interface IndexEntry {
  /** In Unix milliseconds. */
  modified: number;
  size: number;
  id: string;
  isSubmodule: boolean;
}

function entriesAt(cursor: Cursor, hashBytes: number): [string, IndexEntry][] {
  const version = cursor.bytes.readUInt32BE(4);
  const entries: [string, IndexEntry][] = [];
  let path: Buffer = Buffer.alloc(0);
  for (let left = cursor.bytes.readUInt32BE(8); left > 0; left--) {
    const start = cursor.at;
    const stat = cursor.take(STAT_BYTES);
    const id = cursor.take(hashBytes).toString('hex');
    if (cursor.take(2).readUInt16BE() & HAS_MORE_FLAGS) cursor.take(2);
    // Version 4 says how much to cut off the path before, and the others pad each entry to eight bytes.
    const kept = path.subarray(0, version === 4 ? path.length - cursor.shortNumber() : 0);
    path = Buffer.concat([kept, cursor.untilZero()]);
    if (version !== 4) cursor.at = start + Math.ceil((cursor.at - start) / 8) * 8;
    const modified = stat.readUInt32BE(8) * 1000 + stat.readUInt32BE(12) / 1e6;
    const isSubmodule = stat.readUInt32BE(24) === SUBMODULE_MODE;
    entries.push([nameOfBytes(path), { modified, size: stat.readUInt32BE(36), id, isSubmodule }]);
  }
  return entries;
}

/** The positions that are set in a bitmap of git's, which has runs of equal words, each followed by some plain words. */
function positionsAt(cursor: Cursor, most: number): Set<number> {
  const positions = new Set<number>();
  cursor.number();
  let position = 0;
  for (let words = cursor.number(); words > 0; words--) {
    const marker = cursor.take(8).readBigUInt64BE();
    const runEnd = position + Number((marker >> 1n) & 0xffffffffn) * 64;
    if (marker & 1n) while (position < Math.min(runEnd, most)) positions.add(position++);
    position = runEnd;
    for (let plain = Number(marker >> 33n); plain > 0; plain--, words--) {
      const word = cursor.take(8).readBigUInt64BE();
      for (let bit = 0n; bit < 64n; bit++, position++) if ((word >> bit) & 1n) positions.add(position);
    }
  }
  // Skips the bitmap's last field, which says where its last run starts.
  cursor.number();
  return positions;
}

export interface Index {
  /** By their path from the top. */
  files: Map<string, IndexEntry>;
  /** The folders in which nothing has been staged since git last wrote a tree, as it does for a commit. The top is `.`. */
  settledFolders: Set<string>;
}

/** The cache of trees lists each folder before those in it, with a count of -1 if it is out of date. */
function settledFoldersAt(cursor: Cursor, hashBytes: number): Set<string> {
  const settled = new Set<string>();
  const parents: string[] = ['.'];
  while (cursor.at < cursor.bytes.length) {
    const folder = join(parents.pop() ?? '.', nameOfBytes(cursor.untilZero()));
    const [files = -1, folders = 0] = cursor
      .take(cursor.bytes.indexOf('\n', cursor.at) + 1 - cursor.at)
      .toString()
      .split(' ')
      .map(Number);
    if (files >= 0) {
      settled.add(folder);
      cursor.take(hashBytes);
    }
    for (let left = Math.min(folders, cursor.bytes.length - parents.length); left > 0; left--) parents.push(folder);
  }
  return settled;
}

/** Empty if it cannot be read. */
export function readIndex(gitFolder: string, hashBytes: number, disk: Disk): Index {
  const open = (name: string): Cursor =>
    new Cursor(disk.bytes(`${gitFolder}/${name}`, MAX_INDEX_BYTES) ?? Buffer.alloc(0), HEADER_BYTES);
  try {
    const cursor = open('index');
    let entries = entriesAt(cursor, hashBytes);
    let settledFolders = new Set<string>();
    while (cursor.at < cursor.bytes.length - hashBytes) {
      const [name, size] = [cursor.take(4).toString(), cursor.number()];
      const extension = new Cursor(cursor.take(size), 0);
      if (name === 'TREE') settledFolders = settledFoldersAt(extension, hashBytes);
      if (name !== 'link') continue;
      const shared = entriesAt(open(`sharedindex.${extension.take(hashBytes).toString('hex')}`), hashBytes);
      const deleted = positionsAt(extension, shared.length);
      // The first entries have no name, and are newer forms of shared ones.
      for (const [at, position] of [...positionsAt(extension, shared.length)].entries()) {
        const [old, newer] = [shared[position], entries[at]];
        if (old && newer) old[1] = newer[1];
      }
      entries = [...shared.filter((_, position) => !deleted.has(position)), ...entries.filter(([path]) => path)];
    }
    return { files: new Map(entries), settledFolders };
  } catch (error) {
    if (error instanceof RangeError) return { files: new Map(), settledFolders: new Set() };
    throw error;
  }
}
