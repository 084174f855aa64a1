import { hash } from 'node:crypto';
import { lstatSync, readdirSync } from 'node:fs';
import type { NotKept, Version } from '../../proto/journal.js';
import { Disk } from '../disk/disk.js';
import { linkTarget } from '../disk/look.js';
import { nameOfBytes, onDisk } from '../disk/names.js';
import { child, IS_MAC } from '../disk/paths.js';
import { Repository } from '../programs/git/repository.js';
import { hasNameOfOutput } from './build-output.js';
import { isRebuilt } from './unfollowed.js';
import { versionOf } from './version.js';
import { isUndoTemporary } from './undo/wanted.js';

// The jobs that ask the disk about names. They take and give plain data, and may run on any thread.

/** A job does the first of its items that fit in its time, and says how many those are. */
export interface Batch<Item> {
  items: Item[];
  ms: number;
  /** The job runs on the main thread, so it stops before an item that may be slow. */
  isHurried: boolean;
}

export interface Visit {
  folder: string;
  /** The names to look at. If absent, all that are in the folder. */
  names?: string[];
  /** The digest of the listing that the index has. */
  digest?: string;
  /** It has yet to be decided whether the folder is followed. */
  isUndecided?: boolean;
  /** Names that are not even asked about, since they may be dead mounts. */
  avoided?: string[];
}

export type Listing =
  | { entries: [name: string, Version | undefined][]; digest?: string; changedAt?: number }
  | { isUnchanged: true }
  | { isGone: true }
  | { notKept: NotKept };

/** A folder's own size grows with its names, by some 30 bytes each. */
const HURRIED = { folderBytes: 32_768, names: 1000 };
/** The most names that a project may have. */
export const MAX_NAMES = 100_000;

const SYNCED = /\/(Desktop|Documents|Library\/Mobile Documents|Library\/CloudStorage)\//;

export const codeOf = (error: unknown): string => (error as NodeJS.ErrnoException).code ?? 'an error';
export const isMissing = (error: unknown): boolean => ['ENOENT', 'ENOTDIR'].includes(codeOf(error));

/** Does `work` on items until the time is up or it returns undefined. */
export function inTime<Item, Result>({ items, ms }: Batch<Item>, work: (item: Item) => Result | undefined): Result[] {
  const end = performance.now() + ms;
  const results: Result[] = [];
  for (const item of items) {
    const result = work(item);
    if (result === undefined) break;
    results.push(result);
    if (performance.now() > end) break;
  }
  return results;
}

/** Undefined if nothing is there. Throws if that cannot be told. */
export function versionAt(path: string): Version | undefined {
  try {
    const stats = lstatSync(onDisk(path), { throwIfNoEntry: false });
    const version = stats && versionOf(stats);
    if (version?.kind === 'link') version.target = linkTarget(path);
    // A Mac gives a file no blocks while only the cloud holds it.
    if (version?.kind === 'file' && version.size > 0 && stats?.blocks === 0 && IS_MAC && SYNCED.test(path)) {
      version.notKept = { reason: 'placeholder' };
    }
    return version;
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

function namesIn(folder: string): string[] {
  const names = readdirSync(onDisk(folder));
  return names.some((name) => name.includes('\uFFFD')) ? readdirSync(onDisk(folder), 'buffer').map(nameOfBytes) : names;
}

function digestOf(entries: [string, Version | undefined][]): string {
  const numbers = new Float64Array(entries.length * 4);
  for (const [at, [, version]] of entries.entries()) {
    if (version) numbers.set([version.size, version.mtime, version.ctime, version.inode], at * 4);
  }
  const names = Buffer.from(entries.map(([name]) => name).join('/'));
  return hash('md5', Buffer.concat([names, Buffer.from(numbers.buffer)]), 'base64');
}

function list({ folder, names, digest, isUndecided, avoided = [] }: Visit, isHurried: boolean): Listing | undefined {
  const mayBeSlow = (): boolean =>
    (isUndecided === true && hasNameOfOutput(folder)) || lstatSync(onDisk(folder)).size > HURRIED.folderBytes;
  if (isHurried && !names && mayBeSlow()) return undefined;
  const all = names ?? namesIn(folder);
  if (isHurried && all.length > HURRIED.names) return undefined;
  if (isUndecided && isRebuilt(folder, all)) return { notKept: { reason: 'not-followed' } };
  if (all.length > MAX_NAMES) return { notKept: { reason: 'too-many' } };

  const asked = all.filter((name) => !avoided.includes(name) && !isUndoTemporary(name));
  const entries = asked.map((name): [string, Version | undefined] => [name, versionAt(child(folder, name))]);
  const found = names ? undefined : digestOf(entries);
  if (found && found === digest) return { isUnchanged: true };
  return { entries, digest: found, changedAt: versionAt(folder)?.ctime };
}

export function survey(batch: Batch<Visit>): Listing[] {
  return inTime(batch, (visit): Listing | undefined => {
    try {
      return list(visit, batch.isHurried);
    } catch (error) {
      return isMissing(error) ? { isGone: true } : { notKept: { reason: 'unreadable', code: codeOf(error) } };
    }
  });
}

/** What is at some paths. A result is empty if that cannot be told. */
export function inspect(batch: Batch<string>): { version?: Version; isKnown?: true }[] {
  return inTime(batch, (path) => {
    try {
      return { version: versionAt(path), isKnown: true };
    } catch {
      return {};
    }
  });
}

/** For each folder, the files that git tracks in its repository. */
export function tracked(batch: Batch<string>): [path: string, size: number, mtime: number][][] {
  return inTime(batch, (folder) => {
    if (batch.isHurried) return undefined;
    const repository = Repository.around(folder, new Disk());
    if (!repository) return [];
    return [...repository.tracked].map(([name, { size, modified }]) => [child(repository.top, name), size, modified]);
  });
}
