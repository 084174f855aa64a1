/** Whoever runs the engine is told of each step that may take long, and can stop the reading by throwing. */
export interface Supervisor {
  /** `opens` is true if the look follows a final symlink, and may read what it finds. */
  beforeLook(path: string, opens: boolean): void;
  afterLook?(): void;
  /** A cache of what was found at each name, so that none is looked at twice. */
  seen?: Map<string, unknown>;
  /** Is told how much work comes next, in the units of a `Budget`. */
  beforeWork?(amount: number): void;
}

export let supervisor: Supervisor | undefined;

export function supervised<T>(by: Supervisor, work: () => T): T {
  supervisor = by;
  try {
    return work();
  } finally {
    supervisor = undefined;
  }
}
