import { onceEach } from '../common/memo.js';
import { EMPTY } from '../common/unknown.js';
import { hasWildcard } from '../common/wildcard.js';
import type { Disk } from '../disk/disk.js';
import { isWithin } from '../disk/paths.js';
import { alters, isUnplaced, type FileEffect } from '../engine/effects.js';
import { isOnFiles, type FileMatch } from '../engine/shapes/match.js';
import { ownershipIn } from '../scratch/ownership.js';
import type { ActiveScars } from '../state/in-force.js';
import type { Scar } from '../state/scars/scar.js';
import { meetsConditions } from './conditions.js';
import { isInException } from './exceptions.js';
import { sitesOf, type Site } from './file-matches.js';
import type { ScarFinding } from './finding.js';
import type { GuardInput } from './input.js';
import { stopping } from './pass-key.js';
import { filesAt, placesAllowance, TooManyFiles } from './places/losses.js';
import { ProtectedPatterns } from './protected-patterns.js';
import { exceptionsOf } from './scars.js';

// The guard for `scar protect`: no call may change, move or remove a protected file. In a folder, new files may still
// be added, but none that a pattern matches.

function effectsOf(input: GuardInput): FileEffect[] {
  const all = [...input.analysis.effects.all, ...(input.projectScripts()?.effects.all ?? [])];
  return all.filter(({ kind, rest }) => kind !== 'create' && kind !== 'mount' && !rest.includes(EMPTY));
}

/** A name that is wholly unknown could be any file, so it does not count. */
export function effectsOnFile(file: string, input: GuardInput, all = effectsOf(input)): FileEffect[] {
  const effects = all.filter((effect) => !isUnplaced(effect));
  return effects.filter((effect) => input.disk.namesOf(file).some((name) => alters(effect, name, input.disk)));
}

/** A name that is worked out as the call runs, as in `> backups/app-$(date +%F).sql`, is taken for a new one. */
function writesNewName({ kind, rest }: FileEffect): boolean {
  return (kind === 'write' || kind === 'append') && rest.length > 0 && !rest.some(hasWildcard);
}

function effectsInFolder(folder: string, since: number, effects: FileEffect[], input: GuardInput): FileEffect[] {
  const { disk } = input;
  const real = disk.real(folder);
  const allowance = placesAllowance();
  const isScratch = (path: string): boolean => ownershipIn(input).ownerOf(path) === 'scratch';
  // The agent may go on working at a file that it has added since the person protected the folder.
  const skips = (path: string): boolean => isScratch(path) && !isScratch(real) && disk.entry(path).changed >= since;
  return effects.filter((effect) => {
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

/** An effect, and the protected path that it would alter. */
interface Hit {
  effect: FileEffect;
  path: string;
  /** An exception that would let it run. */
  exception?: string;
}

/** A worktree may be removed with its copies of protected files, as long as git holds them. */
function takesOnlyCopies({ kind, real, rest }: FileEffect, { worktree }: Site): boolean {
  return (
    kind === 'remove' &&
    !rest.length &&
    worktree !== undefined &&
    worktree.top !== worktree.mainTop &&
    isWithin(worktree.top, real)
  );
}

function inSite(effect: FileEffect, site: Site, disk: Disk): FileEffect {
  const { worktree } = site;
  if (!worktree || !takesOnlyCopies(effect, site)) return effect;
  const isCopy = (file: string): boolean =>
    worktree.indexEntry(file) !== undefined && !worktree.isModified(disk.entry(file));
  return { ...effect, leaves: (file) => isCopy(file) || effect.leaves?.(file) === true };
}

function hitsOnPath(scar: Scar, site: Site, effects: FileEffect[], input: GuardInput): Hit[] {
  const { path } = site;
  const exceptions = exceptionsOf(scar, input);
  // A new worktree has to be given its own `.env`.
  const isMissingCopy = site.worktree !== undefined && !input.disk.exists(path);
  if (isMissingCopy || isInException({ real: path, rest: [] }, exceptions, input)) return [];
  const altering = input.disk.isFolder(path)
    ? effectsInFolder(path, Date.parse(scar.recordedAt), effects, input)
    : effectsOnFile(path, input, effects);
  return altering
    .filter((effect) => !isWithin(effect.real, path) || !isInException(effect, exceptions, input))
    .map((effect) => {
      const isPart = effect.real !== path && isWithin(effect.real, path) && !effect.rest.length;
      return { effect, path, exception: isPart ? effect.real : undefined };
    });
}

function hitsOf(scar: Scar, match: FileMatch, input: GuardInput): Hit[] {
  const { disk } = input;
  const all = effectsOf(input);
  const sites = sitesOf(match, [...new Set(all.map(({ real }) => real))], input);
  return sites.flatMap((site) => {
    const effects = all.map((effect) => inSite(effect, site, disk));
    if (match.kind === 'path') return hitsOnPath(scar, site, effects, input);
    // A worktree that lies inside this one is matched from its own top.
    const inner = sites.filter(({ path }) => path !== site.path && isWithin(path, site.path));
    const isFree = (path: string): boolean =>
      inner.some((other) => isWithin(path, other.path)) ||
      isInException({ real: path, rest: [] }, exceptionsOf(scar, input), input);
    const files = new ProtectedPatterns(match, disk.real(site.path), disk, isFree);
    return effects.flatMap((effect) => {
      const path = files.fileHitBy(effect);
      const isOneFile = path === effect.real && !disk.isFolder(path);
      return path === undefined ? [] : { effect, path, exception: isOneFile ? path : undefined };
    });
  });
}

const protectingIn = onceEach(({ scars }: ActiveScars) =>
  scars.flatMap((scar) =>
    isOnFiles(scar.match) && scar.match.stops === 'changing' ? { scar, match: scar.match } : [],
  ),
);

export function protectionFindings(input: GuardInput): ScarFinding[] {
  const protecting = protectingIn(input.active);
  if (!protecting.length || !effectsOf(input).length) return [];
  return protecting.flatMap(({ scar, match }): ScarFinding[] => {
    const hits = hitsOf(scar, match, input).filter(({ effect, path }) =>
      meetsConditions(scar, effect.invocation, input, path),
    );
    const [first, ...others] = hits;
    if (!first) return [];
    const exceptions = hits.flatMap(({ exception }) => exception ?? []);
    return [
      {
        guard: 'place',
        strength: scar.action,
        scar,
        ...stopping(input, [first.effect.invocation, ...others.map(({ effect }) => effect.invocation)], first.path),
        exceptions: exceptions.length === hits.length ? [...new Set(exceptions)] : undefined,
      },
    ];
  });
}
