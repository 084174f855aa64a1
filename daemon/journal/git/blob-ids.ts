import { createHash } from 'node:crypto';
import type { Version } from '../../../proto/journal.js';
import { contentOf, statOf } from '../../disk/look.js';
import { onDisk } from '../../disk/names.js';
import { supervisor } from '../../disk/supervisor.js';
import { Contents, hashOf } from '../contents.js';

// The ids that git may have given a file's bytes. A repository's own filters are never run, so this covers the two usual
// ones: line ends, and Git LFS.

const MAX_READ_BYTES = 50_000_000;
/** In the units of a `Budget`. */
const WORK = { file: 1000, byte: 0.1 };

/** `sample` is any id from the repository, whose length shows which hash it uses. */
function idOf(stored: Buffer, sample = ''): string {
  const hash = createHash(sample.length === 64 ? 'sha256' : 'sha1');
  return hash.update(`blob ${stored.length}\0`).update(stored).digest('hex');
}

export function blobIdsOf(bytes: Buffer, sample?: string, hash = hashOf([bytes])): string[] {
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${hash}\nsize ${bytes.length}\n`;
  const forms = [bytes, Buffer.from(pointer)];
  if (!bytes.includes(0) && bytes.includes('\r\n'))
    forms.push(Buffer.from(bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1'));
  return forms.map((form) => idOf(form, sample));
}

/** From the store, or else from the disk if that still has this version. */
export function bytesOf(path: string, { kind, target, hash, size }: Version, contents: Contents): Buffer | undefined {
  if (kind === 'link') return Buffer.from(onDisk(target ?? ''));
  if (kind === 'folder' || !hash || size > MAX_READ_BYTES) return undefined;
  supervisor?.beforeWork?.(WORK.file + size * WORK.byte);
  try {
    return Buffer.concat([...contents.read(hash)]);
  } catch {
    const stats = statOf(path);
    const bytes = stats?.isFile() && stats.size === size ? contentOf(path) : undefined;
    return bytes && hashOf([bytes]) === hash ? bytes : undefined;
  }
}

export interface BlobQuestion {
  store: string;
  sample?: string;
  versions: { path: string; version: Version }[];
}

/** A version whose bytes are not known has no ids. */
export function blobIds({ store, sample, versions }: BlobQuestion): string[][] {
  const contents = new Contents(store);
  return versions.map(({ path, version }) => {
    const bytes = bytesOf(path, version, contents);
    return bytes ? blobIdsOf(bytes, sample, version.hash) : [];
  });
}
