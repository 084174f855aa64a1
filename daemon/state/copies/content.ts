import { createCipheriv, createHash, type Cipher } from 'node:crypto';
import { closeSync, constants, openSync, readSync, writeFileSync } from 'node:fs';
import type { CopiedFile } from '../../../proto/copies.js';
import type { Entry } from '../../disk/disk.js';
import { onDisk } from '../../disk/names.js';
import { supervisor } from '../../disk/supervisor.js';

// The bytes of a copy's files, end to end in one file. They are enciphered under a key that lies beside them: that keeps
// them out of a search or a host's Read tool, which no hook sees, and hides nothing from a program of the same user.

const CHUNK = Buffer.allocUnsafeSlow(1 << 20);
/** Without O_NONBLOCK, a pipe that has taken a file's place would hang. */
const READ = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
/** In the units of a `Budget`. */
const WORK_A_BYTE = 0.05;

type Part = Pick<CopiedFile, 'offset' | 'size' | 'digest'>;

/** The same cipher also deciphers. No two files share a counter, since their offsets differ. */
function cipherAt(key: string, offset: number): Cipher {
  const counter = Buffer.alloc(16);
  counter.writeBigUInt64BE(BigInt(offset));
  return createCipheriv('aes-256-ctr', Buffer.from(key, 'hex'), counter);
}

export function withFile<T>(path: string, flags: string | number, work: (file: number) => T): T {
  const file = openSync(onDisk(path), flags, 0o600);
  try {
    return work(file);
  } finally {
    closeSync(file);
  }
}

/** Each chunk is good only until the next. */
function* chunksOf(file: number, from: number, most: number): Generator<Buffer> {
  for (let done = 0; done < most;) {
    const length = readSync(file, CHUNK, 0, Math.min(CHUNK.length, most - done), from + done);
    if (!length) return;
    supervisor?.beforeWork?.(length * WORK_A_BYTE);
    done += length;
    yield CHUNK.subarray(0, length);
  }
}

/** Returns the digest of a file's first `size` bytes, which `take` is given too. */
export function readPersonsFile(path: string, size: number, take?: (chunk: Buffer) => void): string {
  supervisor?.beforeLook(path, true);
  const hash = createHash('sha1');
  withFile(path, READ, (file) => {
    for (const chunk of chunksOf(file, 0, size)) {
      hash.update(chunk);
      take?.(chunk);
    }
  });
  supervisor?.afterLook?.();
  return hash.digest('base64');
}

/** Adds a file to the end of the content, which is at `offset`. */
export function addContent(content: number, key: string, offset: number, { path, size }: Entry): Part {
  const cipher = cipherAt(key, offset);
  let written = 0;
  const digest = readPersonsFile(path, size, (chunk) => {
    writeFileSync(content, cipher.update(chunk));
    written += chunk.length;
  });
  return { offset, size: written, digest };
}

/** Writes one file's bytes to another open file. */
export function takeContent(content: number, key: string, { offset, size, digest }: Part, target: number): void {
  const cipher = cipherAt(key, offset);
  const hash = createHash('sha1');
  for (const chunk of chunksOf(content, offset, size)) {
    const plain = cipher.update(chunk);
    hash.update(plain);
    writeFileSync(target, plain);
  }
  if (hash.digest('base64') !== digest) throw new Error('its copy is damaged');
}
