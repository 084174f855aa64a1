import { createCipheriv, createHash, randomBytes, randomUUID, type Cipher } from 'node:crypto';
import { closeSync, fsyncSync, mkdirSync, openSync, readSync, renameSync, rmSync, statSync } from 'node:fs';
import { writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

// Bytes by their hash, each in a file of its own. A file starts with the key that enciphers the rest. That keeps the
// bytes out of a search or a host's Read tool, which no hook sees, and hides nothing from a program of the same user.

const KEY_BYTES = 16;
const COUNTER = Buffer.alloc(16);
const BLOCK_BYTES = 4096;
export const CHUNK_BYTES = 1 << 20;

/** The same cipher also deciphers. */
const cipherFor = (key: Buffer): Cipher => createCipheriv('aes-128-ctr', key, COUNTER);

/** What so many bytes take up in the store. */
export function roomFor(size: number): number {
  return Math.ceil((size + KEY_BYTES) / BLOCK_BYTES) * BLOCK_BYTES;
}

/** The next `most` bytes of an open file, or as many as it has. */
export function* chunksOf(file: number, most: number): Generator<Buffer> {
  for (let left = most; left > 0;) {
    const chunk = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, left));
    const length = readSync(file, chunk);
    if (!length) return;
    left -= length;
    yield chunk.subarray(0, length);
  }
}

export function hashOf(chunks: Iterable<Buffer>): string {
  const hash = createHash('sha256');
  for (const chunk of chunks) hash.update(chunk);
  return hash.digest('hex');
}

/** The stored bytes of files. The class holds no state, so any thread may make an instance. */
export class Contents {
  readonly folder: string;
  /** Where a file is written until it is whole. */
  readonly temporaryFolder: string;

  constructor(store: string) {
    this.folder = `${store}/contents`;
    this.temporaryFolder = `${store}/drafts`;
  }

  pathOf(hash: string): string {
    return `${this.folder}/${hash.slice(0, 1)}/${hash}`;
  }

  /** Whether the store has these bytes. The size is checked, since a power cut can leave a file short. */
  has(hash: string, size: number): boolean {
    return statSync(this.pathOf(hash), { throwIfNoEntry: false })?.size === size + KEY_BYTES;
  }

  /** Returns the hash. If it throws, as on a full disk, or is killed, the contents are as they were. */
  add(chunks: Iterable<Buffer>): string {
    const key = randomBytes(KEY_BYTES);
    const temporary = `${this.temporaryFolder}/${randomUUID()}`;
    const [cipher, hash] = [cipherFor(key), createHash('sha256')];
    const file = inFolderOf(temporary, () => openSync(temporary, 'wx', 0o600));
    try {
      writeFileSync(file, key);
      for (const chunk of chunks) {
        hash.update(chunk);
        writeFileSync(file, cipher.update(chunk));
      }
      const digest = hash.digest('hex');
      const path = this.pathOf(digest);
      inFolderOf(path, () => renameSync(temporary, path));
      return digest;
    } catch (error) {
      rmSync(temporary, { force: true });
      throw error;
    } finally {
      closeSync(file);
    }
  }

  /**
   * Adds bytes that are in memory and already hashed. It writes no temporary file, which would double the cost: `has`
   * detects a short one.
   */
  addWhole(hash: string, bytes: Buffer): void {
    const [path, key] = [this.pathOf(hash), randomBytes(KEY_BYTES)];
    const data = Buffer.concat([key, cipherFor(key).update(bytes)]);
    try {
      inFolderOf(path, () => writeFileSync(path, data, { flag: 'wx', mode: 0o600 }));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
      this.add([bytes]);
    }
  }

  /** Throws if the bytes are not there, or, after the last chunk, if they were damaged. */
  *read(hash: string): Generator<Buffer> {
    const file = openSync(this.pathOf(hash), 'r');
    try {
      const key = Buffer.alloc(KEY_BYTES);
      readSync(file, key);
      const [cipher, found] = [cipherFor(key), createHash('sha256')];
      for (const chunk of chunksOf(file, statSync(this.pathOf(hash)).size - KEY_BYTES)) {
        const plain = cipher.update(chunk);
        found.update(plain);
        yield plain;
      }
      if (found.digest('hex') !== hash) throw new Error('its copy is damaged');
    } finally {
      closeSync(file);
    }
  }

  /** Waits until the bytes would outlast a power cut. That is too slow for every file. */
  flush(hash: string): void {
    flushFile(this.pathOf(hash));
  }
}

/** Waits until a file of the store, and its name, are on the disk. */
export function flushFile(path: string): void {
  for (const each of [path, dirname(path)]) {
    const file = openSync(each, 'r');
    try {
      fsyncSync(file);
    } finally {
      closeSync(file);
    }
  }
}

/** Makes the private folder of a path in the store, if the work fails for want of it. */
export function inFolderOf<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    return work();
  }
}
