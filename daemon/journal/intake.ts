import type { NotKept, Version } from '../../proto/journal.js';
import { Backlog } from './backlog.js';
import { roomFor } from './contents.js';
import { bytesOf, type FileIndex } from './file-index.js';
import type { Runner } from './jobs.js';
import { MEGABYTE, type StoreWriter, type UndoSettings } from './store-writer.js';
import { hasSameStamp, without } from './version.js';

const FILES_AT_ONCE = 300;
/** This share of the store is kept free for files that change. Unchanged files may not fill it. */
const RESERVE = 0.05;
const WORTH_RETRYING = ['not-yet', 'setting', 'no-room', 'unreadable', 'too-large'];

interface IntakeRoot {
  path: string;
  roomFor(wanted: number): number;
  onLeftOut(why: NotKept): void;
}

/** Puts the bytes of one root's files into the store: at once if they have changed, and the others as time allows. */
export class Intake {
  readonly backlog = new Backlog();
  reviewedWith?: UndoSettings;

  constructor(
    private readonly root: IntakeRoot,
    private readonly index: FileIndex,
    private readonly writer: StoreWriter,
  ) {}

  /** Reads the files that have changed. Adds what each held before to `earlier`, unless that has it already. */
  async readChanged(paths: string[], earlier: Map<string, Version | undefined>, runner: Runner): Promise<void> {
    const { index } = this;
    const sizeOf = (path: string): number => index.get(path)?.size ?? 0;
    paths.sort((a, b) => sizeOf(a) - sizeOf(b));
    for (let done = 0; done < paths.length;) {
      const results = await this.readSome(paths.slice(done, done + FILES_AT_ONCE), runner, 0);
      done += results.length;
      for (const [path, version] of results.flat()) {
        // If a folder has taken a file's place, the next look deals with it.
        if (version?.kind === 'folder' || index.get(path)?.kind === 'folder') continue;
        if (!earlier.has(path)) earlier.set(path, index.get(path));
        this.put(path, version);
      }
    }
  }

  private readSome(items: string[], runner: Runner, reserve: number): ReturnType<StoreWriter['readSome']> {
    const { index, writer } = this;
    const maxBytes = writer.settings.undo_limits.file_mb * MEGABYTE;
    const sizes = items.map((path) => index.get(path)?.size ?? 0).filter((size) => size <= maxBytes);
    const wanted = sizes.reduce((sum, size) => sum + roomFor(size), reserve);
    return writer.readSome(runner, { items, maxBytes, room: this.root.roomFor(wanted) - reserve });
  }

  private put(path: string, version: Version | undefined): void {
    this.index.set(path, version);
    if (version?.notKept?.reason === 'no-room') this.root.onLeftOut(version.notKept);
  }

  /** Goes through the files that were left out, since other settings or more room may now allow them. */
  review(): void {
    const { index } = this;
    const { settings } = this.writer;
    this.reviewedWith = settings;
    this.backlog.clear();
    for (const [path, version] of index.tree()) {
      if (version.kind !== 'file') continue;
      const reason = version.notKept?.reason ?? '';
      const isTooLarge = reason === 'too-large' && version.size > settings.undo_limits.file_mb * MEGABYTE;
      if (settings.undo !== 'all' && bytesOf(version)) index.set(path, without(version, 'setting'));
      if (settings.undo === 'all' && WORTH_RETRYING.includes(reason) && !isTooLarge) this.backlog.add(path, version);
    }
  }

  /** Reads the next few files of the backlog. */
  async readBacklog(runner: Runner): Promise<void> {
    const { index, backlog, writer, root } = this;
    if (backlog.isEmpty) return;
    const reserve = RESERVE * writer.settings.undo_limits.total_mb * MEGABYTE;
    await backlog.sort(root.path, runner, root.roomFor(0) - reserve);
    const paths = backlog.next(FILES_AT_ONCE).map(([path]) => path);
    const results = await this.readSome(paths, runner, reserve);
    backlog.drop(results.length);
    for (const versions of results) {
      // A file that has changed since the last look is left for the next look to report.
      if (!versions.every(([path, version]) => hasSameStamp(index.get(path), version))) continue;
      for (const [path, version] of versions) {
        const old = index.get(path)?.notKept;
        if (old && version && old.reason !== version.notKept?.reason) this.put(path, version);
      }
    }
  }
}
