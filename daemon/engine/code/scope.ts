/** A stretch of code that may or may not run. */
export interface Branch {
  ended: boolean;
}

interface Binding<Value> {
  value: Value;
  branch: Branch;
  /** What the name still holds if that branch did not run. */
  otherwise: Value | undefined;
  /** How many steps the evaluator had taken. */
  step: number;
}

/** The variables of one function call. Values can hold scopes, so their type is left to the user. */
export class Scope<Value> {
  private readonly bindings = new Map<string, Binding<Value>>();

  constructor(
    /** Makes one value of several possibilities. */
    private readonly either: (values: Value[]) => Value,
    private readonly parent?: Scope<Value>,
  ) {}

  inner(): Scope<Value> {
    return new Scope(this.either, this);
  }

  /** The scope that holds the name, else the outermost. */
  owner(name: string): Scope<Value> {
    return this.bindings.has(name) || !this.parent ? this : this.parent.owner(name);
  }

  get(name: string): Value | undefined {
    const binding = this.owner(name).bindings.get(name);
    if (!binding?.branch.ended) return binding?.value;
    return this.either(binding.otherwise === undefined ? [binding.value] : [binding.value, binding.otherwise]);
  }

  /** Leaves out the names of the scopes round it. */
  own(name: string): Value | undefined {
    return this.bindings.has(name) ? this.get(name) : undefined;
  }

  stepOf(name: string): number {
    return this.bindings.get(name)?.step ?? Infinity;
  }

  wasSetIn(name: string, branch: Branch): boolean {
    return this.owner(name).bindings.get(name)?.branch === branch;
  }

  set(name: string, value: Value, branch: Branch, step: number): void {
    const previous = this.bindings.get(name);
    const otherwise = previous && (previous.branch === branch ? previous.otherwise : this.get(name));
    this.bindings.set(name, { value, branch, otherwise, step });
  }
}
