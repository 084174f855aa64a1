import { basename, dirname } from 'node:path/posix';
import { isKnown, UNKNOWN } from '../common/unknown.js';
import { hasWildcard, matchesPath, matchesWildcard } from '../common/wildcard.js';
import { Disk, type Spot } from '../disk/disk.js';
import { child, isRelative, isWithin, MAX_PATH, upFrom } from '../disk/paths.js';
import { expand, piecesOf } from '../disk/expand.js';
import { PathIndex } from '../disk/path-index.js';
import { hasNewlyStaged, leftByGit, type Earlier } from '../programs/git/leaves.js';
import { each, type GitPick, type NamedEffect } from '../programs/program.js';
import { namedEffectsOf } from '../programs/table.js';
import { foldersOf, type Invocation } from './invocation.js';

/** One thing that a call would do to one place on this machine's disk. A glob has one for each match. */
export interface FileEffect extends Spot, Omit<NamedEffect, 'tree'> {
  /** As it is spelled, but absolute. */
  path: string;
  tree: boolean;
  /** The real path of what is copied or moved here. Of a folder, only the names that it holds are overwritten. */
  source?: string;
  /** For a move away: where it lands. */
  landings?: string[];
  /** For a removal that picks its files, such as a mirror's: whether it leaves this one. */
  leaves?(file: string): boolean;
  invocation: Invocation;
  /** The invocation's place in the call. */
  at: number;
  /** The folder that it happens in, which is one of the invocation's. */
  cwd: string;
}

const EFFECT_COST = 40;
/** Up to this many effects, a plain search costs less than building an index. */
const FEW_EFFECTS = 16;
const MAX_SPLIT_NAMES = 60_000;
/** The files that say what git ignores. */
const GIT_RULES = /\/(?:\.gitignore\w{0,20}|\.gitconfig|\.?git\/(?:config|ignore|info\/exclude))$/;

/** All that a call would do to files, in order. It is worked out once, and every guard only asks it. */
export class Effects {
  readonly all: FileEffect[] = [];
  /** The effects that alter something which may be there already. */
  readonly changes: FileEffect[];
  /** The effects after which what was at a path is gone. */
  readonly losses: FileEffect[];
  private index?: PathIndex<FileEffect>;
  private readonly allowance = { left: MAX_SPLIT_NAMES };

  constructor(
    readonly invocations: Invocation[],
    private readonly spend: (characters: number) => void,
    readonly disk = new Disk(),
  ) {
    for (const [at, invocation] of invocations.entries()) {
      if (!invocation.remote) for (const folder of foldersOf(invocation)) this.addInvocation(invocation, at, folder);
    }
    this.changes = this.all.filter(({ kind }) => !['create', 'mount', 'discard'].includes(kind));
    const lastFilled = new Map(this.changes.flatMap(({ real, text }, at) => (text?.trim() ? [[real, at]] : [])));
    this.losses = this.changes.filter(
      ({ kind, real }, at) => kind === 'remove' || (kind === 'empty' && (lastFilled.get(real) ?? -1) < at),
    );
  }

  /** The changes that reach a file, or anything in a folder. */
  reaching(path: string, disk = this.disk): FileEffect[] {
    if (!this.changes.length) return [];
    const found = disk
      .namesOf(path)
      .flatMap((name) =>
        this.near(name).filter((effect) => this.reaches(effect, name) && !this.passesOver(effect, name)),
      );
    return found.length > 1 ? [...new Set(found)] : found;
  }

  /** Whether a change lands on a file's folder itself, or on a partly unknown name in it that could be the file's. */
  mayHit(file: string): boolean {
    if (!this.changes.length) return false;
    const folder = this.disk.real(dirname(file));
    const couldBe = (name: string): boolean => matchesWildcard(name.replaceAll(UNKNOWN, '*'), basename(file));
    return this.changes.some(
      ({ real, rest, source }) => real === folder && (rest.length ? couldBe(rest.at(-1) ?? '') : !source),
    );
  }

  /** What a file that holds `now` would hold after an effect, if that is known. */
  textAfter({ kind, text, source }: FileEffect, now: string | undefined): string | undefined {
    if (kind === 'remove') return '';
    if (source) return this.reaching(source).some(isWrite) ? undefined : this.disk.text(source);
    if (text === undefined || !isKnown(text)) return undefined;
    if (kind !== 'append') return text;
    return now === undefined ? undefined : `${now}\n${text}`;
  }

  /** The changes at a path, inside it, or at a folder that holds it, and perhaps a few others. */
  private near(path: string): FileEffect[] {
    if (this.changes.length <= FEW_EFFECTS) return this.changes;
    if (!this.index) {
      this.index = new PathIndex();
      for (const effect of this.changes) this.index.add(effect.real, effect);
    }
    return this.index.near(path);
  }

