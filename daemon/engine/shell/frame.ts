import { resolve } from 'node:path/posix';
import type { Reach } from '../../../proto/settings.js';
import { programName, WRITE } from '../invocation.js';
import type { AgentFile, Invocation, Reading, Step, StepKind } from '../invocation.js';
import { Budget, MAX_SHELLS, MAX_WRAPPERS } from '../limits.js';
import { CWD, Scope, type Binding, type Branch } from './scope.js';
import { isKnown, UNKNOWN } from '../unknown.js';

/** What a call starts from. The reader touches nothing else. */
export interface Place {
  reach: Reach;
  cwd: string;
  variables: Record<string, string>;
  /** It starts in a container or on another machine. */
  remote?: boolean;
  /** How to read the hosts' own programs, as a Handler does. */
  programs?: Map<string, (args: string[], frame: Frame, program: string) => string | undefined>;
  agentFile?(path: string): AgentFile | undefined;
}

/** What all frames of one reading share. */
export class Reader {
  readonly reading: Reading = { invocations: [], writes: [] };
  readonly budget = new Budget();
  /** Files written by this call, and the pipes of its process substitutions. */
  readonly files = new Map<string, AgentFile>();
  /** What runs on text written to a `>(...)`. */
  readonly sinks = new Map<string, (text: string) => void>();
  /** Traps that name a function which is not defined yet. */
  readonly atExit: (() => unknown)[] = [];
  branch: Branch = { open: true };
  /** Whether the command being expanded has used a value from a closed branch. */
  doubt = false;
  serial = 0;

  constructor(readonly place: Place) {}
}

const CLASSIC: StepKind[] = ['wrapper', 'guess', 'shell', 'call'];
const SHELLS: StepKind[] = ['shell', 'script'];
const WRAPPERS: StepKind[] = ['wrapper', 'guess', 'carrier'];
const COMMAND_COST = 30;

/** The point that a reading has reached: its variables, its standard input and the trail that led there. */
export class Frame {
  private constructor(
    readonly reader: Reader,
    readonly scope: Scope,
    readonly trail: readonly Step[],
    readonly stdin: string,
    readonly remote: boolean,
    readonly doubtful: boolean,
  ) {}

  static start(place: Place): Frame {
    const frame = new Frame(new Reader(place), new Scope(), [], UNKNOWN, place.remote ?? false, false);
    for (const [name, value] of Object.entries(place.variables)) frame.assign(name, [value], true);
    frame.changeFolder(place.cwd);
    return frame;
  }

  get deep(): boolean {
    return this.reader.place.reach === 'deep';
  }

  get cwd(): string {
    return this.scope.get(CWD)?.values[0] ?? UNKNOWN;
  }

  with(changes: Partial<Pick<Frame, 'scope' | 'trail' | 'stdin' | 'remote' | 'doubtful'>>): Frame {
    const { scope = this.scope, trail = this.trail, stdin = this.stdin } = changes;
    const { remote = this.remote, doubtful = this.doubtful } = changes;
    return new Frame(this.reader, scope, trail, stdin, remote, doubtful);
  }

  child(kind: 'subshell' | 'process'): Frame {
    return this.with({ scope: new Scope(this.scope, kind) });
  }

  /** Takes one more step, if the reach and the limits allow it, and returns what `work` prints. */
  follow(name: string, kind: StepKind, work: (frame: Frame) => string): string {
    if (!this.deep && !CLASSIC.includes(kind)) return UNKNOWN;
    const trail = [...this.trail, { name, kind }];
    this.reader.budget.spend(trail.length);
    const wrappers = trail.length - 1 - trail.findLastIndex((step) => !WRAPPERS.includes(step.kind));
    if (wrappers > MAX_WRAPPERS) return this.giveUp(`has more than ${MAX_WRAPPERS} wrapper words before one command`);
    const shells = trail.filter((step) => SHELLS.includes(step.kind)).length;
    if (shells > MAX_SHELLS) return this.giveUp(`nests shells more than ${MAX_SHELLS} deep`);
    return work(this.with({ trail }));
  }

