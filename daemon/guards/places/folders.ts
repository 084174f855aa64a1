import { dirname } from 'node:path/posix';
import type { Invocation } from '../../engine/invocation.js';
import { Disk, upFrom, type Allowance } from '../../engine/paths/disk.js';
import { isKnown } from '../../engine/unknown.js';
import { hasWildcard } from '../../engine/wildcard.js';
import { Plan, type Transfer } from '../sparing/plan.js';

const MAX_NAMES = 60_000;

/** What a call has done to a path. A `filled` folder may hold anything. */
type Fate = 'made' | 'filled' | 'removed';

/** Which folders there are at one point of a call: those on disk, with what the call has done so far. */
export class Folders {
  private readonly disk = new Disk();
  private readonly allowance: Allowance = { left: MAX_NAMES };
  private readonly fates = new Map<string, Fate>();
  /** Most invocations come after the last move, so they are only looked into when a question needs them. */
  private readonly unapplied: Invocation[] = [];

  note(invocation: Invocation): void {
    this.unapplied.push(invocation);
  }

  mayHave(folder: string): boolean {
    if (!isKnown(folder) || hasWildcard(folder)) return true;
    for (const invocation of this.unapplied.splice(0)) this.apply(invocation);
    return this.has(this.disk.real(folder));
  }

  private has(folder: string): boolean {
    for (let path = folder; path !== dirname(path); path = dirname(path)) {
      const fate = this.fates.get(path);
      if (fate) return fate === 'filled' || (fate === 'made' && path === folder);
    }
    return this.disk.isFolder(folder);
  }

  private apply(invocation: Invocation): void {
    const { writes, transfers, removals } = new Plan([{ ...invocation, doubtful: false }], this.disk, this.allowance);
    for (const { path, folder } of writes) {
      if (folder === 'with parents') this.makeWithParents(path);
      else if (folder === 'alone') this.make(path);
    }
    for (const transfer of transfers) this.carry(transfer);
    for (const { expansion, nameStays } of removals) {
      if (!expansion || nameStays) continue;
      for (const path of expansion.isGlob ? expansion.found : [expansion.base]) this.fates.set(path, 'removed');
    }
  }

  private make(folder: string): void {
    if (this.has(dirname(folder)) && !this.has(folder)) this.fates.set(folder, 'made');
  }

  private makeWithParents(folder: string): void {
    const way = upFrom(folder).reverse();
    const firstMissing = way.findIndex((each) => !this.has(each));
    if (firstMissing >= 0) for (const each of way.slice(firstMissing)) this.fates.set(each, 'made');
  }

  private carry({ source, landings = [], by }: Transfer): void {
    if (source !== undefined && this.disk.entry(source).kind === 'file') return;
    for (const landing of landings) if (this.has(dirname(landing))) this.fates.set(landing, 'filled');
    if (source !== undefined && by === 'move') this.fates.set(source, 'removed');
  }
}
