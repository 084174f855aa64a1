import { dirname } from 'node:path/posix';
import type { Change, Version } from '../../proto/journal.js';
import { upFrom } from '../disk/paths.js';
import { filesOfDatabase, isSharedMemory, mainFileOf } from './database.js';
import { isSame } from './version.js';

/** A change as a look finds it, before it is known whose it is. */
export interface FoundChange extends Pick<Change, 'path' | 'before' | 'after' | 'database'> {
  /** The latest time at which it can have happened, in Unix milliseconds. */
  at: number;
}

/**
 * Whether a change is worth a record. Merely reading a database makes and removes an empty log, and writes to its
 * shared memory.
 */
function matters({ path, before, after, database }: Omit<FoundChange, 'at'>): boolean {
  if (!database || path === database) return !isSame(before, after);
  return !isSharedMemory(path, database) && !isSame(before, after) && Boolean(before?.size || after?.size);
}

/** The changes among some paths, from what each held and what is there now. A database comes with all its files. */
export function changesAmong(
  earlier: Map<string, Version | undefined>,
  versionNow: (path: string) => Version | undefined,
  removedAt: (path: string) => number = () => Date.now(),
): FoundChange[] {
  const versionBefore = (path: string): Version | undefined =>
    earlier.has(path) ? earlier.get(path) : versionNow(path);
  const found = new Map<string, FoundChange>();
  const times = new Map([['/', 0]]);
  // What lies in a folder that was moved keeps its old time.
  const timeOf = (path: string): number => {
    const own = earlier.has(path) ? (versionNow(path)?.ctime ?? removedAt(path)) : 0;
    const folder = dirname(path);
    if (!times.has(folder)) times.set(folder, timeOf(folder));
    return Math.max(own, times.get(folder) ?? 0);
  };
  const changeAt = (path: string, database?: string): FoundChange => ({
    path,
    before: versionBefore(path),
    after: versionNow(path),
    database,
    at: timeOf(path),
  });
  for (const path of earlier.keys()) {
    const main = mainFileOf(path);
    const database = versionBefore(main)?.isDatabase || versionNow(main)?.isDatabase ? main : undefined;
    const change = changeAt(path, database);
    if (!matters(change)) continue;
    const all = database ? filesOfDatabase(database).map((file) => changeAt(file, database)) : [change];
    const at = Math.max(...all.map((each) => each.at));
    for (const each of all) if (each.before || each.after) found.set(each.path, Object.assign(each, { at }));
  }
  return inWholeDatabases([...found.values()]);
}

/** Part of a database is worse than none, so if one of its files is not kept, none is. */
export function inWholeDatabases<T extends Omit<FoundChange, 'at'>>(changes: T[]): T[] {
  const isSqlite = ({ path, database }: T): boolean => database === mainFileOf(path) && !path.endsWith('/.git');
  const reasons = new Map(
    changes
      .filter((each) => isSqlite(each) && each.before?.notKept)
      .map((each) => [each.database, each.before?.notKept]),
  );
  return changes.map((change) => {
    const notKept = reasons.get(change.database);
    return notKept && change.before ? { ...change, before: { ...change.before, notKept } } : change;
  });
}

/** A `.git` that a call names is one unit too: if any of it has changed, all of it is listed. */
export function withGitFolders(
  changes: FoundChange[],
  before: Map<string, Version | undefined>,
  now: Map<string, Version | undefined>,
): FoundChange[] {
  const gitFolderOf = (path: string): string | undefined =>
    upFrom(path).find((folder) => folder.endsWith('/.git') && before.get(folder)?.kind === 'folder');
  const changed = new Set(changes.map(({ path }) => gitFolderOf(path)));
  const members = [...before].flatMap(([path, version]) => {
    const database = gitFolderOf(path);
    return database && changed.has(database)
      ? { path, before: version, after: now.get(path), database, at: Date.now() }
      : [];
  });
  return [...changes.filter(({ path }) => !gitFolderOf(path)), ...members];
}
