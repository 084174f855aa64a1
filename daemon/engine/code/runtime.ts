// What values do when they are called, indexed or combined, and the effects that this leaves.
import { isKnown, UNKNOWN } from '../../common/unknown.js';
import { loseSightOf } from './actions.js';
import type { CodeEffect, Deed, Surroundings } from './effect.js';
import { FunctionCall, type Machine } from './function-call.js';
import type { Library } from './library-common.js';
import type { Branch } from './scope.js';
import { joinPath } from './strings.js';
import { either, is, itemsOf, MAX_OPTIONS, optionsOf, pathValue, textOf, type Value, type ValueOf } from './value.js';

/** Longer than any name in the tables, so that a chain of members stops growing. */
const MAX_NAME = 80;
const RECEIVERS: Partial<Record<string, string>> = {
  record: 'Record',
  path: 'Path',
  handle: 'Handle',
  client: 'Client',
  database: 'Database',
};

export abstract class Runtime implements Machine {
  readonly effects: CodeEffect[] = [];
  readonly environment = new Map<string, string>();
  folder: string | undefined;
  doubtful = false;
  branches: readonly number[] = [];
  /** Where the call being read stands in the source. */
  protected position = 0;
  /** How many branches were round the outermost loop over a listing. A further one filters its entries. */
  private listingDepth = Infinity;
  protected readonly distinctDeeds = new Set<string>();
  protected branch: Branch = { ended: false };
  private folderBranch = this.branch;
  private readonly openModules = new Set<string>();

  constructor(
    private readonly known: Library,
    readonly surroundings: Surroundings,
  ) {}

  abstract readNested(source: string): Value;
  protected abstract callFunction(callee: ValueOf<'function'>, args: Value[]): Value;

  emit(deed: Deed, via: string, folder?: string): CodeEffect {
    const effect: CodeEffect = { via, position: this.position, branches: this.branches, ...deed };
    const cwd = folder === undefined ? this.folder : this.inFolder(folder);
    if (cwd !== undefined) effect.cwd = cwd;
    const filtered = this.branches.length > this.listingDepth;
    if (this.doubtful || this.folderBranch.ended || filtered) effect.doubtful = true;
    if (this.environment.size && !('write' in deed)) effect.environment = [...this.environment];
    this.surroundings.spend((cwd?.length ?? 0) + this.environment.size + this.branches.length);
    this.effects.push(effect);
    this.distinctDeeds.add(JSON.stringify(deed));
    return effect;
  }

  /** Reads one turn of a loop, or one call of a callback, for an item that may be a listing's pattern. */
  withItem(item: Value, read: () => Value): Value {
    const { listingDepth, branches } = this;
    if (standsForMany(item)) this.listingDepth = Math.min(listingDepth, branches.length);
    const value = read();
    this.listingDepth = listingDepth;
    this.branches = branches;
    return value;
  }

  changeFolder(folder: string): void {
    this.folder = this.inFolder(folder);
    this.folderBranch = this.doubtful ? { ended: true } : this.branch;
    this.surroundings.spend(this.folder.length);
  }

  private inFolder(folder: string): string {
    return isKnown(folder.charAt(0)) ? joinPath([this.folder ?? '', folder]) : folder;
  }

  importAll(module: string): void {
    if ([...this.known.calls.keys()].some((name) => name.startsWith(`${module}.`))) this.openModules.add(module);
  }

  /** A name that the program never bound comes from a module imported whole, or is itself a module. */
  protected unbound(name: string): Value {
    const module = [...this.openModules].findLast((module) => this.known.calls.has(`${module}.${name}`));
    const fromOs = this.openModules.has('os') && (name === 'path' || name === 'environ');
    if (module) return this.library(`${module}.${name}`);
    return this.library(fromOs ? `os.${name}` : name);
  }

  library(spelling: string, bound: Value[] = []): Value {
    if (spelling.length > MAX_NAME || !isKnown(spelling)) return UNKNOWN;
    const name = this.known.spellings.reduce((name, [from, to]) => name.replace(from, to), spelling);
    return this.known.properties.get(name)?.(new FunctionCall(name, bound, this)) ?? { kind: 'library', name, bound };
  }

  /** Applies `action` to each combination of the values' possibilities. */
  protected forEachOption(values: Value[], action: (values: Value[]) => Value): Value {
    if (!values.some((value) => is(value, 'either'))) return action(values);
    let combinations = [values];
    for (const [position, value] of values.entries()) {
      if (!is(value, 'either')) continue;
      // Once there are enough, the later values keep their first possibility, which needs no copy.
      const options = value.options.slice(0, Math.max(1, Math.floor(MAX_OPTIONS / combinations.length)));
      if (options.length > 1) this.surroundings.spend(combinations.length * options.length * values.length);
      combinations = combinations.flatMap((combination) =>
        options.map((option) => {
          const chosen = options.length > 1 || combination === values ? [...combination] : combination;
          chosen[position] = option;
          return chosen;
        }),
      );
    }
    const before = this.doubtful;
    this.doubtful = true;
    const results = combinations.map(action);
    this.doubtful = before;
    return either(results);
  }