  private reaches({ real, rest, tree, source }: FileEffect, guarded: string): boolean {
    if (isWithin(real, guarded)) return true;
    const first = rest.find(Boolean);
    const goesDown = first === undefined ? tree : first === '**';
    if (!goesDown || !isWithin(guarded, real)) return false;
    const below = guarded.slice(real.length).split('/').filter(Boolean);
    if (first === undefined) return source === undefined || this.disk.exists(`${source}/${below.join('/')}`);
    const leaf = rest.filter(Boolean).slice(1).at(-1) ?? '*';
    if (!isKnown(leaf)) return false;
    return (tree ? below : below.slice(-1)).some((name) => matchesWildcard(leaf, name));
  }

  /** Whether a change that picks its files, as find and `git clean` do, leaves a path below it and what that holds. */
  private passesOver({ real, leaves }: FileEffect, guarded: string): boolean {
    return leaves !== undefined && !isWithin(real, guarded) && [guarded, ...this.disk.children(guarded)].every(leaves);
  }

  private addInvocation(invocation: Invocation, at: number, cwd: string): void {
    const start = this.all.length;
    const named = namedEffectsOf(invocation).map((effect) => inFolder(effect, cwd));
    const strays = invocation.splitsNames ? this.strayRemovals(named, cwd) : [];
    for (const effect of [...named, ...strays, ...this.stagedRemovals(named, cwd)]) {
      this.spend(effect.path.length);
      for (const landed of this.resolve(effect, invocation)) {
        this.spend(EFFECT_COST + landed.real.length);
        if (effect.onlyIfFree && this.isTaken(landed)) continue;
        if (effect.mirrors && hasWildcard(effect.path) && !this.arrivesAt(landed, start)) continue;
        this.all.push({ ...effect, tree: effect.tree ?? false, ...landed, invocation, at, cwd });
      }
    }
    const own = this.all.slice(start);
    const arrivals = own.filter(({ from }) => from);
    for (const effect of own) {
      if (effect.kind === 'remove') this.explainRemoval(effect, arrivals);
      effect.leaves ??= this.leftByFind(effect, start);
      if (effect.onlyBeside) effect.leaves = (file) => !this.disk.exists(`${file}${effect.onlyBeside}`);
      if (effect.git) effect.leaves = this.leftByGit(effect, effect.git);
      if (effect.excludes?.length) effect.leaves = this.leftByExcludes(effect);
    }
  }

  /** A glob in a mirror's source picks the folders that are mirrored, and not the names at its target. */
  private arrivesAt({ real }: Spot, start: number): boolean {
    this.spend(this.all.length - start);
    return this.all.slice(start).some((effect) => effect.from && effect.real === real);
  }

  /** Whether a file is there, and no earlier step of the call removes anything. */
  private isTaken({ real, rest }: Spot): boolean {
    const isFile = !rest.length && this.disk.entry(real).kind === 'file';
    this.spend(isFile ? this.all.length : 0);
    return isFile && !this.all.some(({ kind }) => kind === 'remove');
  }

  private resolve(
    { kind, path, from, linksTo }: NamedEffect,
    { matchesHidden }: Invocation,
  ): (Spot & Partial<FileEffect>)[] {
    const { disk } = this;
    const spots = disk.locate(path, kind !== 'remove', matchesHidden);
    if (!from) return spots;
    const sources = disk.locate(from.path, false, matchesHidden);
    return spots.flatMap((spot) =>
      sources.flatMap(({ real, rest }) => {
        const inside = from.inside === 'if a file' ? disk.entry(real).kind === 'file' : from.inside;
        const landsInside = inside && !spot.rest.length && disk.isFolder(spot.real);
        // A glob that matches nothing yet may land on any name that it fits.
        const landings = landsInside
          ? disk.locate(child(spot.real, rest.at(-1) ?? basename(real)), !linksTo, matchesHidden)
          : [spot];
        const [first = spot] = landings;
        if (linksTo && isKnown(linksTo) && linksTo.length < MAX_PATH && first.real !== '/')
          disk.addLink(first.real, linksTo);
        const source = rest.length ? undefined : real;
        const isBlank = source !== undefined && from.by !== 'link' && disk.isBlank(source);
        return landings.map((landing) => ({
          ...landing,
          source,
          kind: isBlank ? 'empty' : kind,
          from: { ...from, inside: inside && !landsInside },
        }));
      }),
    );
  }

  /** Says where a moved file goes, and what a mirror leaves. */
  private explainRemoval(removal: FileEffect, arrivals: FileEffect[]): void {
    const { disk } = this;
    const { real, isMove } = removal;
    this.spend(arrivals.length);
    const mirrored = arrivals.flatMap((each) => (each.real === real && each.source ? each.source : []));
    if (isMove) {
      removal.landings = arrivals.filter(({ source = real }) => source === real).map((each) => each.real);
    } else if (mirrored.length) {
      removal.leaves = (file) => mirrored.some((source) => disk.exists(source + file.slice(real.length)));
    }
  }

