import { basename, resolve } from 'node:path/posix';
import { distinctBy } from '../common/lists.js';
import { isFixed, UNKNOWN } from '../common/unknown.js';
import { hasWildcard } from '../common/wildcard.js';
import type { Allowance, Disk } from '../disk/disk.js';
import { child, isWithin, upFrom } from '../disk/paths.js';
import { expand, piecesOf, type Expansion } from '../disk/expand.js';
import type { Effects, FileEffect } from '../engine/effects.js';
import type { Invocation } from '../engine/invocation.js';
import type { Writes } from '../programs/program.js';
import { writesOf } from '../programs/table.js';

const MAX_STEPS = 1000;
const MAX_INVOCATIONS = 5000;

export interface Transfer {
  by: 'copy' | 'move' | 'link';
  /** A real path. Undefined if it is not known. */
  source?: string;
  /** The real paths at which it may land. Undefined if they are not known. */
  landings?: string[];
}

export interface Removal {
  /** One for all the matches of a glob. */
  effect: FileEffect;
  /** All that it could name. Undefined if that is not known for certain. */
  expansion?: Expansion;
}

/** A call's effects as sparing needs them: where one is in doubt, it is not known at all. */
export class CertainEffects {
  /** The real paths that are written or made. */
  readonly writes: { path: string; effect: FileEffect }[] = [];
  readonly transfers: Transfer[] = [];
  readonly removals: Removal[] = [];
  readonly invocations: Invocation[];

  constructor(
    { all, invocations }: Effects,
    private readonly disk: Disk,
    private readonly allowance: Allowance,
  ) {
    this.invocations = invocations;
    const isDevice = ({ path }: FileEffect): boolean => path.startsWith('/dev/') && !path.startsWith('/dev/shm/');
    for (const effect of distinctBy(all, ({ at, kind, path, real, source }) =>
      [at, kind, kind === 'remove' ? path : real, source].join('\0'),
    )) {
      if (this.isWhole && effect.kind !== 'discard' && (effect.from || effect.kind === 'remove' || !isDevice(effect)))
        this.add(effect);
    }
  }

  /** False if the call does too much for its steps to be compared with each other. Then some are left out. */
  get isWhole(): boolean {
    const steps = this.writes.length + this.transfers.length + this.removals.length;
    return steps <= MAX_STEPS && this.invocations.length <= MAX_INVOCATIONS;
  }

  /** Whether some program in it may write such files. */
  mayWrite(files: Writes): boolean {
    return this.invocations.some((invocation) => !invocation.remote && writesOf(invocation) === files);
  }

  /** The writes that make a path which is not there yet: at it, inside it, or at a new folder that holds it. */
  writesMaking(path: string): CertainEffects['writes'] {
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

  private add(effect: FileEffect): void {
    const { kind, from, isMove, invocation } = effect;
    const landings = kind === 'remove' ? [] : this.landingsOf(effect);
    if (kind !== 'mount') this.writes.push(...(landings ?? []).map((path) => ({ path, effect })));
    if (kind === 'mount') this.transfers.push({ by: 'move', landings });
    if (from) {
      const isSure = !invocation.doubtful && !invocation.splitsNames && !hasWildcard(effect.source ?? '*');
      this.transfers.push({
        by: from.by,
        source: isSure ? effect.source : undefined,
        landings: invocation.doubtful ? undefined : landings,
      });
    }
    const empties = kind === 'empty' && (!from || effect.source === '/dev/null');
    if (empties || (kind === 'remove' && !isMove)) this.removals.push({ effect, expansion: this.surelyMeant(effect) });
  }

  /** A target that is no folder yet may be one by then, if the call makes it or is left to make it. */
  private landingsOf({ real, rest, from, source }: FileEffect): string[] | undefined {
    // An archive's members are not known, only the folder that they land in.
    const known = rest.at(-1) === UNKNOWN ? rest.slice(0, -1) : rest;
    if (!known.every(isFixed) || known.includes('..') || (real === '/' && rest.length > known.length)) return undefined;
    const path = known.includes('**') ? real : resolve(real, ...known);
    const mayLandInside = from?.inside && source !== undefined && this.disk.entry(path).kind !== 'file';
    return mayLandInside ? [path, child(path, basename(source))] : [path];
  }

  private surelyMeant({ path, cwd, invocation: { doubtful, splitsNames } }: FileEffect): Expansion | undefined {
    const expansion = doubtful || --this.allowance.left < 0 ? undefined : expand(path, this.disk, this.allowance);
    return expansion && splitsNames && piecesOf(expansion, cwd).length ? undefined : expansion;
  }
}
