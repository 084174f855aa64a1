import { parsed, replaceFile, textOf } from './store-files.js';

const MAX_PROJECTS = 200;

/**
 * For each project, where the person's last two prompts fall among the steps: the `order` of the latest step at each.
 */
export class RecentPrompts {
  private orders?: Map<string, number[]>;
  private readonly file: string;

  constructor(store: string) {
    this.file = `${store}/turns.json`;
  }

  get lastOrder(): number {
    return Math.max(0, ...[...this.loaded().values()].flat());
  }

  /** A step with a higher order is from the latest two turns. */
  orderBeforeLatestTwo(project: string): number {
    return this.loaded().get(project)?.at(-2) ?? -Infinity;
  }

  /** Throws if the store cannot be written. */
  start(project: string, order: number): void {
    const orders = this.loaded();
    const earlier = orders.get(project) ?? [];
    if (earlier.at(-2) === order) return;
    orders.delete(project);
    orders.set(project, [...earlier.slice(-1), order]);
    replaceFile(this.file, JSON.stringify([...orders].slice(-MAX_PROJECTS)));
  }

  private loaded(): Map<string, number[]> {
    this.orders ??= new Map(parsed<[string, number[]][]>(textOf(this.file)));
    return this.orders;
  }
}
