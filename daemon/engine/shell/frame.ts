import type { Function as FunctionNode, ParsedScript } from 'unbash';
import { UNKNOWN, WITH_HIDDEN, withoutHiddenMark } from '../../common/unknown.js';
import { hasWildcard } from '../../common/wildcard.js';
import { isRelative, pathIn } from '../../disk/paths.js';
import { WRITE } from '../../programs/program.js';
import { programName, type Invocation, type StepKind, type TrailStep } from '../invocation.js';
import { MAX_SHELLS, MAX_WRAPPERS, type Limit } from '../limits.js';
import { changed, type State } from './frame-state.js';
import { globsMatchHidden, noteGlobOption } from './hidden-names.js';
import { PATH_COST, Reader, type Input, type StartingPoint } from './reader.js';
import {
  CWD,
  IN_DOUBT,
  newlinesIn,
  Scope,
  Source,
  TRUNK,
  type Binding,
  type TextOrigin,
  type Position,
} from './scope.js';

/** Reads what a program does with its arguments. Returns what it prints, or undefined if that is unknown. */
export type Handler = (args: string[], frame: Frame, program: string) => string | undefined;

/**
 * Shell text nests: a word can hold a script, and a program can run another. `walk` and `run` are the ways back to the
 * top, which read.ts hands in so that imports only ever point down. Each returns what would be printed.
 */
export interface Entries {
  walk(node: ParsedScript | FunctionNode['body'], frame: Frame): string;
  run(words: readonly string[], frame: Frame): string;
  /** How to read the hosts' own programs. */
  programs?: Map<string, Handler>;
}

export const UNKNOWN_INPUT: Input = { text: UNKNOWN };

const CLASSIC: StepKind[] = ['wrapper', 'guess', 'shell', 'call'];
const SHELLS: StepKind[] = ['shell', 'script'];
const WRAPPERS: StepKind[] = ['wrapper', 'guess', 'carrier'];
const COMMAND_COST = 30;

/** Given absolute paths alone, these do the same in any folder. */
const FILE_PROGRAMS = new Set(['rm', 'rmdir', 'mkdir', 'touch', 'cp', 'mv', '>']);

/** The point that a reading has reached: its variables, its standard input and the trail that led there. */
export class Frame {
  private constructor(
    readonly reader: Reader,
    readonly entries: Entries,
    private readonly state: State,
  ) {}

  static start(start: StartingPoint, entries: Entries, text: string): Frame {
    const frame = new Frame(new Reader(start), entries, {
      scope: new Scope(),
      trail: [],
      branches: [],
      input: UNKNOWN_INPUT,
      remote: start.remote ?? false,
      mayBeZsh: start.reach === 'deep',
      when: undefined,
      inDoubt: false,
      doubtsAtStart: Infinity,
      source: new Source('', { line: 1 }),
      position: 0,
    });
    for (const [name, value] of Object.entries(start.variables)) frame.assign(name, [value], true);
    frame.setFolder(start.cwd, { here: [start.cwd] });
    frame.noteOrigin(text, { line: 1 });
    return frame;
  }

  get deep(): boolean {
    return this.reader.start.reach === 'deep';
  }

  get scope(): Scope {
    return this.state.scope;
  }

  get trail(): readonly TrailStep[] {
    return this.state.trail;
  }

  get remote(): boolean {
    return this.state.remote;
  }

  get source(): Source {
    return this.state.source;
  }

  get origin(): TextOrigin {
    return this.source.originAt(this.state.position);
  }

  get input(): Input {
    return this.state.input;
  }

  /** The command's input. Reading a doubtful input makes the command doubtful. */
  get stdin(): string {
    if (this.input.doubtful) this.doubt();
    return this.input.text;
  }

  get cwd(): string {
    return this.scope.get(CWD)?.values[0] ?? UNKNOWN;
  }

  /** The innermost branch. */
  get branch(): number {
    return this.state.branches.at(-1) ?? TRUNK;
  }

  get doubtful(): boolean {
    return this.state.inDoubt || this.reader.doubts > this.state.doubtsAtStart;
  }

