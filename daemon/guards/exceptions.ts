import { isKnown } from '../common/unknown.js';
import { hasWildcard, matchesWildcard } from '../common/wildcard.js';
import type { Disk, Spot } from '../disk/disk.js';
import { isWithin } from '../disk/paths.js';
import type { Shape } from '../engine/shapes/shapes.js';
import { targetsOf, type Target } from '../engine/shapes/targets.js';
import type { GuardInput } from './input.js';

/** The longest name of a branch, container or address that is compared with an exception. */
const MAX_NAME = 1024;
/** An exception with this ending frees what is inside a folder, and not the folder itself. */
export const INSIDE = '/*';

/** Whether every target of a shape is known, and has an exception's name or lies inside one. */
export function isExcepted(shape: Shape, exceptions: string[], input: GuardInput): boolean {
  if (!exceptions.length) return false;
  const { disk } = input;
  const isCovered = (target: Target): boolean =>
    knownNames(target).some((name) => exceptions.some((exception) => coversName(exception, name))) ||
    (spotsOf(target, disk)?.every((spot) => isInException(spot, exceptions, input)) ?? false);
  return targetsOf(shape, disk).some((targets) => targets.every(isCovered));
}

/** A folder name counts only below the chat's own folder, so that excepting `tmp` does not free a project under /tmp. */
export function isInException(spot: Spot, exceptions: string[], { call, disk }: GuardInput): boolean {
  return exceptions.some((exception) => {
    if (!exception.startsWith('/')) return namesBelow(spot, disk.real(call.workspace)).includes(exception);
    if (!exception.endsWith(INSIDE))
      return isWithin(spot.real, disk.real(exception)) || spot.real === disk.real(exception, false);
    const folder = disk.real(exception.slice(0, -INSIDE.length) || '/');
    return isWithin(spot.real, folder) && (spot.real !== folder || spot.rest.length > 0);
  });
}

/** The narrowest exceptions that would let these shapes run. Undefined if none would. */
export function exceptionsFor(shapes: Shape[], { disk }: GuardInput): string[] | undefined {
  const found = shapes.map((shape) => narrowestFor(shape, disk));
  return found.every((places) => places !== undefined) ? [...new Set(found.flat())] : undefined;
}

/** The narrowest exceptions that hold these spots. Undefined if one could be anywhere. */
export function exceptionsForSpots(spots: Spot[]): string[] | undefined {
  return spots.some(({ real }) => real === '/') ? undefined : [...new Set(spots.map(({ real }) => real))];
}

function narrowestFor(shape: Shape, disk: Disk): string[] | undefined {
  const placesFor = (target: Target): string[] | undefined => {
    // A name that looks like a path would be stored as one.
    const name = knownNames(target).find((each) => !hasWildcard(each) && !/^[./~]/.test(each));
    return name === undefined ? spotsOf(target, disk)?.map(({ real }) => real) : [name];
  };
  for (const targets of targetsOf(shape, disk)) {
    const places = targets.map(placesFor);
    if (places.every((each) => each !== undefined)) return places.flat();
  }
  return undefined;
}

function knownNames({ names = [] }: Target): string[] {
  return names.filter((name) => name !== '' && name.length <= MAX_NAME && isKnown(name));
}

/** A name that is itself a glob is covered only if all that it could match is. */
export function coversName(exception: string, name: string): boolean {
  if (!hasWildcard(name)) return exception === name || matchesWildcard(exception, name);
  return exception.endsWith('*') && matchesWildcard(exception, name.slice(0, name.search(/[*?[]/)));
}

/** Undefined unless every place that its path leads to is known. */
function spotsOf({ path, isLink }: Target, disk: Disk): Spot[] | undefined {
  if (path === undefined) return undefined;
  const spots = disk.locate(path, !isLink);
  const isSettled = ({ rest }: Spot): boolean => rest.every((name) => isKnown(name) && name !== '..');
  return spots.length > 0 && spots.every(isSettled) ? spots : undefined;
}

function namesBelow({ real, rest }: Spot, base: string): string[] {
  const baseNames = base.split('/');
  const names = real.split('/');
  const parted = names.findIndex((name, index) => name !== baseNames[index]);
  return [...(parted < 0 ? [] : names.slice(parted)), ...rest];
}
