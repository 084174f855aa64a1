import { basename, dirname } from 'node:path/posix';
import { setImmediate } from 'node:timers/promises';
import type { Version } from '../../proto/journal.js';
import { child } from '../disk/paths.js';
import { roomFor } from './contents.js';
import { appendRows, linesOf, replaceFile, rowsOf } from './store-files.js';
import { hasSameStamp } from './version.js';

/** A line of the index's file. A later one replaces an earlier one with its path, which is given from the root. */
type Row = [path: string, version?: Version | null];

/** So many rows take a few milliseconds to read. */
const ROWS_AT_ONCE = 2000;

export function bytesOf(version: Version | undefined): number {
  return version?.hash && !version.notKept ? roomFor(version.size) : 0;
}

/** Each name at or under a root, as it was last seen. A folder that has `notKept` has no names in it here. */
export class FileIndex {
  private readonly folders = new Map<string, Map<string, Version>>();
  /**
   * For each folder, a digest of the listing that its rows came from. A listing with the same digest needs no
   * comparison.
   */
  readonly digests = new Map<string, string>();
  private readonly unsaved = new Set<string>();
  private storedRows = 0;
  names = 0;
  /** What its versions take up in the store. */
  bytes = 0;

  constructor(
    private readonly root: string,
    private readonly file: string,
  ) {}

  async load(): Promise<this> {
    for (const [path, version] of rowsOf<Row>(this.file)) {
      this.set(this.root + path, version ?? undefined);
      if (++this.storedRows % ROWS_AT_ONCE === 0) await setImmediate();
    }
    this.unsaved.clear();
    return this;
  }

  get(path: string): Version | undefined {
    return this.folders.get(dirname(path))?.get(basename(path));
  }

  /** Whether the names in a folder are known. */
  isListed(folder: string): boolean {
    const version = this.get(folder);
    return version?.kind === 'folder' && !version.notKept;
  }

  namesIn(folder: string): ReadonlyMap<string, Version> {
    return this.folders.get(folder) ?? new Map();
  }

  /** A path and all that is under it, each folder before what it holds. */
  *tree(path = this.root): Generator<[string, Version]> {
    const top = this.get(path);
    if (top) yield [path, top];
    const folders = [path];
    for (const folder of folders) {
      for (const [name, version] of this.namesIn(folder)) {
        if (version.kind === 'folder') folders.push(child(folder, name));
        yield [child(folder, name), version];
      }
    }
  }

  set(path: string, version: Version | undefined): void {
    const [folder, name] = [dirname(path), basename(path)];
    const names = this.folders.get(folder) ?? new Map<string, Version>();
    const old = names.get(name);
    if (version) names.set(name, version);
    else names.delete(name);
    if (names.size) this.folders.set(folder, names);
    else this.folders.delete(folder);

    this.names += Number(version !== undefined) - Number(old !== undefined);
    this.bytes += bytesOf(version) - bytesOf(old);
    if (!hasSameStamp(old, version) || needsReadingAgain(version)) this.digests.delete(folder);
    if (version?.kind !== 'folder' || version.notKept) this.digests.delete(path);
    this.unsaved.add(path);
  }

  /** Throws if the store cannot be written. The next save then has these rows too. */
  save(): void {
    if (!this.unsaved.size) return;
    const rowOf = (path: string): Row => [path.slice(this.root.length), this.get(path)];
    if (this.storedRows > 3 * this.names + ROWS_AT_ONCE) {
      replaceFile(this.file, linesOf([...this.tree()].map(([path]) => rowOf(path))));
      this.storedRows = this.names;
    } else {
      appendRows(this.file, [...this.unsaved].map(rowOf));
      this.storedRows += this.unsaved.size;
    }
    this.unsaved.clear();
  }

  get isSaved(): boolean {
    return !this.unsaved.size;
  }

  get wasStored(): boolean {
    return this.storedRows > 0;
  }
}

/**
 * Whether a file must be read again, because its size and times cannot show that the stored bytes are still current.
 */
export function needsReadingAgain(version: Version | undefined): boolean {
  return version?.isYoung === true || version?.notKept?.reason === 'still-changing';
}
