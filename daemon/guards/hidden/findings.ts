import { basename, dirname } from 'node:path/posix';
import { isKnown, UNKNOWN } from '../../common/unknown.js';
import { hasWildcard, matchesWildcard } from '../../common/wildcard.js';
import type { Disk, Spot } from '../../disk/disk.js';
import { isWithin, upFrom } from '../../disk/paths.js';
import { picks } from '../../engine/effects.js';
import { MAX_HIDDEN_BYTES, readHidden } from '../../engine/hidden/values.js';
import { readsIn, type FileRead } from '../../engine/reads.js';
import type { Scar } from '../../state/scars/scar.js';
import { meetsConditions } from '../conditions.js';
import { shown, type ScarFinding } from '../finding.js';
import type { GuardInput } from '../input.js';
import { stopping } from '../pass-key.js';
import { placesAllowance } from '../places/losses.js';
import { filesHiddenIn, hidesAnything, hidingsOf, type Hiding } from './files.js';

// The guard for `scar hide`: no call may print, copy or send a hidden file. A call that goes through a whole project
// runs, and its output is masked.

/** A read, and the hidden file that it would take. */
interface Hit {
  read: FileRead;
  path: string;
}

/** `*`, `.*` and `.[!.]*` stand for all that is in a folder, and name no file. */
function namesNoFile(name: string): boolean {
  return (hasWildcard(name) || !isKnown(name)) && !/[\p{L}\d]/u.test(name.replace(/\[[^[\]]*\]/g, ''));
}

function isRunByFind({ invocation }: FileRead): boolean {
  return invocation.trail.some(({ name }) => name.startsWith('find '));
}

/** Where a read leads. A name that is a link counts as itself, and as its target. */
function spotsOf({ path, invocation, inGit }: FileRead, disk: Disk): Spot[] {
  // In `"$dir/.env"` the folder could be any.
  if (!path.startsWith('/')) return [{ real: '/', rest: [UNKNOWN, basename(path)] }];
  const matchesHidden = invocation.matchesHidden === true || inGit !== undefined;
  return [false, true].flatMap((followLast) => disk.locate(path, followLast, matchesHidden));
}

/** Finds what one scar hides among the files that a call would read. */
class HiddenReads {
  private readonly allowance = placesAllowance();

  constructor(
    private readonly hiding: Hiding,
    private readonly all: Hiding[],
    private readonly input: GuardInput,
  ) {}

  fileTakenBy(read: FileRead, spots: Spot[]): string | undefined {
    const takesAll = namesNoFile(basename(read.path)) && !this.hiding.hides(dirname(read.path), true);
    if (takesAll && (read.kind === 'searches' || isRunByFind(read))) return undefined;
    for (const spot of spots) {
      // `cp -r * /tmp` names the files that it matches, but not those in the folders that it matches.
      if (takesAll && this.input.disk.isFolder(spot.real) && !this.hiding.hides(spot.real, true)) continue;
      for (const file of this.filesAt(spot, read)) if (!this.staysHidden(file, read)) return file;
    }
    return undefined;
  }

  private *filesAt(spot: Spot, read: FileRead): Generator<string> {
    const { disk } = this.input;
    const { real, rest } = spot;
    const isFolder = disk.isFolder(real);
    if (!rest.length && !isFolder) {
      // A name that is not there may be made by an earlier step, but a glob that matches nothing reads nothing.
      if (hasWildcard(real) && !disk.exists(real)) return;
      yield* this.hiding.hides(real) ? [real] : this.otherNamesOf(real);
    } else if (this.reachesInto(spot, read)) {
      const isTaken = (file: string): boolean => picks({ ...spot, tree: true }, file) && !isExcluded(file, spot, read);
      for (const file of filesHiddenIn(real, this.hiding, disk, this.allowance)) if (isTaken(file)) yield file;
    }
  }

  /** Whether a read of a folder, or of names that only the running call finds, counts for the hidden files in it. */
  private reachesInto({ real, rest }: Spot, { kind, tree, inGit }: FileRead): boolean {
    if (this.hiding.hides(real, true)) return rest.length > 0 || tree === true || inGit !== undefined;
    const leaf = rest.at(-1);
    if (leaf !== undefined) return isKnown(leaf) && (kind === 'searches' ? !hasWildcard(leaf) : !namesNoFile(leaf));
    return kind === 'copies' && tree === true && !this.isWholeProject(real);
  }

