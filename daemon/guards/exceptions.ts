import { Options } from '../engine/options.js';
import { isWithin, type Disk, type Spot } from '../engine/paths/disk.js';
import { touchesOf } from '../engine/paths/touches.js';
import { actsOnFiles } from '../engine/shapes/pattern.js';
import type { Shape } from '../engine/shapes/shapes.js';
import { isKnown } from '../engine/unknown.js';
import type { Hearing } from './hearing.js';

/** Whether every target of a shape is known and lies inside an exception. */
export function isExcepted(shape: Shape, exceptions: string[], hearing: Hearing): boolean {
  if (!exceptions.length) return false;
  const spots = targetsOf(shape, hearing.equipment.disk);
  return spots !== undefined && spots.every((spot) => isInException(spot, exceptions, hearing));
}

/** A folder name counts only below the chat's own folder, so that excepting `tmp` does not free a project under /tmp. */
export function isInException(spot: Spot, exceptions: string[], { request, equipment: { disk } }: Hearing): boolean {
  return exceptions.some((exception) =>
    exception.startsWith('/')
      ? isWithin(spot.real, disk.real(exception))
      : namesBelow(spot, disk.real(request.workspace)).includes(exception),
  );
}

/** The narrowest exceptions that would let these shapes run. Undefined if none would. */
export function exceptionsFor(shapes: Shape[], { equipment: { disk } }: Hearing): string[] | undefined {
  const places = new Set<string>();
  for (const shape of shapes) {
    const spots = targetsOf(shape, disk);
    if (!spots) return undefined;
    for (const { real } of spots) places.add(real);
  }
  return [...places];
}

/** Undefined unless every one is known. */
function targetsOf({ tokens, invocation }: Shape, disk: Disk): Spot[] | undefined {
  const { program, args, cwd, doubtful, remote } = invocation;
  if (!actsOnFiles({ danger_tokens: tokens }) || doubtful || remote || !args.every(isKnown)) return undefined;
  // If a `cd` failed, relative targets would land somewhere else.
  const isAnchored = disk.isFolder(cwd) || new Options(args).operands.every((path) => path.startsWith('/'));
  if (!isAnchored) return undefined;
  const modeWords = program === 'chmod' || program === 'chown' ? 1 : 0;
  const touches = touchesOf(invocation).slice(modeWords);
  const spots = touches.flatMap(({ path, kind }) => disk.locate(path, kind === 'write'));
  const isSettled = ({ rest }: Spot): boolean => rest.every((name) => isKnown(name) && name !== '..');
  return spots.length > 0 && spots.every(isSettled) ? spots : undefined;
}

function namesBelow({ real, rest }: Spot, base: string): string[] {
  const baseNames = base.split('/');
  const names = real.split('/');
  const parted = names.findIndex((name, index) => name !== baseNames[index]);
  return [...(parted < 0 ? [] : names.slice(parted)), ...rest];
}
