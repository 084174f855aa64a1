import { basename } from 'node:path/posix';
import type { ChatChanges } from '../../../proto/notes.js';
import { isKnown } from '../../common/unknown.js';
import { hasWildcard, matchesPath } from '../../common/wildcard.js';
import type { Allowance, Disk, Entry } from '../../disk/disk.js';
import { child, isWithin, upFrom } from '../../disk/paths.js';
import { picks, type FileEffect } from '../../engine/effects.js';
import { PACKAGES } from '../../scratch/caches.js';
import { isDisposable } from '../../scratch/ownership.js';
import type { GuardInput } from '../input.js';
import { filesAt, takes, TooManyFiles } from './losses.js';

type LostRows = NonNullable<ChatChanges['lost']>;

/** What a call would take from one guarded place. */
export interface Damage {
  /** The loss that would destroy the place, or most of it. */
  fatal?: FileEffect;
  /** If no loss is fatal: the files that would go, which are added to those that the chat's later calls take. */
  rows: LostRows;
}

export function damageTo(place: string, losses: FileEffect[], input: GuardInput, allowance: Allowance): Damage {
  const { disk } = input;
  const stats = disk.stat(place);
  if (!stats) return { rows: {} };
  const leaving = losses.filter((loss) => !staysInside(loss, place, losses));
  const fatal = leaving.find((loss) => takesWhole(loss, place, stats.isDirectory(), input));
  if (fatal || !stats.isDirectory()) return { fatal, rows: {} };
  // A file that is replaced is still there.
  const taking = leaving.filter(({ kind }) => kind !== 'write');
  const gitFolder = child(place, '.git');
  const inGitFolder = taking.filter(
    ({ real, leaves }) => isWithin(real, gitFolder) || (isWithin(gitFolder, real) && !leaves),
  );
  const toGitFolder = inGitFolder.length ? damageTo(gitFolder, inGitFolder, input, allowance).fatal : undefined;
  if (toGitFolder || !taking.length) return { fatal: toGitFolder, rows: {} };
  try {
    return partialDamage(place, taking, input, allowance);
  } catch (error) {
    if (!(error instanceof TooManyFiles)) throw error;
    return { fatal: taking[0], rows: {} };
  }
}

/** A rename within the place loses nothing, unless the same call then removes where it went. */
function staysInside({ real, rest, landings }: FileEffect, place: string, losses: FileEffect[]): boolean {
  if (!landings || !isWithin(real, place) || (real === place && !rest.length)) return false;
  const isRemoved = (landing: string): boolean =>
    losses.some((other) => other.kind === 'remove' && !other.isMove && wouldPick(other, landing));
  return landings.length > 0 && landings.every((landing) => isWithin(landing, place) && !isRemoved(landing));
}

/** A glob that matches nothing yet is still in the path. */
export function wouldPick(loss: FileEffect, path: string): boolean {
  if (hasWildcard(loss.real)) return matchesPath(loss.real.split('/'), path.split('/'), loss.tree);
  return isWithin(path, loss.real) && picks(loss, path);
}

function takesWhole(loss: FileEffect, place: string, isFolder: boolean, { disk }: GuardInput): boolean {
  if (!isWithin(place, loss.real) || !picks(loss, place)) return false;
  if (!isFolder) return !loss.leaves?.(place);
  if (loss.leaves || loss.kind === 'empty') return false;
  return loss.tree || disk.children(place).length === 0;
}

const PLACEHOLDERS = ['.git', '.gitkeep', '.keep', '.DS_Store'];

export function isEnvironment(path: string, disk: Disk): boolean {
  return (
    basename(path) === PACKAGES ||
    (disk.isFolder(path) && ['pyvenv.cfg', 'conda-meta'].some((name) => disk.exists(child(path, name))))
  );
}

interface Amount {
  files: number;
  bytes: number;
}

/**
 * Whether a call takes most of a place: more than half of its files or of its bytes, summed over the chat's calls. Junk
 * does not count.
 */