  /** Notes that the value being worked out is one possibility among several. */
  doubt(): void {
    this.reader.doubts++;
  }

  get mayBeZsh(): boolean {
    return this.state.mayBeZsh;
  }

  /** Ask this only where the shells differ. The first reading says no, and notes that a second one is needed. */
  takesZshWay(): boolean {
    this.reader.differsInZsh ||= this.mayBeZsh;
    return this.mayBeZsh && this.reader.start.asZsh === true;
  }

  with(changes: Partial<State>): Frame {
    return new Frame(this.reader, this.entries, changed(this.state, changes));
  }

  /** The frame of a command that begins here. It is doubtful once it has used a doubtful value. */
  begin(position = this.state.position): Frame {
    return this.with({ inDoubt: this.doubtful, doubtsAtStart: this.reader.doubts, position });
  }

  /** The frame for several commands. Each is doubtful if this frame is, but one's doubt does not spread to the next. */
  settled(): Frame {
    return this.with({ inDoubt: this.doubtful, doubtsAtStart: Infinity });
  }

  child(kind: 'subshell' | 'process'): Frame {
    return this.with({ scope: new Scope(this.scope, kind) });
  }

  /** The frame of a stretch that may not run. */
  branched(): Frame {
    this.reader.budget.spend(this.state.branches.length);
    return this.with({ branches: [...this.state.branches, ++this.reader.serial] });
  }

  /** Reads something that may not run, and so may not print. */
  maybe(work: (frame: Frame) => string): string {
    const output = work(this.branched());
    if (output) this.doubt();
    return output;
  }

  /** Whether a branch has surely been taken, given that this point is reached. */
  isIn(branch: number): boolean {
    return branch === TRUNK || this.state.branches.includes(branch);
  }

  /** The frame of something that may still run after the call has ended. */
  later(): Frame {
    return this.branched().with({ when: 'later' });
  }

  atExit(): Frame {
    return this.with({ when: this.state.when ?? 'exit' });
  }

  /** Takes one more step, if the reach and the limits allow it, and returns what `work` prints. */
  follow(name: string, kind: StepKind, work: (frame: Frame) => string): string {
    if (!this.deep && !CLASSIC.includes(kind)) return UNKNOWN;
    const trail = [...this.trail, { name, kind }];
    this.reader.budget.spend(trail.length);
    const wrappers = trail.length - 1 - trail.findLastIndex((step) => !WRAPPERS.includes(step.kind));
    if (wrappers > MAX_WRAPPERS) return this.giveUp('too-many-wrappers');
    const shells = trail.filter((step) => SHELLS.includes(step.kind)).length;
    if (shells > MAX_SHELLS) return this.giveUp('too-many-shells');
    return work(this.with({ trail }));
  }

  /** Records a program and all that it would run in turn. */
  run(words: readonly string[]): string {
    return this.entries.run(words, this.begin());
  }

  walk(node: ParsedScript | FunctionNode['body']): string {
    return this.entries.walk(node, this.settled());
  }

  /** Notes that a part is past a limit. The rest of the call is still read. */
  giveUp(limit: Limit): string {
    this.reader.reading.limit ??= limit;
    return UNKNOWN;
  }

  /**
   * Notes where a text was written, in case it is run later. `typed` is its spelling there, if expansion has changed
   * it.
   */
  noteOrigin(text: string, origin: TextOrigin, typed = text): void {
    const sameLines = typed === text || newlinesIn(typed).length === newlinesIn(text).length;
    if (sameLines) this.reader.origins.set(text.trimEnd(), origin);
  }

  /** The frame for reading a script or program. */
  entering(text: string): Frame {
    const origin = this.reader.origins.get(text.trimEnd());
    return this.with({ source: origin ? new Source(text, origin) : new Source('', this.origin), position: 0 });
  }

