import { watch, type FSWatcher } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { nameOfBytes, onDisk } from '../disk/names.js';
import { codeOf } from './survey.js';

/** Linux silently drops events once 16,384 are waiting. A burst of this size may have lost some. */
const FLOOD = 8000;
/** Past this many changed names, a walk costs little more than checking each. */
const MAX_NAMES = 20_000;
/** The system's watches are shared with the person's editor. */
const MAX_FOLDERS = 25_000;

/** All the watchers of a process share one queue of events. */
const watchers = new Set<Watcher>();
let burst = 0;

function countEvent(): void {
  if (burst++ === 0) setImmediate(() => (burst = 0)).unref();
  if (burst === FLOOD) for (const watcher of watchers) watcher.stop();
}

/**
 * Says which names under one root have changed, so that a look can skip the rest. When in doubt, the look walks the
 * whole root.
 */
export class Watcher {
  private readonly handles = new Map<string, FSWatcher>();
  private touched = new Map<string, Set<string>>();
  private names = 0;
  /** Every folder has been watched since the last walk. */
  private isWhole = false;
  /** The system has no watches left for this root. */
  hasRunOut = false;

  /** The names with an event since the last time, by folder. Undefined if the look must walk, and watch each folder. */
  async take(): Promise<Map<string, Set<string>> | undefined> {
    // The kernel queues an event as the write happens, and the queue is read at the poll between these two.
    await nextTurn();
    await nextTurn();
    const touched = this.isWhole ? this.touched : undefined;
    this.touched = new Map();
    this.names = 0;
    this.isWhole = !this.hasRunOut;
    return touched;
  }

  /**
   * Watches a folder. Call this before listing it, so that no change is missed. `anew` is for a folder that may have
   * been replaced.
   */
  add(folder: string, anew: boolean): void {
    const old = this.handles.get(folder);
    if (!this.isWhole || (old && !anew)) return;
    if (this.handles.size >= MAX_FOLDERS) return this.runOut();
    try {
      const handle = watch(onDisk(folder), { persistent: false, encoding: 'buffer' }, (_, name) => {
        if (name) this.note(folder, nameOfBytes(name));
        else this.stop();
        countEvent();
      });
      this.handles.set(
        folder,
        handle.on('error', () => this.stop()),
      );
      watchers.add(this);
    } catch (error) {
      this.handles.delete(folder);
      // The watch on its parent tells when a folder comes back, or can be opened again.
      if (!['ENOENT', 'ENOTDIR', 'EACCES'].includes(codeOf(error))) this.runOut();
    }
    old?.close();
  }

  remove(folder: string): void {
    this.handles.get(folder)?.close();
    this.handles.delete(folder);
  }

  /** Has the next look ask about a name. */
  note(folder: string, name: string): void {
    const names = this.touched.get(folder) ?? new Set();
    this.touched.set(folder, names);
    if (!names.has(name) && ++this.names > MAX_NAMES) this.stop();
    else names.add(name);
  }

  /** Stops watching, so the next look walks the whole root. */
  stop(): void {
    for (const handle of this.handles.values()) handle.close();
    this.handles.clear();
    this.touched = new Map();
    this.isWhole = false;
    watchers.delete(this);
  }

  private runOut(): void {
    this.hasRunOut = true;
    this.stop();
  }
}