function partialDamage(place: string, losses: FileEffect[], input: GuardInput, allowance: Allowance): Damage {
  const { disk } = input;
  const countsAll = isDisposable(place, input);
  const isInside = (path: string): boolean => path !== place && isWithin(path, place);
  const isFiller = (path: string): boolean =>
    isInside(path) && (PLACEHOLDERS.includes(basename(path)) || isEnvironment(path, disk));
  const isJunk = (path: string): boolean =>
    isFiller(path) || (isInside(path) && !countsAll && isDisposable(path, input));
  const taken = new Map<string, [FileEffect, bytes: number]>();
  const mayBeTaken: typeof taken = new Map();
  for (const loss of losses) {
    const start = isWithin(loss.real, place) ? loss.real : place;
    if (upFrom(start).some(isFiller)) continue;
    const files = [...filesAt(start, disk, allowance, isJunk)].filter(
      ({ path }) => !taken.has(path) && takes(loss, path),
    );
    for (const { path, size } of files) mayBeTaken.set(path, [loss, size]);
    for (const { path, size } of namesOneByDate(loss, input) ? largestOf(files, loss) : files)
      taken.set(path, [loss, size]);
  }
  if (!taken.size) return { rows: {} };

  const { gone, emptied } = earlierLosses(place, input);
  const lost: Amount = { files: gone.files + new Set([...emptied, ...taken.keys()]).size, bytes: gone.bytes };
  for (const [, bytes] of taken.values()) lost.bytes += bytes;
  // The count stops as soon as the loss is shown to be half or less.
  const whole = { ...gone };
  for (const { size } of filesAt(place, disk, allowance, isJunk)) {
    whole.files++;
    whole.bytes += size;
    if (whole.files >= 2 * lost.files && whole.bytes >= 2 * lost.bytes) return { rows: rowsFor(mayBeTaken) };
  }
  return { fatal: [...taken.values()].at(-1)?.[0], rows: {} };
}

/** `db-$(date +%F).gz` is one name, though which is not known. In a loop it may be many. */
function namesOneByDate({ rest, invocation, at }: FileEffect, { analysis }: GuardInput): boolean {
  const [name = '', ...below] = rest;
  const isFannedOut = invocation.trail.some((step) => /^(find|xargs|parallel|fd)\b/.test(step.name));
  if (isKnown(name) || below.length || hasWildcard(name) || invocation.repeats || isFannedOut) return false;
  const printers = analysis.deep.invocations
    .slice(0, at)
    .filter(({ trail }) => trail.some(({ kind }) => kind === 'substitution'));
  return printers.length > 0 && printers.every(({ program }) => program === 'date' || program === 'gdate');
}

/** The files of the largest of the names that a loss could mean. */
function largestOf(files: Entry[], { real }: FileEffect): Entry[] {
  const nameOf = ({ path }: Entry): string => path.slice(real.length).split('/', 2).join('/');
  const bytes = new Map<string, number>();
  for (const file of files) bytes.set(nameOf(file), (bytes.get(nameOf(file)) ?? 0) + file.size);
  const [largest] = [...bytes].sort(([, a], [, b]) => b - a)[0] ?? [];
  return files.filter((file) => nameOf(file) === largest);
}

/** The disk says whether an earlier call really took what it asked to. An emptied file has lost its bytes, and not its name. */
function earlierLosses(place: string, { chat, disk }: GuardInput): { gone: Amount; emptied: string[] } {
  const gone = { files: 0, bytes: 0 };
  const emptied: string[] = [];
  for (const [path, { files, bytes = 0, ...row }] of Object.entries(chat.lost).filter(([each]) =>
    isWithin(each, place),
  )) {
    const isEmptied = row.emptied && disk.isBlank(path);
    if (isEmptied) emptied.push(path);
    if (!disk.exists(path)) gone.files += files;
    if (!disk.exists(path) || isEmptied) gone.bytes += bytes;
  }
  return { gone, emptied };
}

/** A folder that goes whole is one row. */
function rowsFor(taken: Map<string, [FileEffect, bytes: number]>): LostRows {
  const rows: LostRows = {};
  for (const [file, [{ real, rest, leaves, kind }, bytes]] of taken) {
    const path = rest.length || leaves ? file : real;
    rows[path] = {
      files: (rows[path]?.files ?? 0) + 1,
      bytes: (rows[path]?.bytes ?? 0) + bytes,
      emptied: kind === 'empty',
    };
  }
  return rows;
}
