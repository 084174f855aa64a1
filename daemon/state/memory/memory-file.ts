import { statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { readBytes, WatchedFile, writeDurably } from '../../common/files.js';
import type { MemoryTarget } from '../../engine/call.js';
import type { Layout } from '../layout.js';
import { Audit } from './audit.js';
import { entriesOf, MAX_MEMORY_BYTES } from './entries.js';
import { withFileLock } from './lock.js';
import { Snapshots, type Retention } from './snapshots.js';

/** One of the agent's two memory files, and the copy of it that the shield saw last. */
export class MemoryFile {
  private readonly lastSeenPath: string;
  private readonly watched: WatchedFile<Buffer | undefined>;
  private noticed?: { bytes: Buffer | undefined };
  /** A permitted call is about to add an entry. */
  expectsAddition = false;

  constructor(
    readonly target: MemoryTarget,
    readonly path: string,
    shieldFolder: string,
    private readonly snapshots: Snapshots,
  ) {
    this.lastSeenPath = join(shieldFolder, 'last-seen', basename(path));
    this.watched = new WatchedFile(
      this.path,
      MAX_MEMORY_BYTES,
      (bytes) => bytes,
      () => undefined,
    );
  }

  entries(): string[] {
    return entriesOf(this.watched.current()?.toString() ?? '');
  }

  /** The host replaces the file atomically, so a copy needs no lock to be whole. */
  snapshot(retention: Retention): void {
    const bytes = retention.limit > 0 ? readBytes(this.path, MAX_MEMORY_BYTES) : undefined;
    if (bytes) this.snapshots.save(this.target, bytes, retention);
  }

  /** If the file has changed since it was last seen, and not by a permitted addition, saves what it held before. */
  noticeChange(retention: Retention): void {
    const bytes = this.watched.current();
    if (retention.limit === 0 || (this.noticed && this.noticed.bytes === bytes)) return;
    const before = this.noticed ? this.noticed.bytes : readBytes(this.lastSeenPath, MAX_MEMORY_BYTES);
    if (!before || !bytes?.equals(before)) {
      const now = this.entries();
      const added = this.expectsAddition && entriesOf(before?.toString() ?? '').every((entry) => now.includes(entry));
      if (before && !added) this.snapshots.save(this.target, before, retention);
      if (bytes) writeDurably(this.lastSeenPath, bytes);
      this.expectsAddition = false;
    }
    this.noticed = { bytes };
  }

  /** Saves the current bytes and writes new ones, all under the host's lock. Returns whether there were any to save. */
  rewrite(retention: Retention, change: (current: Buffer | undefined) => Buffer): Promise<boolean> {
    return withFileLock(this.path, () => {
      const current = readBytes(this.path, MAX_MEMORY_BYTES);
      const next = change(current);
      this.noticeChange(retention);
      if (current) this.snapshots.save(this.target, current, retention);
      writeDurably(this.path, next, current ? statSync(this.path).mode & 0o777 : undefined);
      return current !== undefined;
    });
  }
}

/** The memory files of one home, with their snapshots and the shield's log. */
export class MemoryStore {
  readonly audit: Audit;
  readonly snapshots: Snapshots;
  readonly files: Record<MemoryTarget, MemoryFile>;

  constructor({ shield, memoryFiles }: Layout) {
    this.audit = new Audit(shield);
    this.snapshots = new Snapshots(join(shield, 'snapshots'));
    const file = (target: MemoryTarget): MemoryFile =>
      new MemoryFile(target, memoryFiles[target], shield, this.snapshots);
    this.files = { user: file('user'), memory: file('memory') };
  }
}
