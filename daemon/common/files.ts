import { chmodSync, closeSync, constants, fsyncSync, lstatSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import { realpathSync, renameSync, rmSync, statSync, writeFileSync, type Stats } from 'node:fs';
import { dirname } from 'node:path';
import type { z } from 'zod';
import { syntaxFaultIn } from './json-places.js';
import { cut, oneLine } from './text.js';

export function causeOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Undefined if nothing is there. A link that leads nowhere, at the path or above it, is a fault: its disk may be away. */
function statOf(path: string): Stats | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats) return stats;
  let nearest = path;
  while (!lstatSync(nearest, { throwIfNoEntry: false })) nearest = dirname(nearest);
  if (statSync(nearest, { throwIfNoEntry: false })) return undefined;
  throw new Error(`${nearest === path ? 'it' : `its folder ${nearest}`} is a symbolic link that leads nowhere`);
}

export function requireRegularFile(stats: Stats): void {
  if (stats.isDirectory()) throw new Error('it is a folder, not a regular file');
  if (stats.isFIFO()) throw new Error('it is a pipe, not a regular file');
  if (!stats.isFile()) throw new Error('it is not a regular file');
}

/** The bytes of a regular file, or undefined if nothing is there. Throws on a folder, a pipe or too many bytes. */
export function readBytes(path: string, maxBytes: number): Buffer | undefined {
  const stats = statOf(path);
  if (!stats) return undefined;
  requireRegularFile(stats);
  if (stats.size > maxBytes) throw new Error(`it is larger than ${maxBytes.toLocaleString('en')} bytes`);
  return readFileSync(path);
}

export function decode(bytes: Buffer): string {
  return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
}

/** JSON.parse, with an error that says where and never quotes the text, which may hold a secret. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new Error(
      text.trim() ? `it is not valid JSON${syntaxFaultIn(text)}` : 'it is blank, which is not valid JSON',
    );
  }
}

/** The first fault that zod found, with the key that it is about. */
export function faultIn({ issues: [issue] }: z.ZodError): { key: string; text: string } {
  const unknownKey = issue?.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [];
  const key = cut(oneLine([...(issue?.path ?? []), ...unknownKey].join('.')), 80);
  const message = unknownKey.length ? 'unknown key' : (issue?.message ?? 'invalid');
  return { key, text: key ? `${key}: ${message}` : message };
}

export function validate<T>(schema: z.ZodType<T>, value: unknown): T {
  const result = schema.safeParse(value);
  if (!result.success) throw new Error(faultIn(result.error).text);
  return result.data;
}

/**
 * Without O_NONBLOCK, opening a pipe waits for its reader. A cloned repository may hold a link with the temporary
 * file's name.
 */
const REPLACE =
  constants.O_WRONLY | constants.O_CREAT | constants.O_TRUNC | constants.O_NONBLOCK | constants.O_NOFOLLOW;

/**
 * Replaces a file atomically; both the bytes and the new name are on disk when this returns. write-file-atomic is
 * no use here: it ignores a short write, so on a nearly full disk it would rename a stump into place.
 */
export function writeDurably(name: string, data: string | Buffer, mode = 0o600): void {
  const path = statOf(name) ? realpathSync(name) : name;
  const temporary = `${path}.tmp`;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    const file = openSync(temporary, REPLACE, mode);
    try {
      writeFileSync(file, data);
      fsyncSync(file);
    } finally {
      closeSync(file);
    }
    chmodSync(temporary, mode);
    renameSync(temporary, path);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
  const folder = openSync(dirname(path), 'r');
  try {
    fsyncSync(folder);
  } finally {
    closeSync(folder);
  }
}

/** Longer than the coarsest file timestamps, within which a second edit can leave the same stamp. */
const STAMP_SETTLES_MS = 2000;

function hasSameStamp(a: Stats | undefined, b: Stats | undefined): boolean {
  return a?.ino === b?.ino && a?.size === b?.size && a?.mtimeMs === b?.mtimeMs && a?.ctimeMs === b?.ctimeMs;
}

/**
 * A file that people edit. Each `current()` sees the latest bytes, at the price of one stat while the file is
 * unchanged.
 */
export class WatchedFile<T> {
  private seen?: { stats: Stats | undefined; settled: boolean; bytes: Buffer | undefined; value: T };

  constructor(
    readonly path: string,
    private readonly maxBytes: number,
    private readonly parse: (bytes: Buffer | undefined) => T,
    private readonly failed: (cause: string) => T,
  ) {}

  current(): T {
    try {
      const stats = statOf(this.path);
      const { seen } = this;
      if (seen?.settled && hasSameStamp(seen.stats, stats)) return seen.value;
      const settled = !stats || Date.now() - stats.ctimeMs > STAMP_SETTLES_MS;
      const bytes = readBytes(this.path, this.maxBytes);
      const same = seen && (bytes && seen.bytes ? bytes.equals(seen.bytes) : bytes === seen.bytes);
      this.seen = { stats, settled, bytes, value: same ? seen.value : this.parsed(bytes) };
      return this.seen.value;
    } catch (error) {
      this.seen = undefined;
      return this.failed(causeOf(error));
    }
  }

  private parsed(bytes: Buffer | undefined): T {
    try {
      return this.parse(bytes);
    } catch (error) {
      return this.failed(causeOf(error));
    }
  }
}
