import { either, type Value } from './value.js';

/** A stretch of code that may or may not run. */
export interface Branch {
  ended: boolean;
}

interface Binding {
  value: Value;
  branch: Branch;
  /** What the name still holds if that branch did not run. */
  otherwise: Value;
}

/** The variables of one function call. */
export class Scope {
  private readonly bindings = new Map<string, Binding>();

  constructor(private readonly parent?: Scope) {}

  /** The scope that holds the name, else the outermost. */
  owner(name: string): Scope {
    return this.bindings.has(name) || !this.parent ? this : this.parent.owner(name);
  }

  get(name: string): Value | undefined {
    const binding = this.owner(name).bindings.get(name);
    return binding?.branch.ended ? either([binding.value, binding.otherwise]) : binding?.value;
  }

  wasSetIn(name: string, branch: Branch): boolean {
    return this.owner(name).bindings.get(name)?.branch === branch;
  }

  set(name: string, value: Value, branch: Branch): void {
    const previous = this.bindings.get(name);
    const otherwise = previous && (previous.branch === branch ? previous.otherwise : this.get(name));
    this.bindings.set(name, { value, branch, otherwise: otherwise ?? null });
  }
}
