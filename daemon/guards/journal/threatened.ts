import { basename, dirname } from 'node:path/posix';
import { isKnown, UNKNOWN } from '../../common/unknown.js';
import { hasWildcard, matchesWildcard } from '../../common/wildcard.js';
import { Disk, type Allowance, type Entry } from '../../disk/disk.js';
import { child, isWithin, pathIn } from '../../disk/paths.js';
import { type FileEffect, mayOverwrite, picks } from '../../engine/effects.js';
import type { Invocation } from '../../engine/invocation.js';
import { isBuildOutput } from '../../journal/build-output.js';
import type { Fate } from '../../journal/plan.js';
import { Repository } from '../../programs/git/repository.js';
import { optionsOf } from '../../programs/table.js';
import { BYTECODE } from '../../scratch/caches.js';
import { isDisposable, ownershipIn } from '../../scratch/ownership.js';
import type { GuardInput } from '../input.js';
import { lossesOf, takes } from '../places/losses.js';

// The files that a call would delete, discard or replace, as the disk has them now.

/**
 * How many names are listed beyond the files that one call may keep. Past that, only the journal's index knows what a
 * folder holds.
 */
const FURTHER_NAMES = 5000;
const MAX_CACHE_NAMES = 60_000;
const STAGES = ['add', 'stage', 'update-index'];
/** These programs keep a file's content under another name. */
const PACKERS = /^(gzip|gunzip|pigz|bzip2|bunzip2|xz|unxz|lzma|zstd|lz4|compress|tar|zip|7z.?|rar|gio|trash.*)$/;

export interface ThreatenedFile extends Entry {
  isScratch: boolean;
  /** The last commit has it, a program can make it again, or the call may well not mean it. */
  isMinor: boolean;
}

/** Whether a git command loses nothing: a stash, unless the call drops one too, or a move of a worktree. */
function keepsItAll({ program, args: [subcommand, verb] }: Invocation, dropsStash: boolean): boolean {
  return program === 'git' && (subcommand === 'stash' ? !dropsStash : subcommand === 'worktree' && verb === 'move');
}

/** The effects after which something that is on this disk now may be gone. */
export function takingEffects(input: GuardInput): FileEffect[] {
  const { call, analysis } = input;
  if (call.actions.some(({ kind }) => kind === 'script' || kind === 'job')) return [];
  const dropsStash = analysis.shapes.some(({ tokens }) => tokens.includes('git-stash-drop'));
  const effects = [...analysis.effects.all, ...(input.projectScripts()?.effects.all ?? [])].filter(
    ({ invocation }) => !keepsItAll(invocation, dropsStash),
  );
  const removals = effects.filter(({ kind, isMove, onlyIfEmpty }) => kind === 'remove' && !isMove && !onlyIfEmpty);
  const overwrites = effects.filter(
    (effect) =>
      (['empty', 'edit', 'append'].includes(effect.kind) ||
        (effect.kind === 'write' && (effect.from || effect.invocation.program !== 'git'))) &&
      (!effect.rest.length || (effect.rest[0] === '**' && !effect.from)),
  );
  const discards = effects.filter(({ kind }) => kind === 'discard');

  // One move may feed another, so if the call then takes what has landed anywhere, all that it moves counts.
  const moves = effects.filter(({ isMove }) => isMove);
  const followsMove = ({ real, at }: FileEffect): boolean =>
    moves.some((move) => at > move.at && move.landings?.some((each) => isWithin(each, real) || isWithin(real, each)));
  const afterMoves = [...removals, ...overwrites].filter(followsMove);
  // A file that is moved and then edited has still only moved.
  const isDoomed = afterMoves.some(({ kind }) => kind !== 'edit' && kind !== 'append');
  const doomed = afterMoves.length ? moves.map((move) => ({ ...move, isDoomed })) : [];
  const all = [...lossesOf(input, [...removals, ...doomed]), ...discards, ...overwrites];
  // Git's own globs cross folders, so one that matches nothing here may still take something.
  const isThere = ({ kind, real }: FileEffect): boolean =>
    input.disk.exists(real) || (kind === 'discard' && hasWildcard(real));
  return all.filter((effect) => !(effect.real === '/' && effect.rest.length) && isThere(effect));
}

