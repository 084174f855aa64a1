import { hash } from 'node:crypto';
import { relative } from 'node:path/posix';
import type { Disk } from '../../disk/disk.js';
import type { Repository } from './repository.js';

// Whether it was git that changed a file, in moving to another commit.

const MAX_LOG_BYTES = 32_000_000;
const MAX_FILE_BYTES = 1_000_000;
const SHA1_DIGITS = 40;
/** Each is there while git waits for a conflict to be resolved. */
const UNFINISHED = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'REBASE_HEAD', 'SQUASH_MSG'];

/** Where the log of HEAD ends now. */
export function headMark({ gitFolder }: Repository, disk: Disk): number {
  return disk.stat(`${gitFolder}/logs/HEAD`)?.size ?? 0;
}

/** Whether HEAD has gone to another commit since `mark`. Making a commit does not count, since that changes no file. */
export function hasMovedSince(mark: number, { gitFolder }: Repository, disk: Disk): boolean {
  const log = disk.bytes(`${gitFolder}/logs/HEAD`, MAX_LOG_BYTES)?.subarray(mark).toString() ?? '';
  const isMove = (line: string): boolean => {
    const [from, to = from] = line.split(' ', 2);
    return from !== to && !line.includes('\tcommit');
  };
  return log.split('\n').some(isMove) || UNFINISHED.some((name) => disk.exists(`${gitFolder}/${name}`));
}

/** Whether a small file holds what the index has for it, or is in neither place. */
export function isAsIndexed(path: string, repository: Repository, disk: Disk): boolean {
  const indexed = repository.tracked.get(relative(repository.top, path));
  const bytes = disk.bytes(path, MAX_FILE_BYTES);
  if (!indexed || !bytes) return !indexed && !disk.exists(path);
  const blob = Buffer.concat([Buffer.from(`blob ${bytes.length}\0`), bytes]);
  const id = hash(indexed.id.length === SHA1_DIGITS ? 'sha1' : 'sha256', blob);
  // With autocrlf, the bytes of an unchanged file are not those of its blob.
  return id === indexed.id || !repository.isModified(disk.entry(path));
}