  record(words: readonly string[]): Invocation {
    const [word = '', ...args] = words.map(withoutHiddenMark);
    this.reader.budget.spend(COMMAND_COST + args.length);
    const { trail, input, remote, branches, when } = this.state;
    const program = programName(word);
    const anywhere = FILE_PROGRAMS.has(program) && args.every((arg) => /^(\/|-[\w-]*$)/.test(arg));
    const folder = this.scope.get(CWD);
    const doubtful = this.doubtful || (!anywhere && !this.isSure(folder));
    const { line, file } = this.origin;
    const { cwd } = this;
    const invocation: Invocation = {
      program,
      args,
      trail,
      cwd,
      stdin: withoutHiddenMark(input.text),
      remote,
      doubtful,
      branches,
      line,
    };
    if (file) invocation.file = file;
    if (when) invocation.when = when;
    if (input.file !== undefined && program !== WRITE) invocation.inputFile = input.file;
    if (input.since !== undefined) invocation.pipedAfter = this.reader.reading.invocations.length - input.since;
    const here = folder?.position?.here ?? [];
    if (here.length !== 1 || here[0] !== cwd) {
      if (here.length && !here.includes(cwd)) this.reader.mistakenFolders.set(cwd, here);
      if (!anywhere) invocation.otherFolders = here.filter((each) => each !== cwd);
    }
    if (this.reader.finds.size && trail.some(({ name }) => /^(find|xargs)\b/.test(name)))
      invocation.finds = this.reader.finds;
    this.reader.unplayed.push([invocation, remote ? [] : here]);
    if (this.reader.hasSplitNames && args.some(hasWildcard)) invocation.splitsNames = true;
    if (globsMatchHidden(this.scope) || words.some((each) => each.includes(WITH_HIDDEN)))
      invocation.matchesHidden = true;
    noteGlobOption(invocation, this.scope);
    this.reader.reading.invocations.push(invocation);
    return invocation;
  }

  /** Notes the use of a name, and says whether its value is certain. */
  isSure(binding: Binding | undefined): boolean {
    if (!binding) return true;
    binding.usedInTurn = this.reader.turns;
    return this.isIn(binding.branch);
  }

  lookUp(name: string): string[] | undefined {
    const binding = this.deep ? this.scope.get(name) : undefined;
    if (!this.isSure(binding)) this.doubt();
    return binding?.values;
  }

  variable(name: string): string {
    return this.lookUp(name)?.[0] ?? UNKNOWN;
  }

  assign(name: string, values: string[], exported = this.scope.get(name)?.exported): void {
    this.scope.set(name, { values, exported, branch: this.doubtful ? IN_DOUBT : this.branch });
  }

  assignList(name: string, values: string[], exported = this.scope.get(name)?.exported): void {
    this.scope.set(name, { values, exported, branch: this.doubtful ? IN_DOUBT : this.branch, isList: true });
  }

  define(name: string, body: FunctionNode['body']): void {
    const definition = { body, source: this.source };
    const exported = this.scope.get(`${name}()`)?.exported;
    this.scope.set(`${name}()`, { values: [], exported, branch: this.doubtful ? IN_DOUBT : this.branch, definition });
  }

  /** Sets the working folder to a path as it is spelled. `position` says where the shell may really be. */
  setFolder(path: string, position: Position): void {
    const moving = this.begin();
    const to = moving.resolve(path);
    const from = this.scope.get(CWD);
    if (from) this.scope.set('OLDPWD', { ...from, branch: this.isIn(from.branch) ? this.branch : IN_DOUBT });
    const folder: Binding = { values: [to], exported: true, branch: moving.doubtful ? IN_DOUBT : this.branch };
    this.scope.set('PWD', folder);
    this.scope.set(CWD, { ...folder, position });
  }

  /** Makes a path absolute. A relative one is doubtful if the working folder is. */
  resolve(path: string): string {
    const relative = isRelative(path);
    if (relative && !this.isSure(this.scope.get(CWD))) this.doubt();
    this.reader.budget.spend(PATH_COST * (path.length + (relative ? this.cwd.length : 0)));
    return pathIn(this.cwd, withoutHiddenMark(path));
  }
}
