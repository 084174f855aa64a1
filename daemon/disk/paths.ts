// What a path's spelling says. Nothing here looks at the disk.
import { dirname, resolve } from 'node:path/posix';
import { isFixed, UNKNOWN } from '../common/unknown.js';

/** The kernel refuses a longer path. */
export const MAX_PATH = 4096;

/** A Mac's disk ignores case, and whether `é` is one character or a letter and an accent. */
export const IS_MAC = process.platform === 'darwin';
export const oneForm = (path: string): string => (IS_MAC ? path.normalize('NFC') : path);
export const fold = (path: string): string => (IS_MAC ? oneForm(path).toLowerCase() : path);
export const hasTwoForms = (name: string): boolean => IS_MAC && name.normalize('NFC') !== name.normalize('NFD');

export function isWithin(path: string, folder: string): boolean {
  const [inner, outer] = [fold(path), fold(folder)];
  return inner.startsWith(outer) && (inner.length === outer.length || outer === '/' || inner[outer.length] === '/');
}

export function child(folder: string, name: string): string {
  return folder === '/' ? `/${name}` : `${folder}/${name}`;
}

/** The path, then each folder that holds it. */
export function upFrom(path: string): string[] {
  const paths = [path];
  for (let at = dirname(path); at !== paths.at(-1); at = dirname(at)) paths.push(at);
  return paths;
}

export function isRelative(path: string): boolean {
  return !path.startsWith('/') && !path.startsWith(UNKNOWN);
}

/** What a path means in a folder, by its spelling alone. `..` is kept where it would cancel an unknown part. */
export function pathIn(folder: string, path: string): string {
  const whole = isRelative(path) ? `${folder}/${path}` : path;
  return whole.startsWith('/') && isFixed(whole) ? resolve(whole) : whole.replaceAll('/./', '/');
}
