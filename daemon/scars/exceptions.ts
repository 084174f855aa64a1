import { Disk, isWithin, type Spot } from '../engine/paths/disk.js';
import { touchesOf } from '../engine/paths/touches.js';
import type { Invocation } from '../engine/invocation.js';
import { Options } from '../engine/options.js';
import { isKnown } from '../engine/unknown.js';

/** The families whose shapes act on paths, and so can have exceptions. */
export const PATH_FAMILIES = ['rm', 'shred', 'dd-write', 'chmod-world-writable', 'chown-recursive'];

/**
 * Whether every target of an invocation is known and lies inside an exception. A folder name counts only below
 * `base`, the folder that Hermes works in, so that excepting `tmp` does not free a whole project under /tmp.
 */
export function isExcepted(invocation: Invocation, exceptions: string[], base: string, disk: Disk): boolean {
  const { program, args, cwd, doubtful } = invocation;
  // If a `cd` failed, relative targets would land somewhere else.
  const anchored = (): boolean =>
    disk.isFolder(cwd) || new Options(args).operands.every((path) => path.startsWith('/'));
  if (doubtful || !args.every(isKnown) || !anchored()) return false;
  const mode = program === 'chmod' || program === 'chown' ? 1 : 0;
  const touches = touchesOf(invocation).slice(mode);
  const spots = touches.flatMap(({ path, kind }) => disk.locate(path, kind === 'write'));
  const realBase = disk.real(base);
  const inside = (spot: Spot, exception: string): boolean =>
    exception.startsWith('/')
      ? isWithin(spot.real, disk.real(exception))
      : namesBelow(spot, realBase).includes(exception);
  const settled = ({ rest }: Spot): boolean => rest.every((name) => isKnown(name) && name !== '..');
  return spots.length > 0 && spots.every((spot) => settled(spot) && exceptions.some((each) => inside(spot, each)));
}

function namesBelow({ real, rest }: Spot, base: string): string[] {
  const baseNames = base.split('/');
  const names = real.split('/');
  const parted = names.findIndex((name, index) => name !== baseNames[index]);
  return [...(parted < 0 ? [] : names.slice(parted)), ...rest];
}
