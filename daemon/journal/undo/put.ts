import { chmodSync, closeSync, lchownSync, linkSync, lutimesSync, mkdirSync, openSync, renameSync } from 'node:fs';
import { rmdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path/posix';
import type { Version } from '../../../proto/journal.js';
import { causeOf } from '../../common/files.js';
import { statOf } from '../../disk/look.js';
import { onDisk } from '../../disk/names.js';
import { child } from '../../disk/paths.js';
import { supervised, supervisor } from '../../disk/supervisor.js';
import { Contents, flushFile } from '../contents.js';
import { hasSameStamp, versionOf } from '../version.js';
import { obstacleAbove, WORK_A_BYTE, WORK_A_FILE, type Obstacle, type UndoPlan, type Write } from './plan.js';
import { UNDO_TEMPORARY } from './wanted.js';

// Putting files back. Each is written beside its place and then renamed, which replaces a link and never follows it.

export interface PutOrder {
  store: string;
  /** Each `replaces` is in the store by now. */
  writes: Write[];
  /** The hashes of the newer work among those, and the file that says where it was. Both must outlast a power cut. */
  saved: string[];
  record: string;
  /** Holds one number, the count of finished writes. It is shared with the thread that asked for the undo. */
  progress: Int32Array;
}

class Obstructed extends Error {
  constructor(readonly obstacle: Obstacle) {
    super(obstacle.reason);
  }
}

function obstacleIn(error: unknown): Obstacle {
  if (error instanceof Obstructed) return error.obstacle;
  return { reason: 'unwritable', cause: (error as NodeJS.ErrnoException).code ?? causeOf(error) };
}

/** Throws unless the path is as it was planned and saved, since a program may have written there meanwhile. */
function requireUnchanged({ path, replaces, version, isModeOnly }: Write): void {
  const obstacle = obstacleAbove(path);
  if (obstacle) throw new Obstructed(obstacle);
  const stats = statOf(path);
  const now = stats ? versionOf(stats) : undefined;
  // Taking away one name of a file changes the ctime of its others.
  const isSaved = hasSameStamp(replaces, now && replaces?.links ? { ...now, ctime: replaces.ctime } : now);
  const isExpected = isModeOnly ? now?.kind === version?.kind : stats === null || (now !== undefined && isSaved);
  if (!isExpected) throw new Obstructed({ reason: 'changed' });
}

function setAttributes(path: string, { kind, mode, uid, gid, mtime }: Version): void {
  if (process.getuid?.() === 0) lchownSync(onDisk(path), uid, gid);
  if (kind !== 'link') chmodSync(onDisk(path), mode);
  lutimesSync(onDisk(path), mtime / 1000, mtime / 1000);
}

class Writer {
  readonly failed: UndoPlan['left'] = [];
  private readonly contents: Contents;
  /** For each file with hard links, the first of its names that was put back. */
  private readonly firstNames = new Map<string, string>();
  private readonly folders: [path: string, version: Version][] = [];

  constructor(private readonly order: PutOrder) {
    this.contents = new Contents(order.store);
  }

  /** Nothing is replaced until all of them are written beside their places, so a full disk leaves a unit as it was. */
  putTogether(name: string, writes: Write[]): void {
    const temporaries = new Map<Write, string>();
    try {
      for (const write of writes) {
        requireUnchanged(write);
        this.prepare(write, temporaries);
        Atomics.add(this.order.progress, 0, 1);
      }
      const files = writes.filter(({ version, isModeOnly }) => !isModeOnly && version?.kind !== 'folder');
      files.forEach(requireUnchanged);
      // A database must never meet the log of another version, so the removals come first.
      for (const { path, version, replaces } of files.toReversed()) {
        if (replaces?.kind === 'folder') rmdirSync(onDisk(path));
        else if (!version) rmSync(onDisk(path), { force: true });
      }
      for (const [{ path, version }, temporary] of temporaries) {
        renameSync(onDisk(temporary), onDisk(path));
        if (version?.links) this.firstNames.set(`${version.inode} ${version.hash}`, path);
      }
    } catch (error) {
      this.failed.push({ path: name, obstacle: obstacleIn(error) });
      for (const temporary of temporaries.values()) removeTemporary(temporary);
    }
  }

  /** A folder's mode and time are set last: filling it needs write permission, and changes its time. */
  finishFolders(): void {
    for (const [path, version] of this.folders.reverse()) {
      try {
        requireUnchanged({ path, version, isModeOnly: true });
        setAttributes(path, version);
      } catch (error) {
        this.failed.push({ path, obstacle: obstacleIn(error) });
      }
    }
  }

  private prepare(write: Write, temporaries: Map<Write, string>): void {
    const { path, version, isModeOnly } = write;
    if (!version) return;
    mkdirSync(onDisk(dirname(path)), { recursive: true });
    if (version.kind === 'folder') {
      if (!isModeOnly) {
        rmSync(onDisk(path), { force: true });
        mkdirSync(onDisk(path), { mode: 0o700 });
      }
      // The call may have made it read-only.
      if (isModeOnly) chmodSync(onDisk(path), version.mode | 0o700);
      this.folders.push([path, version]);
    } else if (isModeOnly) chmodSync(onDisk(path), version.mode);
    else {
      const temporary = child(dirname(path), `${UNDO_TEMPORARY}${temporaries.size || ''}`);
      temporaries.set(write, temporary);
      this.writeTemporary(temporary, version);
    }
  }

  private writeTemporary(temporary: string, version: Version): void {
    const { kind, target = '', hash = '', inode, links } = version;
    const sameFile = links && this.firstNames.get(`${inode} ${hash}`);
    rmSync(onDisk(temporary), { force: true });
    if (kind === 'link') symlinkSync(onDisk(target), onDisk(temporary));
    else if (sameFile) linkSync(onDisk(sameFile), onDisk(temporary));
    else {
      const file = openSync(onDisk(temporary), 'wx', 0o600);
      try {
        for (const chunk of this.contents.read(hash)) writeFileSync(file, chunk);
      } finally {
        closeSync(file);
      }
    }
    setAttributes(temporary, version);
  }
}

function removeTemporary(temporary: string): void {
  try {
    rmSync(onDisk(temporary), { force: true });
  } catch {
    // The fault that kept it from being written has been reported.
  }
}

function putAll(order: PutOrder): UndoPlan['left'] {
  try {
    for (const hash of order.saved) new Contents(order.store).flush(hash);
    if (order.saved.length) flushFile(order.record);
  } catch {
    return order.writes.map(({ path, unit = path }) => ({ path: unit, obstacle: { reason: 'not-saved' } }));
  }
  const writer = new Writer(order);
  const groups = new Map<string, Write[]>();
  for (const write of order.writes) {
    const name = write.unit ?? write.path;
    if (!groups.get(name)?.push(write)) groups.set(name, [write]);
  }
  for (const [name, writes] of groups) writer.putTogether(name, writes);
  writer.finishFolders();
  return writer.failed;
}

/** Returns what could not be put back. A unit that fails is named once, for all its files. */
export function putFiles(order: PutOrder): UndoPlan['left'] {
  if (!supervisor?.beforeWork) return putAll(order);

  // The main thread may drop a job at any look, which must not happen between two writes. So the supervisor is shown
  // every path first.
  supervisor.beforeWork(order.saved.length ? Infinity : 0);
  for (const { path, version } of order.writes) {
    supervisor.beforeWork(WORK_A_FILE + (version?.size ?? 0) * WORK_A_BYTE);
    statOf(path);
  }
  return supervised({ beforeLook: () => undefined }, () => putAll(order));
}
