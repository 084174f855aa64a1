import { appendFileSync, existsSync, readFileSync, renameSync, unlinkSync, writeFileSync } from 'node:fs';
import { inFolderOf } from './contents.js';

// The journal's own records. They are whole after kill -9 or a full disk, but no call waits for them to reach the disk.

/** A first version needs no draft, since one that is cut short does not parse, and counts as none. */
export function replaceFile(path: string, text: string): void {
  const draft = existsSync(path) ? `${path}.new` : path;
  try {
    inFolderOf(path, () => writeFileSync(draft, text, { mode: 0o600 }));
    if (draft !== path) renameSync(draft, path);
  } catch (error) {
    removeFile(draft);
    throw error;
  }
}

/** `rmSync` takes several times as long. */
export function removeFile(path: string): void {
  if (existsSync(path)) unlinkSync(path);
}

/** Each starts with a line break, so that a row which was cut short does not swallow it. */
export function linesOf(rows: unknown[]): string {
  return rows.map((row) => `\n${JSON.stringify(row)}`).join('');
}

export function appendRows(path: string, rows: unknown[]): void {
  inFolderOf(path, () => appendFileSync(path, linesOf(rows), { mode: 0o600 }));
}

/** Empty if there is no such file. Any other fault is thrown, lest a disk that fails for a moment cost what it holds. */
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

/** Undefined for what a crash has cut short. */
export function parsed<T>(text: string): T | undefined {
  try {
    return JSON.parse(text) as T;
  } catch {
    return undefined;
  }
}
