import { basename, dirname } from 'node:path/posix';
import type { Invocation } from '../../engine/invocation.js';
import { child, isWithin, upFrom, type Allowance, type Disk } from '../../engine/paths/disk.js';
import { expand, piecesOf, type Expansion } from '../../engine/paths/expand.js';
import { empties } from '../../engine/paths/losses.js';
import type { Touch } from '../../engine/paths/touch.js';
import { touchesOf } from '../../engine/paths/touches.js';
import { isFixed, UNKNOWN } from '../../engine/unknown.js';
import { conductOf, foldersMadeBy, mountPointsOf, type Conduct } from './programs.js';

const MAX_STEPS = 1000;
const MAX_INVOCATIONS = 5000;

/** Something that one invocation does. `at` is the invocation's place in the call. */
export interface Step {
  at: number;
  invocation: Invocation;
}

/** A real path that is written or made. */
export interface Write extends Step {
  path: string;
  /** It is surely a folder afterwards, if the folder above it is there. */
  folder?: 'alone' | 'with parents';
}

export interface Transfer extends Step {
  by: 'copy' | 'move' | 'link';
  /** A real path. Undefined if it is not known. */
  source?: string;
  /** The real paths at which it may land. Undefined if they are not known. */
  landings?: string[];
}

export interface Removal extends Step {
  /** As it is spelled, but absolute. */
  path: string;
  /** Undefined if it is not known. */
  expansion?: Expansion;
  /** The file is only emptied. */
  nameStays: boolean;
}

/** What a call's words say that it does to this machine's files. */
export class Plan {
  readonly writes: Write[] = [];
  readonly transfers: Transfer[] = [];
  readonly removals: Removal[] = [];
  readonly conducts = new Set<Conduct>();

  constructor(
    readonly invocations: Invocation[],
    private readonly disk: Disk,
    private readonly allowance: Allowance,
  ) {
    for (const [at, invocation] of invocations.entries()) {
      if (!invocation.remote && this.isWhole) this.add({ at, invocation });
    }
  }

  /** False if the call does too much for its steps to be compared with each other. Then some are left out. */
  get isWhole(): boolean {
    const steps = this.writes.length + this.transfers.length + this.removals.length;
    return steps <= MAX_STEPS && this.invocations.length <= MAX_INVOCATIONS;
  }

  /** Whether it keeps a file's content under another name and removes the original, as `gzip` does. */
  get repacks(): boolean {
    return this.removals.some(({ invocation, expansion }) => {
      if (invocation.program !== 'rm' && invocation.program !== 'rmdir') return true;
      const base = expansion?.base ?? '/';
      return this.transfers.some(({ source = base }) => isWithin(source, base) || isWithin(base, source));
    });
  }

  /** The writes that make a path which is not there yet: at it, inside it, or at a new folder that holds it. */
  writesMaking(path: string): Write[] {
    const top = this.topmostMissing(path);
    if (top === undefined) return [];
    return this.writes.filter(
      (write) => isWithin(write.path, top) && (isWithin(write.path, path) || isWithin(path, write.path)),
    );
  }

  /** Undefined if the path exists. */
  topmostMissing(path: string): string | undefined {
    let top: string | undefined;
    for (const each of upFrom(path)) {
      if (this.disk.entry(each).kind !== 'missing') break;
      top = each;
    }
    return top;
  }

  private add(step: Step): void {
    const { invocation } = step;
    const absolute = (path: string): string => (path.startsWith('/') ? path : `${invocation.cwd}/${path}`);
    this.conducts.add(conductOf(invocation));
    if (invocation.makes) {
      const isFolder = invocation.args.some((word) => /^(-[a-z]{0,8}d|--dir)/.test(word));
      this.write(step, invocation.makes, isFolder ? 'alone' : undefined);
    }
    for (const { path, parents } of foldersMadeBy(invocation)) {
      this.write(step, absolute(path), parents ? 'with parents' : 'alone');
    }
    for (const path of mountPointsOf(invocation)) {
      this.transfers.push({ ...step, by: 'move', landings: this.pathsOf(absolute(path)) });
    }
    const touches = touchesOf(invocation);
    const moves = touches.some(({ from }) => from?.by === 'move');
    for (const touch of touches) {
      if (!this.isWhole) return;
      if (touch.from) this.transfer(step, touch, touch.from);
      else if (touch.kind === 'write') this.overwrite(step, touch.path);
      else if (!moves) this.remove(step, touch.path, false);
    }
  }

  private write(step: Step, path: string, folder?: Write['folder']): void {
    for (const real of this.pathsOf(path) ?? []) this.writes.push({ ...step, path: this.disk.real(real), folder });
  }

  private overwrite(step: Step, path: string): void {
    if (path.startsWith('/dev/') && !path.startsWith('/dev/shm/')) return;
    this.write(step, path);
    if (empties(step, this.disk)) this.remove(step, path, true);
  }

  private remove(step: Step, path: string, nameStays: boolean): void {
    const expansion = this.surelyMeant(path, step.invocation);
    this.removals.push({ ...step, path, expansion, nameStays });
  }

  private transfer(step: Step, { path }: Touch, { path: from, inside, by }: NonNullable<Touch['from']>): void {
    const targets = step.invocation.doubtful ? undefined : this.pathsOf(path);
    const sources = this.surelyMeant(from, step.invocation);
    // A glob may match what the call itself makes, under any name.
    const isOpen = !sources || (sources.isGlob && !sources.found.length);
    const known = sources?.isGlob ? sources.found : [sources?.base];
    for (const source of isOpen ? [undefined] : known) {
      const landings = targets?.flatMap((target) => this.landingsAt(target, inside ? source : undefined));
      this.transfers.push({ ...step, by, source, landings });
      for (const landing of landings ?? []) this.writes.push({ ...step, path: landing });
      if (by === 'copy' && source === '/dev/null') this.remove(step, path, true);
    }
  }

  /** A target that is no folder yet may be one by then, if the call makes it or is left to make it. */
  private landingsAt(target: string, source: string | undefined): string[] {
    const real = this.disk.real(target);
    if (source === undefined) return [real];
    const inner = child(real, basename(source));
    if (this.disk.isFolder(real)) return [inner];
    return this.disk.entry(target).kind === 'file' ? [target] : [target, inner];
  }

  private pathsOf(path: string): string[] | undefined {
    // An archive's members are not known, only the folder that they land in.
    const known = path.endsWith(`/${UNKNOWN}`) && isFixed(dirname(path)) ? dirname(path) : path;
    const expansion = this.expanded(known);
    return expansion && (expansion.isGlob && expansion.found.length ? expansion.found : [expansion.base]);
  }

  private surelyMeant(path: string, { doubtful, splitsNames, cwd }: Invocation): Expansion | undefined {
    const expansion = doubtful ? undefined : this.expanded(path);
    return expansion && splitsNames && piecesOf(expansion, cwd).length ? undefined : expansion;
  }

  private expanded(path: string): Expansion | undefined {
    return --this.allowance.left < 0 ? undefined : expand(path, this.disk, this.allowance);
  }
}
