import { existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { writeDurably } from '../common/files.js';

/** One change. A command plans all of its steps first, so bad input is refused before anything has changed. */
export interface SetupStep {
  says: string;
  /** The step moves something of the person's, so it is shown without `--verbose`. */
  isNotable?: boolean;
  run(): unknown;
}

export const firstLine = (error: unknown): string => (error as Error).message.replace(/:?\n.*/s, '');

export const fileText = (file: string): string => (existsSync(file) ? readFileSync(file, 'utf8') : '');

/** Keeps the mode of a file that exists, and writes through a symbolic link. */
export function save(file: string, text: string): void {
  writeDurably(file, text, existsSync(file) ? statSync(file).mode & 0o777 : undefined);
}

export function removal(path: string): SetupStep[] {
  if (!existsSync(path)) return [];
  return [{ says: `remove ${path}`, run: () => rmSync(path, { recursive: true, force: true }) }];
}

export function isOnPath(name: string): boolean {
  return (process.env.PATH ?? '').split(delimiter).some((folder) => folder && existsSync(join(folder, name)));
}