  private leftByGit({ invocation, at, cwd, leaves }: FileEffect, pick: GitPick): FileEffect['leaves'] {
    const before = (): Earlier => ({
      uses: this.invocations.slice(0, at),
      changesRules: this.changes.some((effect) => !effect.git && GIT_RULES.test(effect.real)),
    });
    const isLeft = leftByGit(pick, { ...invocation, cwd }, before, this.disk);
    return (file) => isLeft(file) || (leaves?.(file) ?? false);
  }

  /** A pattern that ends in a slash matches only a folder. */
  private leftByExcludes({ real, excludes = [], leaves }: FileEffect): FileEffect['leaves'] {
    const isExcluded = (path: string): boolean =>
      excludes.some(
        (pattern) =>
          matchesWildcard(pattern.replace(/\/$/, ''), basename(path)) &&
          (!pattern.endsWith('/') || this.disk.entry(path).kind === 'folder'),
      );
    return (file) =>
      upFrom(file).some((path) => path.length > real.length && isExcluded(path)) || (leaves?.(file) ?? false);
  }

  /** The disk shows what find would pick, unless an earlier step has touched or moved some file. */
  private leftByFind({ invocation, path, real, tree }: FileEffect, start: number): FileEffect['leaves'] {
    const mayPick = invocation.finds?.get(path);
    this.spend(mayPick ? start : 0);
    if (!mayPick || this.all.slice(0, start).some(({ kind, from }) => from || kind === 'attributes')) return undefined;
    return (file) =>
      !(tree ? upFrom(file).filter((each) => isWithin(each, real)) : [file]).some((each) =>
        mayPick(this.disk.entry(each)),
      );
  }

  /** `git reset --hard`, or any return to a commit, removes the files that were staged and never committed. */
  private stagedRemovals(named: NamedEffect[], cwd: string): NamedEffect[] {
    const removals = named.flatMap(({ path, git }) =>
      git?.dropsNewFiles ? each('remove', [path], { tree: true, git: { ...git, takes: 'new files' } }) : [],
    );
    return removals.length && hasNewlyStaged(cwd, this.disk) ? removals : [];
  }

  /** What a removal takes as well, when a name that it is given holds a blank and is split there. */
  private strayRemovals(named: NamedEffect[], cwd: string): NamedEffect[] {
    return named.flatMap(({ kind, path, tree }) => {
      const expansion = kind === 'remove' ? expand(path, this.disk, this.allowance) : undefined;
      const pieces = expansion ? piecesOf(expansion, cwd).filter((piece) => this.disk.exists(piece)) : [];
      return each('remove', pieces, { tree });
    });
  }
}

/** The same effect with absolute paths. */
export function inFolder(effect: NamedEffect, cwd: string): NamedEffect {
  const absolute = (path: string): string => (isRelative(path) ? `${cwd}/${path}` : path);
  const { kind, path, from } = effect;
  // A removal of an unknown name is taken to remove the working folder, the worst likely case.
  const whole = (kind === 'remove' || kind === 'discard') && path === UNKNOWN ? `${cwd}/${UNKNOWN}` : absolute(path);
  return { ...effect, path: whole, from: from && { ...from, path: absolute(from.path) } };
}

/** A copied folder overwrites only the names that it holds. One that is not there yet may hold any. */
export function mayOverwrite({ real, source }: FileEffect, path: string, disk: Disk): boolean {
  return source === undefined || !disk.exists(source) || disk.exists(source + path.slice(real.length));
}

/** Whether an effect changes a file's text, and leaves its name. */
export function isWrite({ kind }: Pick<NamedEffect, 'kind'>): boolean {
  return kind === 'write' || kind === 'append' || kind === 'edit' || kind === 'empty';
}

/** Whether an effect's unresolved part could pick a path that lies at or under its real part. */
export function picks({ real, rest, tree }: Spot & { tree: boolean }, path: string): boolean {
  // A name that is wholly unknown may be a path of any depth.
  const named = rest.filter((name) => name !== '' && name !== '.');
  const patterns = named.flatMap((name) =>
    name === UNKNOWN ? ['**', '*'] : isKnown(name) ? name : name.replace(/[*\uFFFF]+/g, '*'),
  );
  return matchesPath(patterns, path.slice(real.length).split('/').filter(Boolean), tree);
}

/** Whether the name that an effect acts on is wholly unknown. */
export function isUnplaced({ rest }: FileEffect): boolean {
  return rest.length > 0 && rest.every((name) => name === UNKNOWN);
}

/** Whether an effect alters a file that lies at or under its real part. */
export function alters(effect: FileEffect, file: string, disk: Disk): boolean {
  const { real, leaves } = effect;
  return isWithin(file, real) && picks(effect, file) && !leaves?.(file) && mayOverwrite(effect, file, disk);
}
