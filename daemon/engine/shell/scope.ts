import type { Function as FunctionNode } from 'unbash';

/** The branch number of code that always runs. */
export const TRUNK = 0;
/** The branch of a value that is in doubt wherever it is used. */
export const IN_DOUBT = -1;

/**
 * Where a shell may be after a command. An empty list means that the point is not reached, as far as the disk shows.
 */
export interface Position {
  here: string[];
  /** If the command has failed. Absent when its status says nothing about the folder. */
  ifFailed?: string[];
}

export interface Binding {
  /** One value for a plain variable, any number for an array or `$@`. */
  values: string[];
  /** The stretch of script that assigned it. Outside that stretch the value is only a possibility. */
  branch: number;
  exported?: boolean;
  /** Set for an array, even of one item. */
  isList?: boolean;
  /** Set for a function, which is bound as `name()`. */
  definition?: { body: FunctionNode['body']; source: Source };
  /** Set for the working folder. */
  position?: Position;
  /** How many loop turns had begun when it was last used. */
  usedInTurn?: number;
}

export type Bindings = ReadonlyMap<string, Binding>;

export interface Trap {
  /** The variables at the first point where the shell could have left. */
  earliest?: Bindings;
  read(earliest: Bindings): string;
}

/** The name under which the working folder is bound; unlike PWD, a script cannot assign to it. */
export const CWD = '.';
/** Has a value while `dotglob` is on. */
export const MATCHES_HIDDEN = '.*';
/** Bound while `set -e` is on. */
export const STOPS_ON_ERROR = '-e';

/** The state of one shell or subshell. */
export class Scope {
  readonly own = new Map<string, Binding>();
  readonly traps: Trap[] = [];
  /** How often the shell has met `exit`, `return`, `set -e` or the like, after which the rest may not run. */
  waysOut = 0;

  /** A subshell sees all of its parent's names; a process sees the exported ones. */
  constructor(
    readonly parent?: Scope,
    readonly kind: 'subshell' | 'process' = 'subshell',
  ) {}

  get(name: string): Binding | undefined {
    return this.own.get(name) ?? this.inherited(name);
  }

  inherited(name: string): Binding | undefined {
    const binding = this.parent?.get(name);
    return this.kind === 'subshell' || binding?.exported ? binding : undefined;
  }

  set(name: string, binding: Binding): void {
    this.own.set(name, binding);
  }
}

/** Where a text starts: in the call's own text, or in one of the agent's files. */
export interface TextOrigin {
  line: number;
  file?: string;
}

/** A script or program being read. It turns a position in the text into the place where that is written. */
export class Source {
  private newlines?: number[];

  /** Text that was put together at run time is given as '', so that all of it counts as written at its origin. */
  constructor(
    private readonly text: string,
    private readonly origin: TextOrigin,
  ) {}

  /** For a rewriting of the part that starts at a position. */
  rewritten(text: string, position: number): Source {
    return new Source(this.text && text, this.originAt(position));
  }

  originAt(position: number): TextOrigin {
    const newlines = (this.newlines ??= newlinesIn(this.text));
    let low = 0;
    let high = newlines.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((newlines[middle] ?? 0) < position) low = middle + 1;
      else high = middle;
    }
    return { file: this.origin.file, line: this.origin.line + low };
  }
}

export function newlinesIn(text: string): number[] {
  const positions = [];
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) positions.push(at);
  return positions;
}
