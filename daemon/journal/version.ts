import type { Stats } from 'node:fs';
import type { NotKept, Version } from '../../proto/journal.js';

/** What tells one state of a file from the next, without its bytes. */
export type Stamp = Pick<Version, 'kind' | 'size' | 'mtime' | 'ctime' | 'inode'>;

/** Undefined for a pipe, a socket or a device, which the journal passes over. */
export function versionOf(stats: Stats): Version | undefined {
  const kind = stats.isFile() ? 'file' : stats.isDirectory() ? 'folder' : stats.isSymbolicLink() ? 'link' : undefined;
  if (!kind) return undefined;
  const { mode, uid, gid, size, mtimeMs: mtime, ctimeMs: ctime, ino: inode, nlink } = stats;
  const version: Version = { kind, mode: mode & 0o7777, uid, gid, size, mtime, ctime, inode };
  if (kind === 'file' && nlink > 1) version.links = nlink;
  return version;
}

const TICK_MS = { fine: 20, coarse: 2000 };

/** Two writes within one tick of a disk's clock can leave the same times. Some disks count in whole seconds. */
export const tickOf = (time: number): number => (time % 1000 ? TICK_MS.fine : TICK_MS.coarse);

/** ctime catches a write whose mtime was put back, as by `cp -p`. */
export function hasSameStamp(a: Stamp | undefined, b: Stamp | undefined): boolean {
  if (!a || !b) return a === b;
  return a.kind === b.kind && a.size === b.size && a.mtime === b.mtime && a.ctime === b.ctime && a.inode === b.inode;
}

/** Whether two versions hold the same, whatever their modes are. Files that were not read are judged by their times. */
export function hasSameContent(a: Version | undefined, b: Version | undefined): boolean {
  if (!a || !b) return a === b;
  if (a.kind !== b.kind) return false;
  if (a.kind !== 'file') return a.target === b.target;
  return a.hash && b.hash ? a.hash === b.hash : hasSameStamp(a, b);
}

/** Whether going from one to the other is no change that a person would care about. */
export function isSame(a: Version | undefined, b: Version | undefined): boolean {
  return hasSameContent(a, b) && a?.mode === b?.mode;
}

/** Whether a version can be put back. */
export function isKept(version: Version | undefined): version is Version {
  return version !== undefined && !version.notKept;
}

export function isOnlyInCloud({ notKept }: Version): boolean {
  return notKept?.reason === 'placeholder';
}

export function without(version: Version, reason: Exclude<NotKept['reason'], 'unreadable'>): Version {
  return { ...version, notKept: { reason } };
}
