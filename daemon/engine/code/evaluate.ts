// Walks the tree once, taking every branch, and keeps what the text fixes.
import { UNKNOWN } from '../../common/unknown.js';
import { loseSightOf } from './actions.js';
import type { CodeEffect, Surroundings } from './effect.js';
import type { Library } from './library-common.js';
import { Runtime, standsForMany } from './runtime.js';
import { Scope } from './scope.js';
import type { Node } from './tree.js';
import { either, is, itemsOf, optionsOf, textOf, type Value, type ValueOf } from './value.js';

const MAX_EVAL_DEPTH = 8;
/** Repetition inside repetition multiplies, so there a body is left after this many steps with no new effect. */
const MAX_IDLE_STEPS = 4000;
/** However long a body is, it gets four tries. */
const MAX_STEPS_PER_READ = MAX_IDLE_STEPS / 4;
/** Each way out puts the rest of its function in a branch. So many are enough to say that it may not run. */
const MAX_WAYS_OUT = 32;
const LIST_CHANGERS = new Set<Value>(['append', 'push', 'extend', 'insert', 'unshift', '<<']);

export class Evaluator extends Runtime {
  private scope = new Scope(either);
  private returned: Value[] = [];
  private evalDepth = 0;
  private steps = 0;
  private lastBranch = 0;
  /** How often a `return`, `continue` or `break` has been met, after which the rest may not run. */
  private waysOut = 0;
  /** The step at which the oldest value was bound that the present loop turn has replaced. */
  private oldestReplaced = Infinity;
  /** What the innermost `try` has replaced. */
  private undoable?: { scope: Scope<Value>; name: string; old: Value }[];
  private rereading = false;
  private readonly running = new Set<Node>();
  private readonly idleSteps = new Map<Node, number>();
  private readonly notYetRead = new Map<Node, ValueOf<'function'>>();

  constructor(
    private readonly parse: (source: string) => Node,
    known: Library,
    surroundings: Surroundings,
  ) {
    super(known, surroundings);
  }

  read(source: string): CodeEffect[] {
    this.evaluate(this.parse(source));
    const mentions = new Map<string | boolean, number>();
    for (const [word] of source.matchAll(/[\w$]+/g)) mentions.set(word, (mentions.get(word) ?? 0) + 1);
    for (const method of this.notYetRead.values())
      if (mentions.get(method.node.alwaysRead) !== 1) this.callFunction(method, []);
    return this.effects;
  }

  readNested(source: string): Value {
    if (this.evalDepth === MAX_EVAL_DEPTH) return UNKNOWN;
    this.evalDepth++;
    const value = this.evaluate(this.parse(source));
    this.evalDepth--;
    return value;
  }

  private evaluate(node: Node): Value {
    this.steps++;
    this.surroundings.spend(1);
    switch (node.kind) {
      case 'constant':
        return node.value;
      case 'name': {
        const value = this.scope.get(node.name);
        return value === undefined ? this.unbound(node.name) : value;
      }
      case 'library':
        return this.library(node.name);
      case 'text':
        return this.forEachOption(this.evaluateAll(node.items), (parts) => this.concatenate(parts));
      case 'list':
        return this.withItems(node.items, (items) => items);
      case 'block':
        return node.items.reduce<Value>((_, item) => this.evaluate(item), UNKNOWN);
      case 'branch':
        return either(node.items.map((item) => this.inBranch(() => this.evaluate(item))));
      case 'spread':
        return this.evaluate(node.of);
      case 'return': {
        const value = this.evaluate(node.of);
        this.returned.push(value);
        this.waysOut++;
        return value;
      }
      case 'skip':
        this.waysOut++;
        return UNKNOWN;
      case 'repeat':
        return this.repeat(() => this.inBranch(() => this.readBody(node.body)));
      case 'attempt':
        return this.attempt(node.body);
      case 'record':
        return this.evaluateRecord(node);
      case 'member':
        return this.member(this.evaluate(node.of), this.evaluate(node.key));
      case 'call': {
        this.copyListBeforeChange(node.callee);
        const callee = this.evaluate(node.callee);
        return this.withItems(node.args, (args) => this.invokeAt(node.position, callee, args));
      }
      case 'operator':
        if (node.operator === '||') return this.evaluateOr(node.left, node.right);
        return this.operate(node.operator, this.evaluateAll([node.left, node.right]));
      case 'assign': {
        const value = this.evaluate(node.value);
        this.bind(node.target, value, node.declares);
        return value;
      }
      case 'loop':
        return this.forEachOption([this.evaluate(node.over)], ([over = UNKNOWN]) => this.evaluateLoop(node, over));
      case 'function': {
        const value = { kind: 'function', node, scope: this.scope } as const;
        if (node.alwaysRead && !this.idleSteps.has(node.body)) this.notYetRead.set(node.body, value);
        return value;
      }
    }
  }

