import type { Version } from '../../proto/journal.js';
import { withinTime } from '../common/time.js';
import { isWithin } from '../disk/paths.js';
import type { CallRecord } from './followed-call.js';
import type { Runner } from './jobs.js';
import { MEGABYTE, type StoreWriter } from './store-writer.js';
import type { CallPlan, CreationFacts, TargetFile } from './plan.js';
import { freeBytesIn } from './read.js';
import type { Root } from './root.js';
import type { Roots } from './roots.js';
import { allot, boundsOfCall, keepVersions, pathsOf } from './targets.js';
import { hasSameStamp, isKept } from './version.js';
import { needsReadingAgain } from './file-index.js';

/** The longest that a call waits for a first look or a flood of events. It keeps the whole call within a second. */
const LOOK_MS = 800;
/** If the look takes longer than this, the targets are copied without waiting for it. */
const HEAD_START_MS = 200;

/** What is done before one call: the look at its roots, and the copy of its targets. */
export class Preparation {
  /** The versions of the targets that have been kept so far. */
  versions = new Map<string, Version>();
  private targets: TargetFile[];
  /** The paths that it would make where no root would see it. */
  private readonly missing = new Set<string>();

  constructor(
    private readonly plan: CallPlan,
    private readonly used: Root[],
    private readonly roots: Roots,
    private readonly writer: StoreWriter,
    private readonly runner: Runner,
  ) {
    this.targets = plan.targets.filter(({ path }) => !roots.isExcluded(path));
  }

  async run(waitMs: number): Promise<Omit<CallRecord, 'id'>> {
    const start = performance.now();
    const left = (ms: number): number =>
      waitMs === Infinity ? waitMs : Math.min(ms, waitMs) - (performance.now() - start);
    const named = this.plan.named.map(({ path }) => path);
    const whole = new Set<Root>();
    const looks = this.used.map(async (root) => {
      if (await root.look({ depth: 'quick', named })) whole.add(root);
      if (!root.isStuck) await root.caughtUp();
    });
    const looked = Promise.all(looks);
    await withinTime(looked, left(HEAD_START_MS));
    await Promise.all([withinTime(this.keepTargets(), left(waitMs)), withinTime(looked, left(LOOK_MS))]);

    // Copying goes on in the old map. What it keeps from now on may already be the call's work, and so is not used.
    const versions = (this.versions = new Map(this.versions));
    const byPath = new Map(this.targets.map((target) => [target.path, target]));
    const targetAt = (path: string): TargetFile => byPath.get(path) ?? { path, fate: 'written' };
    const isOutside = (path: string): boolean =>
      !this.roots.follows(path) ||
      (versions.get(path)?.kind === 'folder' && !this.roots.holding(path)?.index?.isListed(path));
    const { origin, key, isNested, goesOn } = this.plan;
    return {
      origin,
      key,
      isNested,
      goesOn,
      making: this.creationFacts(),
      named: this.plan.named,
      roots: this.used.map(({ path }) => path),
      targets: [...new Set([...byPath.keys(), ...versions.keys()])].map((path) => ({
        ...targetAt(path),
        version: versions.get(path),
      })),
      outside: [...pathsOf(versions), ...this.missing]
        .filter(isOutside)
        .map((path) => [path, versions.get(path) ?? null]),
      beganAt: Date.now(),
      unseen: this.used.filter(({ isSeen }) => !isSeen).map(({ path }) => path),
      isLookInDoubt: whole.size < this.used.length,
    };
  }

  /** The targets' versions as they would be kept, where `not-yet` means that one would be. */
  foresee(): Map<string, Version> {
    const { settings, store } = this.writer;
    const isUndo = this.plan.origin.kind === 'undo';
    const targets = this.targets.map((target) => ({
      ...target,
      version: this.keptAlready(target) ?? target.version,
      leftOut: target.leftOut === 'too-many' && this.keepsAllIn(target.path) ? undefined : target.leftOut,
    }));
    const needsRoom = targets.some(({ version }) => version?.kind === 'file' && !version.hash);
    const free = needsRoom ? freeBytesIn(store) - settings.undo_limits.free_mb * MEGABYTE : 0;
    return allot(targets, isUndo ? { files: Infinity, bytes: Infinity } : boundsOfCall(settings), free);
  }

  /** What appears in a folder that the chat made outside its project may be the person's, unless this call goes there. */
  private creationFacts(): CreationFacts | undefined {
    const { making, origin } = this.plan;
    if (!making) return undefined;
    const isVisited = (folder: string): boolean =>
      making.visited.some((path) => isWithin(path, folder) || isWithin(folder, path));
    const others = this.roots.madeBy(origin.chat).flatMap(({ path }) => (isVisited(path) ? [] : path));
    return { ...making, except: [...making.except, ...others] };
  }

  private keptAlready({ path, version }: TargetFile): Version | undefined {
    const row = this.roots.holding(path)?.index?.get(path);
    return isKept(row) && hasSameStamp(row, version) && !needsReadingAgain(row) ? row : undefined;
  }

  /** Whether every file in a folder is kept, apart from caches and build output, which nobody would miss. */
  private keepsAllIn(folder: string): boolean {
    const index = this.roots.holding(folder)?.index;
    const isMissed = ([path, { notKept }]: [string, Version]): boolean =>
      notKept !== undefined && (notKept.reason !== 'not-followed' || path.endsWith('/.git'));
    return index?.isListed(folder) === true && ![...index.tree(folder)].some(isMissed);
  }

  private async keepTargets(): Promise<void> {
    const unknown = this.targets.filter(({ version }) => !version);
    const results = await this.runner.inspect(unknown.map(({ path }) => path));
    const found = new Map(unknown.map(({ path }, at) => [path, results[at]]));
    for (const [path, result] of found) if (result?.isKnown && !result.version) this.missing.add(path);
    this.targets = this.targets.map((target) => ({
      ...target,
      version: target.version ?? found.get(target.path)?.version,
    }));
    this.versions = this.foresee();
    await keepVersions(this.versions, this.writer, this.runner);
  }
}
