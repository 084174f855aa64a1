import { basename, dirname } from 'node:path/posix';
import type { Invocation } from '../../engine/invocation.js';
import { child, Disk, type Allowance } from '../../engine/paths/disk.js';
import { expand } from '../../engine/paths/expand.js';
import { pathIn } from '../../engine/paths/join.js';
import type { Touch } from '../../engine/paths/touch.js';
import { touchesOf } from '../../engine/paths/touches.js';
import { isKnown } from '../../engine/unknown.js';
import { hasWildcard } from '../../engine/wildcard.js';
import { foldersMadeBy } from '../sparing/programs.js';

const MAX_NAMES = 60_000;

interface Folder {
  isThere: boolean;
  /** The folder on disk that shows what it holds: itself, or the one that it is a copy of. A new one has none. */
  onDisk?: string;
}

/** A folder that the call has changed, or one on the way to it. */
interface Node extends Folder {
  inner: Map<string, Node>;
}

const namesIn = (path: string): string[] => path.split('/').filter(Boolean);

/** Which folders there are at one point of a call: those on disk, with what the call has done so far. */
export class Folders {
  private readonly disk = new Disk();
  private readonly allowance: Allowance = { left: MAX_NAMES };
  private readonly root: Node = { isThere: true, onDisk: '/', inner: new Map() };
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

  private apply(invocation: Invocation): void {
    for (const { path, parents } of foldersMadeBy(invocation)) {
      const folder = this.disk.real(pathIn(invocation.cwd, path));
      if (!this.has(folder) && (parents || this.has(dirname(folder)))) this.set(folder, { isThere: true });
    }
    const touches = touchesOf(invocation);
    // A move lands before its source is gone.
    for (const { path, from } of touches) if (from) this.carry(from, this.disk.real(path));
    for (const { kind, path, tree } of touches) {
      if (kind !== 'remove' || !(tree || invocation.program === 'rmdir')) continue;
      for (const folder of this.matching(path)) {
        if (tree || !this.disk.children(folder).length) this.set(folder, { isThere: false });
      }
    }
  }

  private carry({ path, inside }: NonNullable<Touch['from']>, target: string): void {
    const landsInside = inside && this.has(target);
    for (const source of isKnown(path) ? this.matching(path) : [path]) {
      const landing = landsInside ? child(target, basename(source)) : target;
      // What is merged into an existing folder is not counted on.
      if (this.has(landing) || !this.has(dirname(landing))) continue;
      this.set(landing, { isThere: true, onDisk: this.find(source).onDisk });
    }
  }

  /** The folders that a path names, which may hold globs. */
  private matching(path: string): string[] {
    const expansion = isKnown(path) ? expand(path, this.disk, this.allowance) : undefined;
    if (!expansion) return [];
    return (expansion.isGlob ? expansion.found : [expansion.base]).filter((each) => this.has(each));
  }

  private has(folder: string): boolean {
    return this.find(folder).isThere;
  }

  private find(folder: string): Folder {
    const names = namesIn(folder);
    let node = this.root;
    for (const [depth, name] of names.entries()) {
      const next = node.inner.get(name);
      if (!next) {
        const onDisk = node.onDisk && child(node.onDisk, names.slice(depth).join('/'));
        return { isThere: onDisk !== undefined && this.disk.isFolder(onDisk), onDisk };
      }
      node = next;
    }
    return node;
  }

  /** The folders on the way to it are there from then on. */
  private set(folder: string, { isThere, onDisk }: Folder): void {
    let node = this.root;
    for (const name of namesIn(folder)) {
      node.isThere = true;
      const next = node.inner.get(name) ?? {
        isThere: true,
        onDisk: node.onDisk && child(node.onDisk, name),
        inner: new Map(),
      };
      node.inner.set(name, next);
      node = next;
    }
    Object.assign(node, { isThere, onDisk, inner: new Map() });
  }
}
