import { randomBytes } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { copiedFiles, type CopiedFile, type CopiedFiles, type Copy } from '../../../proto/copies.js';
import { parseJson, validate } from '../../common/files.js';
import { Disk, type Entry } from '../../disk/disk.js';
import { linkTarget, statOf } from '../../disk/look.js';
import { supervisor } from '../../disk/supervisor.js';
import { addContent, readPersonsFile, withFile } from './content.js';

// Making one copy, and comparing it with the disk once its call has run.

/** What a copy takes up beside its content, and each of its files beside their bytes. */
const OVERHEAD = { copy: 16_384, file: 400 };

/** A name on disk, and what a call would do to it. */
export type Threatened = Entry & Pick<CopiedFile, 'fate' | 'scratch'>;

/** What a copy's folder holds. */
export type Holdings = Pick<Copy, 'files' | 'bytes' | 'scratch'>;

export const contentOf = (folder: string): string => join(folder, 'content');

export function filesIn(folder: string): CopiedFiles {
  const file = join(folder, 'files.json');
  supervisor?.beforeLook(file, true);
  return validate(copiedFiles, parseJson(readFileSync(file, 'utf8')));
}

/** In one step. Unlike a scar, a copy is not worth the wait for the disk, and its digests show any damage. */
export function writeJson(file: string, value: object): void {
  writeFileSync(`${file}.new`, JSON.stringify(value), { mode: 0o600 });
  renameSync(`${file}.new`, file);
}

export function bytesFor(entries: Pick<Entry, 'kind' | 'size'>[]): number {
  return entries.reduce((sum, { kind, size }) => sum + OVERHEAD.file + (kind === 'file' ? size : 0), OVERHEAD.copy);
}

function countsOf(files: CopiedFile[]): Omit<Holdings, 'bytes'> {
  return {
    files: files.filter(({ kind }) => kind !== 'folder').length,
    scratch: files.every(({ scratch }) => scratch),
  };
}

/** Starts anew if the folder holds an earlier attempt. Throws if a file cannot be read or written. */
export function writeCopy(folder: string, threatened: Threatened[]): Holdings {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const key = randomBytes(32).toString('hex');
  let offset = 0;
  const files = withFile(contentOf(folder), 'w', (content) =>
    threatened.flatMap((entry): CopiedFile[] => {
      const { path, kind, fate, scratch, size, modified, links } = entry;
      const stats = statOf(path);
      if (!stats || (kind !== 'file' && kind !== 'folder' && kind !== 'link')) return [];
      const part =
        kind === 'file'
          ? addContent(content, key, offset, entry)
          : { offset, size, digest: kind === 'link' ? linkTarget(path) : '' };
      if (kind === 'file') offset += part.size;
      const inode = kind === 'file' && links > 1 ? `${stats.dev} ${stats.ino}` : undefined;
      return [
        {
          path,
          kind,
          fate,
          scratch,
          mode: stats.mode & 0o7777,
          owner: [stats.uid, stats.gid],
          modified,
          inode,
          ...part,
        },
      ];
    }),
  );
  writeJson(join(folder, 'files.json'), { key, files });
  return { ...countsOf(files), bytes: bytesFor(files) };
}

/** Whether the disk has a file as the copy does, whatever its times are. */
export function isInPlace({ path, kind, size, digest }: CopiedFile, now: Entry): boolean {
  if (now.kind !== kind) return false;
  if (kind !== 'file') return kind === 'folder' || linkTarget(path) === digest;
  try {
    return now.size === size && readPersonsFile(path, size) === digest;
  } catch {
    return false;
  }
}

/** What a call has taken. */
export interface Taken extends Omit<Holdings, 'bytes'> {
  /** The person's files that it has deleted or discarded, and not merely replaced. */
  lost: string[];
}

export function isLost(
  { kind, fate, scratch }: Pick<CopiedFile, 'fate' | 'scratch'> & Pick<Entry, 'kind'>,
  now: Entry,
): boolean {
  return !scratch && kind !== 'folder' && (fate === 'discarded' || (fate === 'deleted' && now.kind === 'missing'));
}

/**
 * Nothing is `taken` if all is in place. Only a call that has just ended shows what it left, so only then does the copy
 * note that, and drop the files that are still in place.
 */
export function compareCopy({ folder, hasJustEnded }: { folder: string; hasJustEnded: boolean }): { taken?: Taken } {
  const disk = new Disk();
  const { key, files } = filesIn(folder);
  const taken = files
    .map((file) => ({ file, now: disk.entry(file.path) }))
    .filter(({ file, now }) => !isInPlace(file, now));
  if (!taken.length) return {};

  const noted = taken.map(({ file, now: { kind, size, modified } }) => ({
    ...file,
    after: kind === 'missing' ? undefined : { size, modified },
  }));
  if (hasJustEnded) writeJson(join(folder, 'files.json'), { key, files: noted });
  const lost = taken.filter(({ file, now }) => isLost(file, now)).map(({ file }) => file.path);
  return { taken: { ...countsOf(noted), lost } };
}
