import { chmodSync, lchownSync, linkSync, lutimesSync, mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path/posix';
import type { CopiedFile } from '../../../proto/copies.js';
import { causeOf } from '../../common/files.js';
import { Disk, type Entry } from '../../disk/disk.js';
import { statOf } from '../../disk/look.js';
import { child, upFrom } from '../../disk/paths.js';
import { onDisk } from '../../disk/names.js';
import { takeContent, withFile } from './content.js';
import {
  bytesFor,
  compareCopy,
  contentOf,
  filesIn,
  isInPlace,
  writeCopy,
  type Holdings,
  type Threatened,
} from './copy.js';

// Putting a copy's files back.

/** Setting a time rounds it. */
const SAME_TIME_MS = 0.01;

export interface RestoreOrder {
  folder: string;
  force: boolean;
  /** Where what it replaces is to be copied, and how large that may be. */
  draft: string;
  room: number;
}

export interface Restored {
  files: number;
  /** What it has left alone, each with a cause that is worded to follow the path. */
  left: [path: string, cause: string][];
  replaced?: Holdings;
  /** Some of what it has replaced was not the call's own output. */
  wasForced: boolean;
}

export const HAS_CHANGED = 'has changed since';

function isAsCallLeftIt({ after }: CopiedFile, { size, modified }: Entry): boolean {
  return after?.size === size && Math.abs(after.modified - modified) < SAME_TIME_MS;
}

/** The paths are real, so a link on the way to one has appeared since. `replaced` are about to become folders again. */
function obstacleAbove(path: string, replaced: Set<string>): string | undefined {
  for (const folder of upFrom(dirname(path)).reverse()) {
    const stats = replaced.has(folder) ? null : statOf(folder);
    if (stats === null) return undefined;
    if (!stats?.isDirectory()) return `lies in ${folder}, which is no longer a folder`;
  }
  return undefined;
}

export function restoreCopy({ folder, force, draft, room }: RestoreOrder): Restored {
  const disk = new Disk();
  const { key, files } = filesIn(folder);
  const left: Restored['left'] = [];
  const due: CopiedFile[] = [];
  const inTheWay = new Map<string, Threatened>();
  const replaced = new Set<string>();
  let wasForced = false;

  for (const file of files.sort((a, b) => a.path.length - b.path.length)) {
    const { path } = file;
    const obstacle = obstacleAbove(path, replaced);
    const now = disk.entry(path);
    const isFree = now.kind === 'missing' || upFrom(dirname(path)).some((each) => replaced.has(each));
    if (obstacle) left.push([path, obstacle]);
    else if (isFree) due.push(file);
    else if (isInPlace(file, now)) continue;
    else if (now.kind !== 'file' && now.kind !== 'link') left.push([path, 'is no longer a plain file']);
    else if (!force && !isAsCallLeftIt(file, now)) left.push([path, HAS_CHANGED]);
    else {
      wasForced ||= !isAsCallLeftIt(file, now);
      inTheWay.set(path, { ...now, fate: 'replaced', scratch: false });
      replaced.add(path);
      due.push(file);
    }
  }

  const toSave = [...inTheWay.values()];
  if (bytesFor(toSave) > room && toSave.length) {
    const cause = 'would be replaced, and there is no room to keep what is there now. Move that away first';
    return { files: 0, left: toSave.map(({ path }) => [path, cause]), wasForced };
  }
  const saved = toSave.length ? writeCopy(draft, toSave) : undefined;
  const failed = withFile(contentOf(folder), 'r', (content) =>
    putAll(due, (file, target) => takeContent(content, key, file, target)),
  );
  if (saved) compareCopy({ folder: draft, hasJustEnded: true });
  const isBack = ({ path, kind }: CopiedFile): boolean => kind !== 'folder' && !failed.has(path);
  return { files: due.filter(isBack).length, left: [...left, ...failed], replaced: saved, wasForced };
}

type Fill = (file: CopiedFile, target: number) => void;

/** Returns the cause for each path that could not be put back. */
function putAll(files: CopiedFile[], fill: Fill): Map<string, string> {
  const failed = new Map<string, string>();
  const firstNames = new Map<string, string>();
  const attempt = ({ path }: CopiedFile, work: () => void): void => {
    try {
      const obstacle = obstacleAbove(path, new Set());
      if (obstacle) failed.set(path, obstacle);
      else work();
    } catch (error) {
      failed.set(path, `cannot be written: ${(error as NodeJS.ErrnoException).code ?? causeOf(error)}`);
    }
  };
  for (const file of files) attempt(file, () => put(file, fill, firstNames));
  // A folder gets its mode and time last, since filling it needs the one and changes the other.
  const folders = files.filter(({ path, kind }) => kind === 'folder' && !failed.has(path));
  for (const file of folders.reverse()) attempt(file, () => setAttributes(file.path, file));
  return failed;
}

/** A file is written beside its place and then renamed, which replaces a link and never follows it. */
function put(file: CopiedFile, fill: Fill, firstNames: Map<string, string>): void {
  const { path, kind, digest, inode = '' } = file;
  mkdirSync(onDisk(dirname(path)), { recursive: true });
  if (kind === 'folder') {
    rmSync(onDisk(path), { force: true });
    mkdirSync(onDisk(path), { mode: 0o700 });
    return;
  }

  const beside = child(dirname(path), '.scar-undo');
  const sameFile = firstNames.get(inode);
  rmSync(onDisk(beside), { force: true });
  try {
    if (kind === 'link') symlinkSync(onDisk(digest), onDisk(beside));
    else if (sameFile) linkSync(onDisk(sameFile), onDisk(beside));
    else withFile(beside, 'wx', (target) => fill(file, target));
    setAttributes(beside, file);
    renameSync(onDisk(beside), onDisk(path));
  } finally {
    rmSync(onDisk(beside), { force: true });
  }
  if (inode) firstNames.set(inode, path);
}

function setAttributes(path: string, { kind, mode, owner, modified }: CopiedFile): void {
  if (process.getuid?.() === 0) lchownSync(onDisk(path), ...owner);
  if (kind !== 'link') chmodSync(onDisk(path), mode);
  lutimesSync(onDisk(path), modified / 1000, modified / 1000);
}