  private isWholeProject(folder: string): boolean {
    const { call, disk } = this.input;
    return (
      [call.workspace, call.userHome].some((path) => isWithin(disk.real(path), folder)) || disk.exists(`${folder}/.git`)
    );
  }

  /** The hidden files that are hard links to a file. */
  private otherNamesOf(file: string): string[] {
    const { disk } = this.input;
    const stats = disk.stat(file);
    if (!stats?.isFile() || stats.nlink < 2) return [];
    return [...filesHiddenIn('/', this.hiding, disk, this.allowance)].filter((hidden) => {
      const other = disk.stat(hidden);
      return other?.ino === stats.ino && other.dev === stats.dev;
    });
  }

  /** A copy shows nothing if it is hidden too, as `.env.bak` is by `.env*`. `host:path` is on another machine. */
  private staysHidden(file: string, { kind, invocation }: FileRead): boolean {
    if (kind !== 'copies' || invocation.args.some((word) => word.includes(':'))) return false;
    const { analysis, disk } = this.input;
    const landings = analysis.effects.all.flatMap(({ invocation: by, source, real, rest }) => {
      const from =
        by === invocation && source !== undefined && disk.namesOf(source).find((name) => isWithin(file, name));
      return from ? (rest.length ? UNKNOWN : real + file.slice(from.length)) : [];
    });
    return landings.length > 0 && landings.every((path) => this.all.some((hiding) => hiding.hides(path)));
  }
}

function isExcluded(file: string, { real }: Spot, { excludes = [] }: FileRead): boolean {
  const names = upFrom(file).flatMap((path) => (path.length > real.length ? basename(path) : []));
  return excludes.some((pattern) => names.some((name) => matchesWildcard(basename(pattern), name)));
}

export function hiddenFindings(input: GuardInput): ScarFinding[] {
  if (!hidesAnything(input.active)) return [];
  const { disk, analysis } = input;
  const reads = readsIn(input)
    .filter(({ kind }) => kind !== 'uses')
    .map((read) => ({ read, spots: spotsOf(read, disk) }));
  if (!reads.length) return [];
  const near = [...reads.flatMap(({ spots }) => spots), ...analysis.effects.all].map(({ real }) => real);
  const hidings = hidingsOf(input, [...new Set(near)]);
  const hits = new Map<Scar, Hit[]>();
  for (const hiding of hidings) {
    const { scar } = hiding;
    const hidden = new HiddenReads(hiding, hidings, input);
    const found = reads.flatMap(({ read, spots }) => {
      const path = hidden.fileTakenBy(read, spots);
      return path !== undefined && meetsConditions(scar, read.invocation, input, path) ? { read, path } : [];
    });
    hits.set(scar, [...(hits.get(scar) ?? []), ...found]);
  }
  return [...hits].flatMap(([scar, found]) => findingOn(scar, found, input));
}

function findingOn(scar: Scar, hits: Hit[], input: GuardInput): ScarFinding[] {
  const [first, ...others] = hits;
  if (!first) return [];
  const { match } = scar;
  const { cause, stops } = stopping(
    input,
    [first.read.invocation, ...others.map(({ read }) => read.invocation)],
    first.path,
  );
  const isByReadTool = input.call.actions.every(({ kind }) => kind === 'read');
  // No exception is offered for the very file that a scar names, which would end the scar, nor for a glob, which may
  // take further files.
  const canExcept = hits.every(
    ({ read, path }) =>
      !(match.kind === 'path' && basename(match.path) === basename(path)) && basename(read.path) === basename(path),
  );
  return [
    {
      guard: 'place',
      strength: scar.action,
      scar,
      stops,
      // A read tool's own text is only a path.
      cause: isByReadTool ? { ...cause, written: shown(basename(first.path)), isRead: true } : cause,
      exceptions: canExcept ? [...new Set(hits.map(({ path }) => path))] : undefined,
      keys: readHidden(first.path, input.disk.part(first.path, 0, MAX_HIDDEN_BYTES)).keys,
    },
  ];
}
