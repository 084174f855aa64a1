import { statSync } from 'node:fs';
import { join } from 'node:path';
import { readBytes, WatchedFile, writeDurably } from '../common/files.js';
import { entriesOf } from './entries.js';
import { withHermesLock } from './lock.js';
import type { Target } from './policy.js';
import type { Retention, Snapshots } from './snapshots.js';

const NAMES: Record<Target, string> = { user: 'USER.md', memory: 'MEMORY.md' };
const MAX_BYTES = 4_000_000;

/** One of Hermes's two memory files, and the copy of it that the shield saw last. */
export class MemoryFile {
  readonly path: string;
  private readonly lastSeenPath: string;
  private readonly watched: WatchedFile<Buffer | undefined>;
  private noticed?: { bytes: Buffer | undefined };
  /** A permitted call is about to add an entry. */
  expectsAddition = false;

  constructor(
    readonly target: Target,
    memories: string,
    shieldFolder: string,
    private readonly snapshots: Snapshots,
  ) {
    this.path = join(memories, NAMES[target]);
    this.lastSeenPath = join(shieldFolder, 'last-seen', NAMES[target]);
    this.watched = new WatchedFile(
      this.path,
      MAX_BYTES,
      (bytes) => bytes,
      () => undefined,
    );
  }

  entries(): string[] {
    return entriesOf(this.watched.current()?.toString() ?? '');
  }

  /** Hermes replaces the file atomically, so a copy needs no lock to be whole. */
  snapshot(retention: Retention): void {
    const bytes = this.watched.current();
    if (bytes && retention.limit > 0) this.snapshots.save(this.target, bytes, retention);
  }

  /** If the file has changed since it was last seen, and not by a permitted addition, saves what it held before. */
  noticeChange(retention: Retention): void {
    const bytes = this.watched.current();
    if (retention.limit === 0 || (this.noticed && this.noticed.bytes === bytes)) return;
    const before = this.noticed ? this.noticed.bytes : readBytes(this.lastSeenPath, MAX_BYTES);
    if (!before || !bytes?.equals(before)) {
      const now = this.entries();
      const added = this.expectsAddition && entriesOf(before?.toString() ?? '').every((entry) => now.includes(entry));
      if (before && !added) this.snapshots.save(this.target, before, retention);
      if (bytes) writeDurably(this.lastSeenPath, bytes);
      this.expectsAddition = false;
    }
    this.noticed = { bytes };
  }

  /** Saves the current bytes and writes new ones, all under Hermes's lock. Returns whether there were any to save. */
  rewrite(retention: Retention, change: (current: Buffer | undefined) => Buffer): Promise<boolean> {
    return withHermesLock(this.path, () => {
      const current = readBytes(this.path, MAX_BYTES);
      const next = change(current);
      this.noticeChange(retention);
      if (current) this.snapshots.save(this.target, current, retention);
      writeDurably(this.path, next, current ? statSync(this.path).mode & 0o777 : undefined);
      return current !== undefined;
    });
  }
}