  member(owner: Value, index: Value): Value {
    return this.forEachOption([owner, index], ([of = null, key = null]) => {
      const name = textOf(key);
      if (name.length > MAX_NAME) return UNKNOWN;
      if (Array.isArray(of) && typeof key === 'number') return of.at(key) ?? UNKNOWN;
      if (is(of, 'record') && of.fields.has(name)) return of.fields.get(name) ?? null;
      if (!isKnown(name)) {
        const candidates = valuesIn(of);
        this.surroundings.spend(candidates.length);
        return either(candidates);
      }
      const isMethod = (receiver: string): boolean =>
        this.known.calls.has(`${receiver}.${name}`) || this.known.properties.has(`${receiver}.${name}`);
      if (is(of, 'library') && of.name === 'ENV' && !isMethod('ENV')) {
        return this.environment.get(name) ?? this.surroundings.variable(name);
      }
      const receiver = is(of, 'library') ? of.name : receiverName(of);
      if (!isMethod(receiver) && !['close', 'flush'].includes(name)) loseSightOf(of);
      if (!isMethod(receiver) && isMethod('Any')) return this.library(`Any.${name}`, [of]);
      if (is(of, 'library')) return this.library(`${of.name}.${name}`);
      return isMethod(receiver) ? this.library(`${receiver}.${name}`, [of]) : UNKNOWN;
    });
  }

  invoke(callees: Value, args: Value[]): Value {
    return this.forEachOption([callees], ([callee = null]) => {
      if (is(callee, 'function')) return this.callFunction(callee, args);
      if (is(callee, 'record')) {
        this.invoke(callee.fields.get('__init__') ?? callee.fields.get('constructor') ?? null, args);
        return callee;
      }
      // An axios instance is called like axios itself.
      if (is(callee, 'client')) return this.invoke(this.member(callee, 'request'), args);
      const name = is(callee, 'library') ? callee.name : '';
      const action = this.known.calls.get(name);
      if (!action || !is(callee, 'library')) return this.callUnknown(args);
      const keepsItems = name.startsWith('List.') && name !== 'List.join';
      const given = [...callee.bound, ...args].map((value) => (keepsItems ? value : this.liftOptions(value)));
      return this.forEachOption(given, (values) => {
        const call = new FunctionCall(name, values, this);
        const result = action(call) ?? UNKNOWN;
        // Adding to a list gives that list back, and was charged for what it added.
        if (Array.isArray(result) && result !== values[0]) this.surroundings.spend(result.length);
        // A block gets what the call made: the open file, or each entry of a listing.
        for (const callback of call.callbacks) {
          for (const item of [...itemsOf(result)]) this.withItem(item, () => this.invoke(callback, [item]));
        }
        this.readCallbacks([...call.options.values()]);
        for (const option of call.options.values()) loseSightOf(option);
        return result;
      });
    });
  }

  /** Turns a list or record that holds possibilities into possibilities of plain ones, as known calls expect. */
  private liftOptions(given: Value): Value {
    return this.forEachOption([given], ([value = null]) => {
      const inner = valuesIn(value);
      this.surroundings.spend(inner.length);
      if (!inner.some((item) => is(item, 'either'))) return value;
      return this.forEachOption(inner, (items) => {
        if (!is(value, 'record')) return items;
        return { ...value, fields: new Map([...value.fields.keys()].map((key, at) => [key, items[at] ?? null])) };
      });
    });
  }

  /** Code that is not in view may call any function, and write to any file, that it is handed. */
  private callUnknown(args: Value[]): Value {
    const handed = args
      .flatMap(optionsOf)
      .flatMap((value) => (is(value, 'record') ? [...value.fields.values()] : value));
    this.surroundings.spend(handed.length);
    for (const value of handed) loseSightOf(value);
    this.readCallbacks(handed);
    return UNKNOWN;
  }

  private readCallbacks(values: Value[]): void {
    for (const value of values) if (is(value, 'function')) this.callFunction(value, []);
  }

  protected operate(operator: string, operands: Value[]): Value {
    return this.forEachOption(operands, ([left = null, right = null]) => {
      const numbers = typeof left === 'number' && typeof right === 'number';
      switch (operator) {
        case '|':
          return numbers ? left | right : [left, right].flat().slice(0, MAX_OPTIONS);
        case '%':
          return typeof left === 'string' ? this.invoke(this.library('<format>'), [left, right]) : UNKNOWN;
        case '/':
          return numbers || typeof right === 'number' ? UNKNOWN : this.joinPaths(left, right);
        case '+':
          if (numbers) return left + right;
          if (is(left, 'path')) return this.joinPaths(left, right);
          if (!Array.isArray(left) && !Array.isArray(right)) return this.concatenate([left, right]);
          return this.invoke(this.library('List.concat'), [itemsOf(left), right]);
        default:
          return UNKNOWN;
      }
    });
  }

  private joinPaths(left: Value, right: Value): Value {
    this.surroundings.spend(textOf(left).length + textOf(right).length);
    return pathValue(joinPath([textOf(left), textOf(right)]));
  }

  /** The first part is not copied, so it is not charged: a report built up by `+=` costs only its length. */
  protected concatenate([first = '', ...rest]: Value[]): string {
    return rest.reduce<string>((joined, part) => {
      const text = textOf(part);
      this.surroundings.spend(text.length);
      return joined === UNKNOWN && text === UNKNOWN ? joined : joined + text;
    }, textOf(first));
  }
}

function valuesIn(value: Value): Value[] {
  if (is(value, 'record')) return [...value.fields.values()];
  return Array.isArray(value) ? value : [];
}

/** A listing has one item, a pattern such as `src/*`. In a walk that is the first of three. */
export function standsForMany(item: Value): boolean {
  return textOf(Array.isArray(item) ? item[0] : item).includes('*');
}

function receiverName(value: Value): string {
  if (Array.isArray(value)) return 'List';
  return typeof value === 'object' && value !== null ? (RECEIVERS[value.kind] ?? 'Any') : 'String';
}