  private invokeAt(position: number | undefined, callee: Value, args: Value[]): Value {
    const outer = this.position;
    // The positions in text that is handed to `eval` are not the source's.
    if (this.evalDepth === 0) this.position = position ?? outer;
    const value = this.invoke(callee, args);
    this.position = outer;
    return value;
  }

  private evaluateAll(nodes: Node[]): Value[] {
    return nodes.map((node) => this.evaluate(node));
  }

  /** Evaluates the items of a list or a call, and opens out those that are spread. */
  private withItems(nodes: Node[], use: (items: Value[]) => Value): Value {
    const values = this.evaluateAll(nodes);
    const spreads = values.map((value, position) => (nodes[position]?.kind === 'spread' ? value : null));
    return this.forEachOption(spreads, (chosen) => {
      const items = values.flatMap((value, position) => {
        if (nodes[position]?.kind !== 'spread') return [value];
        const spread = [chosen[position] ?? UNKNOWN].flat();
        this.surroundings.spend(spread.length);
        return spread;
      });
      return use(items);
    });
  }

  private evaluateRecord({ entries, named }: Extract<Node, { kind: 'record' }>): Value {
    const fields = new Map<string, Value>();
    for (const [key, node] of entries) {
      const name = key && textOf(this.evaluate(key));
      const value = this.evaluate(node);
      if (name !== undefined) fields.set(name, value);
      else if (is(value, 'record')) for (const field of value.fields) fields.set(...field);
      this.surroundings.spend(name?.length ?? fields.size);
    }
    return { kind: 'record', fields, named };
  }

  private evaluateOr(first: Node, second: Node): Value {
    const left = this.evaluate(first);
    const right = this.inBranch(() => this.evaluate(second));
    if (!left) return right;
    return textOf(left) === UNKNOWN ? either([left, right]) : left;
  }

  private evaluateLoop({ target, body }: Extract<Node, { kind: 'loop' }>, over: Value): Value {
    const readWith = (item: Value): Value => {
      const { oldestReplaced } = this;
      this.bind(target, item, true);
      // The loop's own variable is new in every turn.
      this.oldestReplaced = oldestReplaced;
      return this.readBody(body);
    };
    const turnOn = (item: Value): Value => {
      const turn = (): Value => this.withItem(item, () => readWith(item));
      return standsForMany(item) ? this.repeat(turn) : turn();
    };
    const items = Array.isArray(over) || is(over, 'record') ? [...itemsOf(over)] : [];
    this.surroundings.spend(items.length);
    return items.length > 0 ? items.map(turnOn) : [this.repeat(() => this.inBranch(() => readWith(UNKNOWN)))];
  }

  /** One turn stands for all. If it replaces a value from before the loop, the next turn may act on the new one. */
  private repeat(turn: () => Value): Value {
    const { oldestReplaced, branches, steps } = this;
    const first = this.effects.length;
    this.oldestReplaced = Infinity;
    const value = turn();
    if (this.oldestReplaced < steps) {
      this.surroundings.spend(this.effects.length - first);
      for (const effect of this.effects.slice(first)) effect.doubtful = true;
    }
    this.oldestReplaced = Math.min(this.oldestReplaced, oldestReplaced);
    this.branches = branches;
    return value;
  }

  /** An error may leave a `try` before an assignment, so afterwards the old value is possible too. */
  private attempt(body: Node): Value {
    const outer = this.undoable;
    const replaced: typeof outer = (this.undoable = []);
    const value = this.evaluate(body);
    this.undoable = outer;
    for (const { scope, name, old } of replaced) {
      scope.set(name, either([scope.get(name) ?? null, old]), this.branch, this.steps);
    }
    return value;
  }

  private inBranch(read: () => Value): Value {
    const { branch, branches, waysOut } = this;
    this.surroundings.spend(branches.length);
    this.branch = { ended: false };
    this.branches = [...branches, ++this.lastBranch];
    const value = read();
    this.branch.ended = true;
    this.branch = branch;
    const mayHaveLeft = this.waysOut > waysOut && branches.length < MAX_WAYS_OUT;
    this.branches = mayHaveLeft ? [...branches, ++this.lastBranch] : branches;
    return value;
  }

  private readBody(body: Node): Value {
    const idle = this.idleSteps.get(body);
    if (this.rereading && (idle ?? 0) >= MAX_IDLE_STEPS) return UNKNOWN;
    const before = { deeds: this.distinctDeeds.size, steps: this.steps, rereading: this.rereading };
    this.rereading ||= idle !== undefined;
    const value = this.evaluate(body);
    this.rereading = before.rereading;
    const steps = Math.min(this.steps - before.steps, MAX_STEPS_PER_READ);
    this.idleSteps.set(body, this.distinctDeeds.size > before.deeds ? 0 : (idle ?? 0) + steps);
    return value;
  }

