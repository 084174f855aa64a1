import { resolve } from 'node:path/posix';
import { isFixed, UNKNOWN } from '../common/unknown.js';

export function isRelative(path: string): boolean {
  return !path.startsWith('/') && !path.startsWith(UNKNOWN);
}

/** What a path means in a folder, by its spelling alone. `..` is kept where it would cancel an unknown part. */
export function pathIn(folder: string, path: string): string {
  const whole = isRelative(path) ? `${folder}/${path}` : path;
  return whole.startsWith('/') && isFixed(whole) ? resolve(whole) : whole.replaceAll('/./', '/');
}
