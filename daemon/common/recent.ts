/** A map that drops its oldest entries once their total weight passes a limit. Every cache is one of these. */
export class Recent<K, V> {
  private readonly entries = new Map<K, V>();
  private weight = 0;

  constructor(
    private readonly limit: number,
    private readonly weigh: (value: V) => number = () => 1,
  ) {}

  get(key: K): V | undefined {
    return this.entries.get(key);
  }

  set(key: K, value: V): V {
    this.take(key);
    this.entries.set(key, value);
    this.weight += this.weigh(value);
    for (const oldest of this.entries.keys()) {
      if (this.weight <= this.limit) break;
      this.take(oldest);
    }
    return value;
  }

  take(key: K): V | undefined {
    const value = this.entries.get(key);
    if (value !== undefined) this.weight -= this.weigh(value);
    this.entries.delete(key);
    return value;
  }

  values(): V[] {
    return [...this.entries.values()];
  }
}