export function fateOf({ kind, invocation, isMove, isDoomed }: FileEffect & { isDoomed?: boolean }): Fate {
  if (kind === 'discard') return 'discarded';
  if (kind !== 'remove') return invocation.program === 'shred' ? 'deleted' : 'written';
  return (isMove && !isDoomed) || PACKERS.test(invocation.program) ? 'moved' : 'deleted';
}

/** Walks what some effects would take. A folder that it cannot list, or has no allowance left for, is `unchecked`. */
export class ThreatenedFiles {
  /** A fresh `Disk`, since the analysis's own treats the links that the call would make as if they existed. */
  private readonly disk = new Disk();
  private readonly allowance: Allowance;
  /** The folders of build output that the walk has met. */
  private readonly rebuilt: string[] = [];
  private readonly repositories = new Map<string, Repository | undefined>();

  constructor(
    private readonly effects: FileEffect[],
    private readonly input: GuardInput,
  ) {
    this.allowance = { left: input.settings.undo_limits.call_files + FURTHER_NAMES };
  }

  /** The files that one effect would take. A path may come twice. */
  *of(effect: FileEffect): Generator<ThreatenedFile> {
    const { real, rest, kind, tree, leaves, source } = effect;
    const scratch = isDisposable(real, this.input);
    const isGuess =
      (!tree && !leaves && !rest.every(isKnown)) || (source !== undefined && tree && !this.disk.exists(source));
    const isInCacheFolder = ['.cache', 'Library/Caches'].some((name) =>
      isWithin(real, child(this.input.call.userHome, name)),
    );
    const committed = this.survivingRepository(real);
    for (const entry of kind === 'discard' ? this.discarded(effect) : this.taken(effect)) {
      const holdsNothing = (entry.kind !== 'file' && entry.kind !== 'unchecked') || basename(entry.path) === '.git';
      const isScratch = scratch || this.rebuilt.some((folder) => isWithin(entry.path, folder));
      const isMinor =
        isScratch || isGuess || isInCacheFolder || holdsNothing || (committed?.isCommitted(entry) ?? false);
      yield { ...entry, isScratch, isMinor };
    }
  }

  private *taken(effect: FileEffect): Generator<Entry> {
    const { real, rest, kind, tree, source, isMove } = effect;
    const isTaken = ({ path, kind: found, size }: Entry): boolean => {
      if (kind === 'remove')
        return (
          takes({ ...effect, tree: tree || isMove === true }, path) && (found !== 'folder' || tree || isMove === true)
        );
      const isOverwritten = source === undefined ? picks(effect, path) : mayOverwrite(effect, path, this.disk);
      return isOverwritten && found !== 'folder' && size > 0 && !effect.leaves?.(path);
    };
    const goesInside = rest.length > 0 || isMove || (tree && (kind === 'remove' || source !== undefined));
    // Of a copied folder, the names are those of the source. Git never takes its own folder.
    const isLeft = (path: string): boolean =>
      path !== real &&
      (!goesInside ||
        (rest.length > 0 && !picks({ real, rest: rest.slice(0, 1), tree: true }, path)) ||
        (kind !== 'remove' && !mayOverwrite(effect, path, this.disk)) ||
        (effect.invocation.program === 'git' && path.endsWith('/.git') && effect.leaves?.(path) === true));
    for (const entry of this.outsideCaches(real, isLeft, (cache) => !effect.leaves?.(child(cache, 'any'))))
      if (entry.kind === 'unchecked' || isTaken(entry)) yield entry;
  }

  /** Of a cache, only the files that have been changed since it was installed. Build output comes last, as far as it fits. */
  private *outsideCaches(
    start: string,
    isLeft: (path: string) => boolean,
    takesCache: (cache: string) => boolean,
  ): Generator<Entry> {
    const { caches } = ownershipIn(this.input);
    const isCache = (path: string): boolean =>
      this.disk.entry(path).kind === 'folder' && caches.isProven(path) && !this.holdsPersonsFiles(path);
    const around = caches.around(start);
    const found: [start: string, cache: string][] = around && isCache(around) ? [[start, around]] : [];
    const skips = (path: string): boolean => isLeft(path) || (isCache(path) && found.push([path, path]) > 0);
    for (const entry of found.length ? [] : this.disk.tree(start, this.allowance, skips)) {
      if (entry.kind !== 'missing' && entry.kind !== 'other') yield entry;
    }
    for (const [path, cache] of found) {
      const installedAt = takesCache(cache) ? caches.installedAt(cache) : undefined;
      if (installedAt !== undefined) yield* this.changedSince(installedAt, path, cache);
      else if (takesCache(cache) && isBuildOutput(cache, this.disk)) yield* this.output(path, isLeft);
    }
  }

