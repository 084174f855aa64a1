import { basename, dirname } from 'node:path/posix';
import type { Invocation } from '../invocation.js';
import { isKnown, UNKNOWN } from '../unknown.js';
import { matchesWildcard } from '../wildcard.js';
import { child, Disk, isWithin, MAX_PATH, type Spot } from './disk.js';
import { PathIndex } from './path-index.js';
import type { Touch } from './touch.js';
import { touchesOf } from './touches.js';

/** A touch with its globs and symlinks resolved. */
export interface Change extends Spot {
  kind: Touch['kind'];
  tree: boolean;
  /** The folder whose contents are copied in; only names that it holds are overwritten. */
  source?: string;
  invocation: Invocation;
}

const CHANGE_COST = 40;
/** To go through this many costs less than an index does. */
const FEW_CHANGES = 16;

/** The places that a call changes. The guard on scar's own files and the memory shield both ask this. */
export class Changes {
  readonly all: Change[] = [];
  private index?: PathIndex<Change>;

  constructor(
    readonly invocations: Invocation[],
    private readonly spend: (characters: number) => void,
    readonly disk = new Disk(),
  ) {
    for (const invocation of invocations) {
      for (const touch of touchesOf(invocation)) {
        spend(touch.path.length);
        this.add(touch, invocation);
      }
    }
  }

  /** The changes that reach a file, or anything in a folder. */
  reaching(path: string, disk = this.disk): Change[] {
    if (!this.all.length) return [];
    const found: Change[] = [];
    for (const name of disk.namesOf(path)) {
      for (const change of this.near(name)) if (this.reaches(change, name)) found.push(change);
    }
    return found.length > 1 ? [...new Set(found)] : found;
  }

  /** Whether a change lands on a file's folder itself, or on a partly unknown name in it that could be the file's. */
  mayHit(file: string): boolean {
    if (!this.all.length) return false;
    const folder = this.disk.real(dirname(file));
    const couldBe = (name: string): boolean => matchesWildcard(name.replaceAll(UNKNOWN, '*'), basename(file));
    return this.all.some(
      ({ real, rest, source }) => real === folder && (rest.length ? couldBe(rest.at(-1) ?? '') : !source),
    );
  }

  private near(path: string): Change[] {
    if (this.all.length <= FEW_CHANGES) return this.all;
    if (!this.index) {
      this.index = new PathIndex();
      for (const change of this.all) this.index.add(change.real, change);
    }
    return this.index.near(path);
  }

  private reaches({ real, rest, tree, source }: Change, guarded: string): boolean {
    if (isWithin(real, guarded)) return true;
    if (!isWithin(guarded, real)) return false;
    const below = guarded.slice(real.length).split('/').filter(Boolean);
    const [first, ...others] = rest.filter(Boolean);
    if (first === undefined) return tree && (source === undefined || this.disk.exists(`${source}/${below.join('/')}`));
    const leaf = others.at(-1) ?? '*';
    if (first !== '**' || !isKnown(leaf)) return false;
    return (tree ? below : below.slice(-1)).some((name) => matchesWildcard(leaf, name));
  }

  private add({ path, kind, tree = false, from, linksTo }: Touch, invocation: Invocation): void {
    const push = ({ real, rest }: Spot, source?: string): void => {
      this.spend(CHANGE_COST + real.length);
      const change = { real, rest, kind, tree, source, invocation };
      this.all.push(change);
    };
    const sources = from ? this.disk.locate(from.path, false) : [];
    for (const spot of this.disk.locate(path, kind === 'write')) {
      if (!from) push(spot);
      const inside = from?.inside && !spot.rest.length && this.disk.isFolder(spot.real);
      for (const source of sources) {
        const name = source.rest.at(-1) ?? basename(source.real);
        const [landing = spot] = inside ? this.disk.locate(child(spot.real, name), !linksTo) : [];
        if (linksTo && isKnown(linksTo) && linksTo.length < MAX_PATH && landing.real !== '/')
          this.disk.addLink(landing.real, linksTo);
        push(landing, source.rest.length ? undefined : source.real);
      }
    }
  }
}
