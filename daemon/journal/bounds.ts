import { readdirSync, rmSync, statSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import type { Change, Step, Version } from '../../proto/journal.js';
import type { Calls } from './calls.js';
import { roomFor } from './contents.js';
import { bytesOf } from './file-index.js';
import { MEGABYTE, type StoreWriter } from './store-writer.js';
import type { Roots } from './roots.js';
import type { Steps } from './steps.js';
import { rowsOf } from './store-files.js';
import { without } from './version.js';

// Keeps the store within its bounds: it counts what each content is needed for, evicts, and deletes the rest.

export interface Store {
  writer: StoreWriter;
  roots: Roots;
  calls: Calls;
  steps: Steps;
}

export const MAX_STEPS = 5000;
/** A sweep frees space down to this share of a bound, so that the next calls need no sweep. */
const TARGET = 0.9;
/** The share of the store that the lists of changes may take. */
const LISTS = 0.2;
const SLICE_MS = 5;
const TEMPORARY_LASTS_MS = 3600_000;

/** The kinds of change in the order in which their bytes are evicted. Within a kind, the oldest goes first. */
const EVICTION_ORDER: ((change: Change, step: Step) => boolean)[] = [
  ({ after, isLoss, isScratch }) => !isLoss && (after !== undefined || isScratch === true),
  ({ isLoss }, { isRestored }) => !isLoss || isRestored === true,
  () => true,
];

function namesIn(folder: string): string[] {
  return statSync(folder, { throwIfNoEntry: false }) ? readdirSync(folder) : [];
}

const isOpenLoss = ({ isLoss, isRestored }: Step): boolean => isLoss === true && !isRestored;

export class Sweep {
  /** How many versions need each content. */
  private readonly uses = new Map<string, number>();
  /** The steps whose versions are counted in `uses`. */
  private readonly counted = new Set<string>();
  private bytes = 0;
  private lastPause = performance.now();
  /** The steps with a loss whose bytes were evicted before their days were up. */
  private readonly early = new Map<string, Step>();

  constructor(
    private readonly store: Store,
    private readonly isCalledOff: () => boolean,
  ) {}

  /** Returns the steps with a loss that can no longer be put back, though their days were not up. */
  async run(): Promise<Step[]> {
    const { writer } = this.store;
    const { total_mb, days } = writer.settings.undo_limits;
    const known = writer.bytes;
    writer.fresh = new Set();
    writer.bytes = 0;
    try {
      this.store.roots.roomFor(undefined, 0);
      await this.dropSteps(days, total_mb * MEGABYTE * LISTS);
      await this.count();
      if (this.bytes > total_mb * MEGABYTE) await this.evict(total_mb * MEGABYTE);
      this.store.steps.save();
      await this.deleteUnused();
      writer.bytes += this.bytes;
      return [...this.early.values()];
    } catch (error) {
      writer.bytes += known;
      throw error;
    } finally {
      writer.fresh = undefined;
    }
  }

  private async pause(): Promise<void> {
    if (performance.now() - this.lastPause < SLICE_MS) return;
    await setImmediate();
    if (this.isCalledOff()) throw new Error('the sweep was called off');
    this.lastPause = performance.now();
  }

  private async dropSteps(days: number, mostBytes: number): Promise<void> {
    const { steps } = this.store;
    const isOld = ({ ts }: Step): boolean => Date.now() / 1000 - ts > days * 86_400;
    const going = steps.all().filter(isOld);
    const rank = (step: Step): number => (isOpenLoss(step) ? 3 : step.removed ? 2 : step.kind === 'between' ? 0 : 1);
    const others = steps.all().filter((step) => !isOld(step));
    const sizes = new Map<Step, number>();
    for (const step of others) {
      sizes.set(step, statSync(`${steps.folder}/${step.id}.json`, { throwIfNoEntry: false })?.size ?? 0);
      await this.pause();
    }
    let bytes = [...sizes.values()].reduce((sum, size) => sum + size, 0);
    const mostSteps = others.length > MAX_STEPS ? MAX_STEPS * TARGET : MAX_STEPS;
    for (const [at, step] of others
      .slice(0, -1)
      .sort((a, b) => rank(a) - rank(b))
      .entries()) {
      if (others.length - at <= mostSteps && bytes <= mostBytes) break;
      going.push(step);
      bytes -= sizes.get(step) ?? 0;
      if (isOpenLoss(step) && step.kept) this.early.set(step.id, step);
    }
    steps.remove(going.map(({ id }) => id));
    this.bytes += bytes;
  }

  private use(hash: string, bytes: number, by: 1 | -1): void {
    const uses = (this.uses.get(hash) ?? 0) + by;
    if (uses > 0) this.uses.set(hash, uses);
    else this.uses.delete(hash);
    if (uses === (by > 0 ? 1 : 0)) this.bytes += by * bytes;
  }

  private useVersion(version: Version | null | undefined, by: 1 | -1 = 1): void {
    if (version?.hash && !version.notKept) this.use(version.hash, bytesOf(version), by);
  }

  /** A version moves from an index to a waiting change to a step. Counting in that order misses none that moves. */
  private async count(): Promise<void> {
    const { roots, calls, steps, writer } = this.store;
    const useStored = (hash?: string): void => {
      const size = hash && statSync(writer.contents.pathOf(hash), { throwIfNoEntry: false })?.size;
      if (hash) this.use(hash, roomFor(size || 0), 1);
    };
    for (const { index, file, earlier } of roots.all()) {
      const rows = index ? index.tree() : new Map(rowsOf<[string, Version | null]>(file));
      for (const [, version] of [...rows, ...earlier]) this.useVersion(version);
      await this.pause();
    }
    for (const version of calls.versions()) this.useVersion(version);
    for (const { pack } of calls.waitingRefs()) useStored(pack);
    for (const { id } of steps.all()) {
      const { files, refs } = steps.changesOf(id);
      for (const { before } of files) this.useVersion(before);
      for (const { pack } of refs) useStored(pack);
      this.counted.add(id);
      await this.pause();
    }
  }

  private async evict(most: number): Promise<void> {
    const { steps } = this.store;
    for (const goes of EVICTION_ORDER) {
      // Only merely overwritten versions are evicted to get below the bound by a margin. The others go only to meet the
      // bound itself.
      const target = goes === EVICTION_ORDER[0] ? most * TARGET : most;
      for (const { id } of steps.all().filter((step) => step.kept && this.counted.has(step.id))) {
        const step = steps.get(id);
        if (this.bytes <= target) break;
        if (step) this.evictFrom(step, goes, target);
        await this.pause();
      }
    }
  }

  /** The largest go first, and a database goes whole. */
  private evictFrom(step: Step, goes: (typeof EVICTION_ORDER)[number], target: number): void {
    const { files, refs } = this.store.steps.changesOf(step.id);
    const held = files.filter(({ before }) => bytesOf(before)).sort((a, b) => bytesOf(b.before) - bytesOf(a.before));
    const staying = new Set(held.filter((change) => !goes(change, step)).map(({ database, path }) => database ?? path));
    const going = new Set<string>();
    for (const change of held) {
      const subject = change.database ?? change.path;
      if (!change.before || staying.has(subject) || (this.bytes <= target && !going.has(subject))) continue;
      going.add(subject);
      this.useVersion(change.before, -1);
      change.before = without(change.before, 'evicted');
      if (change.isLoss && isOpenLoss(step)) this.early.set(step.id, step);
    }
    if (going.size) this.store.steps.change(step.id, {}, { files, refs });
  }

  private async deleteUnused(): Promise<void> {
    const { contents, fresh } = this.store.writer;
    for (const part of namesIn(contents.folder)) {
      for (const hash of namesIn(`${contents.folder}/${part}`)) {
        if (!this.uses.has(hash) && !fresh?.has(hash)) rmSync(contents.pathOf(hash), { force: true });
        await this.pause();
      }
    }
    for (const temporary of namesIn(contents.temporaryFolder).map((name) => `${contents.temporaryFolder}/${name}`)) {
      const written = statSync(temporary, { throwIfNoEntry: false })?.mtimeMs ?? 0;
      // A temporary file that is older than this process was left by kill -9.
      if (written < Math.max(performance.timeOrigin, Date.now() - TEMPORARY_LASTS_MS))
        rmSync(temporary, { force: true });
    }
  }
}