  /** Notes that a part is past a limit. The rest of the call is still read. */
  giveUp(reason: string): string {
    this.reader.reading.limit ??= reason;
    return UNKNOWN;
  }

  /** Reads something that may not run. */
  maybe(work: () => string): string {
    const outer = this.reader.branch;
    const branch: Branch = (this.reader.branch = { open: true });
    const output = work();
    branch.open = false;
    this.reader.branch = outer;
    return output;
  }

  record([word = '', ...args]: readonly string[]): Invocation {
    this.reader.budget.spend(COMMAND_COST + args.length);
    const { trail, stdin, remote, cwd } = this;
    const doubtful = this.doubtful || this.scope.get(CWD)?.branch.open === false;
    const invocation = { program: programName(word), args, trail, cwd, stdin, remote, doubtful, line: 1, branches: [] };
    this.reader.reading.invocations.push(invocation);
    return invocation;
  }

  lookUp(name: string): string[] | undefined {
    const binding = this.deep ? this.scope.get(name) : undefined;
    if (binding && !binding.branch.open) this.reader.doubt = true;
    return binding?.values;
  }

  variable(name: string): string {
    return this.lookUp(name)?.[0] ?? UNKNOWN;
  }

  assign(name: string, values: string[], exported = this.scope.get(name)?.exported, body?: Binding['body']): void {
    const branch = this.doubtful || this.reader.doubt ? { open: false } : this.reader.branch;
    this.scope.set(name, { values, exported, branch, body });
  }

  changeFolder(path: string): void {
    const from = this.lookUp(CWD) ?? [UNKNOWN];
    const to = this.resolve(path);
    // A move that does not start from the old folder takes none of its doubt along.
    if (path.startsWith('/') && !this.doubtful) this.reader.doubt = false;
    this.assign('OLDPWD', from, true);
    for (const name of [CWD, 'PWD']) this.assign(name, [to], true);
  }

  resolve(path: string): string {
    const whole = path.startsWith('/') || path.startsWith(UNKNOWN) ? path : `${this.cwd}/${path}`;
    this.reader.budget.spend(whole.length);
    return isKnown(whole) ? resolve(whole) : whole.replaceAll('/./', '/');
  }

  /** The file, if this call or the agent's earlier calls fixed its text. */
  file(path: string): AgentFile | undefined {
    if (['-', '/dev/stdin', '/dev/fd/0', '/proc/self/fd/0'].includes(path)) return { text: this.stdin, before: '' };
    const key = this.resolve(path);
    return this.reader.files.get(key) ?? (this.remote ? undefined : this.reader.place.agentFile?.(key));
  }

  /** The text of a file, less the lines that it had before the agent touched it. */
  textOf(path: string): string {
    const { text, before } = this.file(path) ?? { text: `${UNKNOWN}\n`, before: '' };
    this.reader.budget.spend(text.length);
    if (!before) return text;
    const old = new Set(before.split('\n'));
    return text.replace(/^.+$/gm, (line) => (old.has(line) ? '' : line));
  }

  /** Notes what a file now holds. */
  fill(path: string, text: string, append = false): void {
    const key = this.resolve(path);
    this.reader.sinks.get(key)?.(text);
    // Two unknown names need not be the same file.
    if (key.startsWith('/dev/') || key.endsWith(UNKNOWN)) return;
    this.reader.budget.spend(text.length);
    const old = append ? this.file(path) : undefined;
    this.reader.files.set(key, { text: (old?.text ?? '') + text, before: old?.before ?? '' });
    if (!this.remote && isKnown(key)) this.reader.reading.writes.push({ path: key, text, append });
  }

  /** A write that no program's own words show: a redirect, inline code or a file tool. */
  write(path: string, text: string, append: boolean): void {
    if (path === '/dev/null') return;
    this.with({ stdin: text }).record([WRITE, path]).appends = append;
    this.fill(path, text, append);
  }
}