  /** After `if force: command.append('-f')` the list may be either, so the branch changes a copy. */
  private copyListBeforeChange(callee: Node): void {
    if (callee.kind !== 'member' || callee.of.kind !== 'name') return;
    if (callee.key.kind !== 'constant' || !LIST_CHANGERS.has(callee.key.value)) return;
    const value = this.scope.get(callee.of.name) ?? null;
    if (this.scope.wasSetIn(callee.of.name, this.branch) || !optionsOf(value).every(Array.isArray)) return;
    const copy = this.invoke(this.library('List.concat'), [value]);
    this.bind(callee.of, copy, false);
  }

  protected callFunction({ node, scope }: ValueOf<'function'>, args: Value[]): Value {
    if (this.running.has(node)) return UNKNOWN;
    const outer = { scope: this.scope, returned: this.returned, branches: this.branches, waysOut: this.waysOut };
    this.running.add(node);
    this.notYetRead.delete(node.body);
    this.scope = scope.inner();
    this.returned = [];
    const last = args.at(-1);
    const keywords = is(last, 'record') && last.named ? last : undefined;
    this.bindAll(node.parameters, keywords ? args.slice(0, -1) : args, true, keywords);
    this.readBody(node.body);
    const results = [...new Set(this.returned)];
    this.running.delete(node);
    ({ scope: this.scope, returned: this.returned, branches: this.branches, waysOut: this.waysOut } = outer);
    return results.length === 1 ? (results[0] ?? null) : either(results);
  }

  private bindAll(targets: Node[], values: Value[], declares: boolean, keywords?: ValueOf<'record'>): void {
    for (const [position, target] of targets.entries()) {
      const plain = target.kind === 'assign' ? target.target : target;
      const keyword = plain.kind === 'name' ? keywords?.fields.get(plain.name) : undefined;
      if (target.kind === 'spread') {
        this.surroundings.spend(values.length);
        this.bind(target.of, values.slice(position), declares);
      } else if (target.kind === 'record' && target.named) this.bind(target, keywords, declares);
      else this.bind(target, keyword === undefined ? values[position] : keyword, declares);
    }
  }

  private bind(target: Node, given: Value | undefined, declares: boolean): void {
    this.surroundings.spend(1);
    const value = given === undefined ? UNKNOWN : given;
    if (target.kind === 'name') {
      this.bindName(declares ? this.scope : this.scope.owner(target.name), target.name, value);
    } else if (target.kind === 'assign') {
      this.bind(target.target, this.withDefault(given, target.value), declares);
    } else if (target.kind === 'list') {
      const items = Array.isArray(value) ? value : target.items.map((_, position) => this.member(value, position));
      this.bindAll(target.items, items, declares);
    } else if (target.kind === 'record') {
      for (const [key, inner] of target.entries)
        this.bind(inner, key ? this.member(value, this.evaluate(key)) : value, declares);
    } else if (target.kind === 'member') {
      this.store(this.evaluate(target.of), this.evaluate(target.key), value);
    }
  }

  private withDefault(given: Value | undefined, fallback: Node): Value {
    if (given === undefined) return this.evaluate(fallback);
    return given === UNKNOWN ? either([this.evaluate(fallback)]) : given;
  }

  private bindName(scope: Scope<Value>, name: string, value: Value): void {
    const old = scope.own(name);
    const replaces = old !== undefined && old !== value && couldBePath(old);
    if (replaces) this.oldestReplaced = Math.min(this.oldestReplaced, scope.stepOf(name));
    if (replaces) this.undoable?.push({ scope, name, old });
    scope.set(name, value, this.branch, this.steps);
  }

  private store(owner: Value, key: Value, value: Value): void {
    const name = textOf(key);
    // Objects are shared between branches, so a value that may not be stored leaves the old one possible.
    const mayNotRun = this.branches.length > 0 || this.doubtful;
    const merged = (old: Value | undefined): Value => {
      if (old === undefined || !couldBePath(old) || old === value) return value;
      this.oldestReplaced = 0;
      return mayNotRun ? either([value, old]) : value;
    };
    if (is(owner, 'record')) owner.fields.set(name, merged(owner.fields.get(name)));
    else if (is(owner, 'library') && owner.name === 'ENV') this.environment.set(name, textOf(value));
    else if (Array.isArray(owner) && typeof key === 'number' && key in owner) owner[key] = merged(owner[key]);
    else loseSightOf(value);
  }
}

/** A counter, a flag or `None` that is replaced changes no target. */
function couldBePath(value: Value): boolean {
  return is(value, 'either')
    ? value.options.some(couldBePath)
    : typeof value !== 'number' && !['', UNKNOWN].includes(textOf(value));
}
