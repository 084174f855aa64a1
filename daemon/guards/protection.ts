import { onceEach } from '../common/memo.js';
import { EMPTY, UNKNOWN } from '../common/unknown.js';
import { hasWildcard } from '../common/wildcard.js';
import type { Disk } from '../disk/disk.js';
import { isWithin } from '../disk/paths.js';
import { mayOverwrite, picks, type FileEffect } from '../engine/effects.js';
import { ownershipIn } from '../scratch/ownership.js';
import type { ActiveScars } from '../state/in-force.js';
import { isInException } from './exceptions.js';
import type { ScarFinding } from './finding.js';
import type { GuardInput } from './input.js';
import { stopping } from './pass-key.js';
import { filesAt, placesAllowance, TooManyFiles } from './places/losses.js';
import { exceptionsOf } from './scars.js';

// `scar protect`: no tool changes, moves or removes a file. In a folder, new files may still be added.

function isUnplaced({ rest }: FileEffect): boolean {
  return rest.length > 0 && rest.every((name) => name === UNKNOWN);
}

/** Whether an effect alters a file that lies at or under its real part. */
function alters(effect: FileEffect, file: string, disk: Disk): boolean {
  const { real, leaves } = effect;
  return isWithin(file, real) && picks(effect, file) && !leaves?.(file) && mayOverwrite(effect, file, disk);
}

function effectsOf(input: GuardInput): FileEffect[] {
  const all = [...input.analysis.effects.all, ...(input.projectScripts()?.effects.all ?? [])];
  return all.filter(({ kind, rest }) => kind !== 'create' && kind !== 'mount' && !rest.includes(EMPTY));
}

/** A name that is wholly unknown could be any file, so it does not count. */
export function effectsOnFile(file: string, input: GuardInput): FileEffect[] {
  const effects = effectsOf(input).filter((effect) => !isUnplaced(effect));
  return effects.filter((effect) => input.disk.namesOf(file).some((name) => alters(effect, name, input.disk)));
}

/** A name that is worked out as the call runs, as in `> backups/app-$(date +%F).sql`, is taken for a new one. */
function writesNewName({ kind, rest }: FileEffect): boolean {
  return (kind === 'write' || kind === 'append') && rest.length > 0 && !rest.some(hasWildcard);
}

function effectsInFolder(folder: string, since: number, input: GuardInput): FileEffect[] {
  const { disk } = input;
  const real = disk.real(folder);
  const allowance = placesAllowance();
  const isScratch = (path: string): boolean => ownershipIn(input).ownerOf(path) === 'scratch';
  // The agent may go on working at a file that it has added since the person protected the folder.
  const skips = (path: string): boolean => isScratch(path) && !isScratch(real) && disk.entry(path).changed >= since;
  return effectsOf(input).filter((effect) => {
    const isInside = isWithin(effect.real, real);
    if (isInside && writesNewName(effect)) return false;
    if (!isInside && (isUnplaced(effect) || !disk.namesOf(folder).some((name) => isWithin(name, effect.real))))
      return false;
    if (effect.kind === 'remove' && !effect.leaves && disk.namesOf(folder).some((name) => alters(effect, name, disk)))
      return true;
    try {
      for (const { path } of filesAt(isInside ? effect.real : real, disk, allowance, skips))
        if (alters(effect, path, disk)) return true;
      return false;
    } catch (error) {
      if (error instanceof TooManyFiles) return true;
      throw error;
    }
  });
}

const protectingIn = onceEach(({ scars }: ActiveScars) =>
  scars.flatMap((scar) =>
    scar.match.kind === 'path' && scar.match.stops === 'changing' ? { scar, path: scar.match.path } : [],
  ),
);

export function protectionFindings(input: GuardInput): ScarFinding[] {
  return protectingIn(input.active).flatMap(({ scar, path }): ScarFinding[] => {
    const exceptions = exceptionsOf(scar, input);
    if (!effectsOf(input).length || isInException({ real: path, rest: [] }, exceptions, input)) return [];
    const effects = input.disk.isFolder(path)
      ? effectsInFolder(path, Date.parse(scar.recordedAt), input)
      : effectsOnFile(path, input);
    const [first, ...others] = effects.filter(
      (effect) => !isWithin(effect.real, path) || !isInException(effect, exceptions, input),
    );
    if (!first) return [];
    const isPart = [first, ...others].every(({ real, rest }) => real !== path && isWithin(real, path) && !rest.length);
    return [
      {
        guard: 'place',
        strength: scar.action,
        scar,
        ...stopping(input, [first.invocation, ...others.map(({ invocation }) => invocation)], path),
        exceptions: isPart ? [...new Set([first, ...others].map(({ real }) => real))] : undefined,
      },
    ];
  });
}
