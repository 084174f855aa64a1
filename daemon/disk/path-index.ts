import { fold, upFrom } from './paths.js';

/** Things filed under absolute paths. A look-up costs the depth of the path, however many things there are. */
export class PathIndex<T> {
  private readonly at = new Map<string, T[]>();
  private readonly under = new Map<string, T[]>();

  add(path: string, item: T): void {
    file(this.at, fold(path), item);
    for (const parent of upFrom(fold(path)).slice(1)) file(this.under, parent, item);
  }

  /** What is filed at a path, inside it, or at a folder that holds it. */
  near(path: string): T[] {
    const key = fold(path);
    const holding = upFrom(key).flatMap((folder) => this.at.get(folder) ?? []);
    return holding.concat(this.under.get(key) ?? []);
  }
}

function file<T>(table: Map<string, T[]>, key: string, item: T): void {
  const items = table.get(key);
  if (items) items.push(item);
  else table.set(key, [item]);
}
