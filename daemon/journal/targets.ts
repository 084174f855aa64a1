import type { NotKept, Version } from '../../proto/journal.js';
import { roomFor } from './contents.js';
import { filesOfDatabase } from './database.js';
import type { Runner } from './jobs.js';
import { MEGABYTE, type StoreWriter, type UndoSettings } from './store-writer.js';
import type { TargetFile } from './plan.js';
import { hasSameStamp, isKept, without } from './version.js';

// The copies of what a call names as its target, where no root has its bytes.

const FILES_AT_ONCE = 300;

export interface Bounds {
  files: number;
  bytes: number;
}

export function boundsOfCall({ undo_limits: { call_files, call_mb, total_mb } }: UndoSettings): Bounds {
  return { files: call_files, bytes: Math.min(call_mb, total_mb) * MEGABYTE };
}

/**
 * Decides which targets to keep. A file that fits the bounds is marked `not-yet`, and any other gets the reason why it
 * does not.
 */
export function allot(targets: TargetFile[], bounds: Bounds, free: number): Map<string, Version> {
  const rank = ({ isMinor, isScratch }: TargetFile): number => Number(isMinor === true) + Number(isScratch === true);
  const sorted = targets.toSorted((a, b) => rank(a) - rank(b) || (a.version?.size ?? 0) - (b.version?.size ?? 0));
  const left = { ...bounds, free };
  const reasonFor = ({ size }: Version): Exclude<NotKept['reason'], 'unreadable'> => {
    if (size > bounds.bytes) return 'too-large';
    if (left.files < 1 || size > left.bytes) return 'too-many';
    if (roomFor(size) > left.free) return 'no-room';
    Object.assign(left, { files: left.files - 1, bytes: left.bytes - size, free: left.free - roomFor(size) });
    return 'not-yet';
  };
  return new Map(
    sorted.flatMap(({ path, version, leftOut }): [string, Version][] => {
      if (!version) return [];
      if (version.hash && !version.notKept && leftOut !== 'shredded') return [[path, version]];
      if (leftOut) return [[path, without(version, leftOut)]];
      if (version.kind === 'folder') return [[path, version]];
      return [[path, version.kind === 'link' && version.target ? version : without(version, reasonFor(version))]];
    }),
  );
}

/** Reads the versions that are `not-yet`, in their order, and replaces each in the map as it goes. */
export function keepVersions(versions: Map<string, Version>, writer: StoreWriter, runner: Runner): Promise<void> {
  const reading: Promise<void> = readVersions(versions, writer, runner).finally(() => writer.urgent.delete(reading));
  writer.urgent.add(reading);
  return reading;
}

async function readVersions(versions: Map<string, Version>, writer: StoreWriter, runner: Runner): Promise<void> {
  const paths = [...versions].flatMap(([path, { notKept }]) => (notKept?.reason === 'not-yet' ? path : []));
  for (let done = 0; done < paths.length;) {
    const items = paths.slice(done, done + FILES_AT_ONCE);
    const results = await writer.readSome(runner, { items, maxBytes: Infinity, room: Infinity });
    done += results.length;
    for (const [path, version] of results.flat()) {
      if (version) versions.set(path, version);
      else versions.delete(path);
    }
  }
}

/**
 * What is now at the paths that no root follows. A file that has changed is kept as well if it was before, since the
 * call may still be on a card.
 */
export async function versionsNow(
  before: Map<string, Version | undefined>,
  writer: StoreWriter,
  runner: Runner,
): Promise<Map<string, Version | undefined>> {
  const paths = [...before.keys()];
  const results = await runner.inspect(paths);
  const maxBytes = boundsOfCall(writer.settings).bytes;
  const changed = new Map<string, Version>();
  const now = new Map(before);
  for (const [at, path] of paths.entries()) {
    const [old, { version, isKnown } = {}] = [before.get(path), results[at]];
    if (!isKnown || (hasSameStamp(old, version) && !old?.isYoung)) continue;
    const isWanted = old ? isKept(old) : writer.settings.undo === 'all';
    const reason = !isWanted ? 'setting' : (version?.size ?? 0) > maxBytes ? 'too-large' : 'not-yet';
    if (version?.kind === 'file') changed.set(path, without(version, reason));
    now.set(path, version?.kind === 'file' ? undefined : version);
  }
  await keepVersions(changed, writer, runner);
  return new Map([...now, ...changed]);
}

/** A database's other files may be there after the call, though they were not before. */
export function pathsOf(versions: Map<string, Version>): string[] {
  return [...versions].flatMap(([path, { isDatabase }]) => (isDatabase ? filesOfDatabase(path) : path));
}
