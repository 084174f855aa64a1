// Asks the file system about one name at a time.
import {
  accessSync,
  closeSync,
  constants,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  readSync,
  statSync,
  type Dirent,
  type Stats,
} from 'node:fs';
import { dirname } from 'node:path/posix';
import { UNKNOWN } from '../common/unknown.js';
import { nameOfBytes, onDisk } from './names.js';
import { supervisor } from './supervisor.js';

export type { Dirent, Stats };

/** In a call these are its own streams. On the disk they would lead to the daemon's open files. */
const STREAM = /^\/dev\/(?:fd(?:\/|$)|std(?:in|out|err)$)/;

/** Every look at the disk goes through here. */
function look<T>(path: string, opens: boolean, ask: () => T): T | undefined {
  supervisor?.beforeLook(path, opens);
  try {
    return ask();
  } catch {
    return undefined;
  } finally {
    supervisor?.afterLook?.();
  }
}

/** The stats of a name, without following a link. Null if it is missing, and undefined if that cannot be told. */
export function statOf(path: string): Stats | null | undefined {
  // A folder that only running the call would name has no place on the disk, and asking would cost a worker.
  if (STREAM.test(path) || path.startsWith(UNKNOWN)) return null;
  const seen = supervisor?.seen;
  if (seen?.has(path)) return seen.get(path) as Stats | null | undefined;
  const isInMissingFolder = seen?.get(dirname(path)) === null;
  const stats = isInMissingFolder
    ? null
    : look(path, false, () => lstatSync(onDisk(path), { throwIfNoEntry: false }) ?? null);
  seen?.set(path, stats);
  return stats;
}

/** The stats of what a name leads to, after following links. */
export function statBehind(path: string): Stats | undefined {
  const stats = statOf(path) ?? undefined;
  return stats?.isSymbolicLink() ? opening(path, () => statSync(onDisk(path), { throwIfNoEntry: false })) : stats;
}

function opening<T>(path: string, ask: () => T): T | undefined {
  return look(path, true, ask);
}

export function listing(folder: string): Dirent[] | undefined {
  return opening(folder, () => {
    const names = readdirSync(onDisk(folder), { withFileTypes: true });
    if (!names.some(({ name }) => name.includes('\uFFFD'))) return names;
    const raw = readdirSync(onDisk(folder), { withFileTypes: true, encoding: 'buffer' });
    return raw.map((each) => Object.assign(each as unknown as Dirent, { name: nameOfBytes(each.name) }));
  });
}

export function linkTarget(link: string): string {
  return nameOfBytes(readlinkSync(onDisk(link), 'buffer'));
}

/** Null unless the name is a symlink that can be read. */
export function targetIfLink(path: string): string | null {
  return statOf(path)?.isSymbolicLink() ? (look(path, false, () => linkTarget(path)) ?? null) : null;
}

export function contentOf(file: string): Buffer | undefined {
  return opening(file, () => readFileSync(onDisk(file)));
}

export function partOf(file: string, position: number, length: number): Buffer | undefined {
  return opening(file, () => {
    const bytes = Buffer.alloc(length);
    const opened = openSync(onDisk(file), 'r');
    try {
      return bytes.subarray(0, readSync(opened, bytes, 0, length, position));
    } finally {
      closeSync(opened);
    }
  });
}

export function canWriteIn(folder: string): boolean {
  const check = (): boolean => {
    accessSync(onDisk(folder), constants.W_OK | constants.X_OK);
    return true;
  };
  return opening(folder, check) ?? false;
}
