import { hash } from 'node:crypto';
import { closeSync, constants, openSync, statfsSync } from 'node:fs';
import type { NotKept, Version } from '../../proto/journal.js';
import { onDisk } from '../disk/names.js';
import { CHUNK_BYTES, chunksOf, Contents, hashOf, inFolderOf, roomFor } from './contents.js';
import { DATABASE_HEADER, filesOfDatabase, isSharedMemory, mainFileOf, SMALLEST_PAGE } from './database.js';
import { codeOf, inTime, versionAt, type Batch } from './survey.js';
import { hasSameStamp, isOnlyInCloud, tickOf } from './version.js';

// The job that puts files into the store. It may run on any thread.

export interface ReadOrder extends Batch<string> {
  store: string;
  /** The most bytes of one file. */
  maxBytes: number;
  /** The most that all of them may take up. */
  room: number;
  /** What must stay free on the store's disk. */
  freeBytes: number;
}

export interface ReadResult {
  /** The file, or all the files of its database. Empty if it cannot even be told what is there. */
  versions: [path: string, Version | undefined][];
  /** By how much the store has grown. */
  added: number;
}

/** Without O_NONBLOCK, a pipe that has taken a file's place would hang. */
const READ = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
const ATTEMPTS = 3;

export function withFile<T>(path: string, work: (file: number) => T): T {
  const file = openSync(onDisk(path), READ);
  try {
    return work(file);
  } finally {
    closeSync(file);
  }
}

/** Thrown for a file that is left out. */
class NotKeptError extends Error {
  constructor(readonly notKept: NotKept) {
    super(notKept.reason);
  }
}

class FileReader {
  private readonly contents: Contents;
  private room: number;
  private free: number;
  private added = 0;
  /** A database is read once, for whichever of its files comes first. */
  private readonly done = new Set<string>();

  constructor(private readonly order: ReadOrder) {
    this.contents = new Contents(order.store);
    this.room = order.room;
    this.free = freeBytesIn(order.store) - order.freeBytes;
  }

  /** Reads one file or database. Undefined if that is too much work for the main thread. */
  read(path: string): ReadResult | undefined {
    if (this.done.has(path)) return { versions: [], added: 0 };
    this.added = 0;
    try {
      const main = mainFileOf(path);
      const first = versionAt(main);
      const isDatabase = holdsDatabase(main, first);
      const paths = isDatabase ? filesOfDatabase(main) : [path];
      const versions = this.readTogether(
        paths,
        paths.map((each) => (each === main ? first : versionAt(each))),
      );
      if (!versions) return undefined;
      if (isDatabase && versions[0]) versions[0].isDatabase = true;
      for (const each of paths) this.done.add(each);
      return { versions: paths.map((each, at) => [each, versions[at]]), added: this.added };
    } catch {
      return { versions: [], added: this.added };
    }
  }

  /** Files are one version only if none of them changed while they were read. */
  private readTogether(paths: string[], seen: (Version | undefined)[]): (Version | undefined)[] | undefined {
    const [main = ''] = paths;
    let versions = seen;
    for (let attempt = 1; ; attempt++) {
      const files = versions.filter((version): version is Version => version?.kind === 'file');
      const bytes = files.reduce((sum, { size }) => sum + size, 0);
      const isTooLarge = files.some(({ size }) => size > this.order.maxBytes);
      if (this.order.isHurried && bytes > CHUNK_BYTES && !isTooLarge) return undefined;

      let notKept: NotKept | undefined = isTooLarge ? { reason: 'too-large' } : this.keepAll(paths, versions);
      const now = isTooLarge ? versions : paths.map(versionAt);
      const isSteady = paths.every((path, at) => isSharedMemory(path, main) || hasSameStamp(versions[at], now[at]));
      if (!isSteady) notKept = { reason: 'still-changing' };
      if (!notKept) {
        this.room -= files.reduce((sum, { size }) => sum + roomFor(size), 0);
        return versions;
      }
      if (notKept.reason !== 'still-changing' || attempt === ATTEMPTS) {
        return now.map((version) => (version?.kind === 'file' ? { ...version, notKept } : version));
      }
      versions = now;
    }
  }

  /** Gives each version its hash, or returns why not all can be kept. */
  private keepAll(paths: string[], versions: (Version | undefined)[]): NotKept | undefined {
    const files = paths.flatMap((path, at) => (versions[at]?.kind === 'file' ? { path, version: versions[at] } : []));
    try {
      if (files.some(({ version }) => isOnlyInCloud(version))) return { reason: 'placeholder' };
      if (files.reduce((sum, { version }) => sum + roomFor(version.size), 0) > this.room) return { reason: 'no-room' };
      for (const { path, version } of files) this.keep(path, version);
      // Times cannot show a second write in the same tick, and half a transaction would be a corrupt database.
      const doubtful = files.filter(({ path, version }) => version.isYoung && !isSharedMemory(path, paths[0] ?? ''));
      const differs = ({ path, version }: (typeof files)[number]): boolean =>
        withFile(path, (file) => hashOf(chunksOf(file, version.size))) !== version.hash;
      return paths.length > 1 && doubtful.some(differs) ? { reason: 'still-changing' } : undefined;
    } catch (error) {
      return error instanceof NotKeptError ? error.notKept : { reason: 'unreadable', code: codeOf(error) };
    }
  }

  private keep(path: string, version: Version): void {
    const { size, ctime } = version;
    if (Math.abs(Date.now() - ctime) < tickOf(ctime)) version.isYoung = true;
    const whole = size <= CHUNK_BYTES ? withFile(path, (file) => Buffer.concat([...chunksOf(file, size)])) : undefined;
    const digest = whole ? hash('sha256', whole) : withFile(path, (file) => hashOf(chunksOf(file, size)));
    version.hash = digest;
    if (this.contents.has(digest, size)) return;

    if (roomFor(size) > this.free) throw new NotKeptError({ reason: 'no-room' });
    if (whole) storing(() => this.contents.addWhole(digest, whole));
    else version.hash = withFile(path, (file) => storing(() => this.contents.add(chunksOf(file, size))));
    this.free -= roomFor(size);
    this.added += roomFor(size);
  }
}

function storing<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw (error as NodeJS.ErrnoException).syscall === 'read' ? error : new NotKeptError({ reason: 'no-room' });
  }
}

function holdsDatabase(path: string, version: Version | undefined): boolean {
  try {
    if (version?.kind !== 'file' || !version.size || version.size % SMALLEST_PAGE || isOnlyInCloud(version))
      return false;
    return withFile(path, (file) => Buffer.concat([...chunksOf(file, DATABASE_HEADER.length)])).equals(DATABASE_HEADER);
  } catch {
    return false;
  }
}

export function freeBytesIn(store: string): number {
  try {
    const { bavail, bsize } = inFolderOf(`${store}/any`, () => statfsSync(store));
    return bavail * bsize;
  } catch {
    return 0;
  }
}

export function read(order: ReadOrder): ReadResult[] {
  const reader = new FileReader(order);
  return inTime(order, (path) => reader.read(path));
}