  private *output(start: string, isLeft: (path: string) => boolean): Generator<Entry> {
    this.rebuilt.push(start);
    for (const entry of this.disk.tree(start, { left: this.input.settings.undo_limits.call_files }, isLeft)) {
      if (entry.kind === 'file' || entry.kind === 'folder' || entry.kind === 'link') yield entry;
    }
  }

  private holdsPersonsFiles(cache: string): boolean {
    return ownershipIn(this.input).scratch.personsFilesWithin(cache) !== undefined;
  }

  private *changedSince(installedAt: number, start: string, cache: string): Generator<Entry> {
    // Tools keep their own caches in a package folder's hidden ones.
    const isToolsOwn = (path: string): boolean =>
      basename(path) === BYTECODE || (dirname(path) === cache && /^\.(?!pnpm$)/.test(basename(path)));
    for (const entry of this.disk.tree(start, { left: MAX_CACHE_NAMES }, isToolsOwn)) {
      if (entry.kind === 'file' && entry.modified > installedAt) yield entry;
    }
  }

  /** The tracked files that the last commit may not hold, and the new ones that an earlier step of the call stages. */
  private *discarded({ real, rest, cwd, at, invocation }: FileEffect): Generator<Entry> {
    const repository = this.repositoryAt(cwd);
    if (!repository) return;
    // Git's own globs cross folders.
    const pattern = [real, ...rest].join('/').replaceAll(UNKNOWN, '*');
    const globs = invocation.args.filter(hasWildcard).map((word) => pathIn(this.disk.real(cwd), word));
    const isMeant = (path: string): boolean =>
      isWithin(path, real) || [pattern, ...globs].some((glob) => hasWildcard(glob) && matchesWildcard(glob, path));
    for (const name of repository.tracked.keys()) {
      const entry = isMeant(child(repository.top, name)) ? this.disk.entry(child(repository.top, name)) : undefined;
      if ((entry?.kind === 'file' || entry?.kind === 'link') && !repository.isCommitted(entry)) yield entry;
    }
    // Another commit may hold a file that is untracked here.
    const named = this.disk.entry(real);
    if (named.kind === 'file' && !repository.isCommitted(named)) yield named;

    const staging = this.input.analysis.effects.invocations
      .slice(0, at)
      .filter(({ program, args }) => program === 'git' && STAGES.includes(args[0] ?? ''));
    if (!staging.length) return;
    const forced = staging.flatMap((each) =>
      optionsOf(each).has('-f --force') ? optionsOf(each).operands.map((word) => pathIn(each.cwd, word)) : [],
    );
    const ignored = repository.ignoreRules();
    const isLeft = (path: string): boolean =>
      basename(path) === '.git' ||
      (ignored.cover(path, this.disk.entry(path).kind === 'folder') &&
        !forced.some((each) => isWithin(path, each) || isWithin(each, path)));
    for (const entry of this.disk.tree(real, this.allowance, isLeft))
      if (entry.kind !== 'folder' && !repository.isCommitted(entry)) yield entry;
  }

  private repositoryAt(folder: string): Repository | undefined {
    const top = Repository.around(folder, this.disk);
    if (top && !this.repositories.has(top.top)) this.repositories.set(top.top, top);
    return top && this.repositories.get(top.top);
  }

  /** The repository that a path lies in, unless the call removes that too. */
  private survivingRepository(path: string): Repository | undefined {
    const repository = this.repositoryAt(path);
    const head = `${repository?.commonFolder}/HEAD`;
    const isTaken = this.effects.some(
      (effect) => effect.kind === 'remove' && isWithin(head, effect.real) && takes(effect, head),
    );
    return isTaken ? undefined : repository;
  }
}
