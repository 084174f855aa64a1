import { appendFileSync, existsSync, readFileSync, renameSync, unlinkSync, writeFileSync } from 'node:fs';
import { inFolderOf } from './contents.js';

// The journal's own records. They are whole after kill -9 or a full disk, but no call waits for them to reach the disk.

/**
 * A new file is written in place, with no temporary file: if it is cut short it does not parse, and counts as missing.
 */
export function replaceFile(path: string, text: string): void {
  const temporary = existsSync(path) ? `${path}.new` : path;
  try {
    inFolderOf(path, () => writeFileSync(temporary, text, { mode: 0o600 }));
    if (temporary !== path) renameSync(temporary, path);
  } catch (error) {
    removeFile(temporary);
    throw error;
  }
}

/** `rmSync` takes several times as long. */
export function removeFile(path: string): void {
  if (existsSync(path)) unlinkSync(path);
}

/** Rows as lines. Each starts with a line break, so that an earlier row which was cut short does not swallow it. */
export function linesOf(rows: unknown[]): string {
  return rows.map((row) => `\n${JSON.stringify(row)}`).join('');
}

export function appendRows(path: string, rows: unknown[]): void {
  inFolderOf(path, () => appendFileSync(path, linesOf(rows), { mode: 0o600 }));
}

/**
 * A file's text, or '' if it is missing. Other faults are thrown, so that a brief disk error is not taken for an empty
 * file.
 */
export function textOf(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return '';
    throw error;
  }
}

export function* rowsOf<Row>(path: string): Generator<Row> {
  for (const line of textOf(path).split('\n')) {
    const row = line ? parsed<Row>(line) : undefined;
    if (row) yield row;
  }
}

/** Parses JSON. Undefined for text that a crash has cut short. */
export function parsed<T>(text: string): T | undefined {
  try {
    return JSON.parse(text) as T;
  } catch {
    return undefined;
  }
}
