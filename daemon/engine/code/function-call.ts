import { UNKNOWN } from '../../common/unknown.js';
import type { CodeEffect, Deed, Surroundings } from './effect.js';
import { is, itemsOf, sizeOf, textOf, type Value } from './value.js';

/** What a known call may ask of the evaluator. */
export interface Machine {
  readonly surroundings: Surroundings;
  /** Variables that the program has set itself. */
  readonly environment: Map<string, string>;
  /** Where the program has moved to, relative to the starting folder. */
  folder: string | undefined;
  /** Whether the values in hand are one possibility among several. */
  readonly doubtful: boolean;
  /** The stretches of code round this point that may not run. */
  readonly branches: readonly number[];
  changeFolder(folder: string): void;
  emit(deed: Deed, via: string, folder?: string): CodeEffect;
  invoke(callee: Value, args: Value[]): Value;
  withItem(item: Value, read: () => Value): Value;
  readNested(source: string): Value;
  importAll(module: string): void;
  library(name: string): Value;
  member(of: Value, key: Value): Value;
}

/** What a known call does. Giving nothing back means that its result is unknown. */
export type Behaviour = (call: FunctionCall) => Value | undefined;

/** The keywords that can stand in for the first and the second argument. No known call gives one another meaning. */
const KEYWORDS = [
  ['path', 'file', 'files', 'src', 'args', 'cmd', 'command', 'key', 'pathname'],
  ['dst', 'target', 'mode', 'flags', 'data', 'content', 'default', 'pattern', 'sep'],
];

/** One call's arguments, sorted so that the same action serves every language. A method's receiver comes first. */
export class FunctionCall {
  readonly args: Value[] = [];
  /** Keyword arguments and the fields of option objects. */
  readonly options = new Map<string, Value>();
  /** Functions handed to the call. Those that the action leaves here are read afterwards. */
  readonly callbacks: Value[] = [];

  constructor(
    readonly name: string,
    readonly raw: Value[],
    readonly machine: Machine,
  ) {
    for (const value of raw) {
      if (is(value, 'record')) for (const [key, field] of value.fields) this.options.set(key, field);
      else (is(value, 'function') ? this.callbacks : this.args).push(value);
    }
    this.spend(raw.length + this.options.size);
  }

  spend(characters: number): void {
    this.machine.surroundings.spend(characters);
  }

  option(...names: string[]): Value | undefined {
    return names.map((name) => this.options.get(name)).find((value) => value !== undefined && value !== null);
  }

  at(position: number): Value | undefined {
    return this.args[position] ?? this.option(...(KEYWORDS[position] ?? []));
  }

  /** Text is charged when it is read, so that many uses of one long string cannot go unnoticed. */
  charged(value: Value | undefined): string {
    const text = textOf(value);
    this.spend(text.length);
    return text;
  }

  text(position: number): string {
    return this.charged(this.at(position));
  }

  /** The argument as a list, whether it is one value or several. */
  texts(position: number): string[] {
    return itemsOf(this.at(position) ?? UNKNOWN).map((item) => this.charged(item));
  }

  /** Every argument from this position on, with lists opened out. */
  rest(position: number): string[] {
    const values = this.args.slice(position);
    this.spend(sizeOf(values));
    return values.flatMap(itemsOf).map((item) => this.charged(item));
  }

  variable(name: string): string {
    return this.charged(this.machine.environment.get(name) ?? this.machine.surroundings.variable(name));
  }

  emit(deed: Deed, folder?: string): Value {
    return { kind: 'handle', effect: this.machine.emit(deed, this.name, folder), written: '' };
  }
}
