import { existsSync, readFileSync, statSync } from 'node:fs';
import { writeDurably } from '../common/files.js';

/** One change. A command plans all of its steps first, so bad input is refused before anything has changed. */
export interface Step {
  says: string;
  run(): unknown;
}

export const firstLine = (error: unknown): string => (error as Error).message.replace(/:?\n.*/s, '');

export const textOf = (file: string): string => (existsSync(file) ? readFileSync(file, 'utf8') : '');

/** Keeps the mode of a file that exists, and writes through a symbolic link. */
export function save(file: string, text: string): void {
  writeDurably(file, text, existsSync(file) ? statSync(file).mode & 0o777 : undefined);
}
