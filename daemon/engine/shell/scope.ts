import type { Function as FunctionNode } from 'unbash';

/** A stretch of script that may not run. What it assigned is only a possibility once it has closed. */
export interface Branch {
  open: boolean;
}

export interface Binding {
  /** One value for a plain variable, any number for an array or `$@`. */
  values: string[];
  branch: Branch;
  exported?: boolean;
  /** Set for a function, which is bound as `name()`. */
  body?: FunctionNode['body'];
}

/** The name under which the working folder is bound; unlike PWD, a script cannot assign to it. */
export const CWD = '.';

export class Scope {
  private readonly bindings = new Map<string, Binding>();

  /** A subshell sees all of its parent's names; a process sees the exported ones. */
  constructor(
    private readonly parent?: Scope,
    private readonly kind: 'subshell' | 'process' = 'subshell',
  ) {}

  get(name: string): Binding | undefined {
    const own = this.bindings.get(name);
    if (own) return own;
    const inherited = this.parent?.get(name);
    return this.kind === 'subshell' || inherited?.exported ? inherited : undefined;
  }

  set(name: string, binding: Binding): void {
    this.bindings.set(name, binding);
  }
}
