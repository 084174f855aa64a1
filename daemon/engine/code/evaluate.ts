// Walks the tree once, taking every branch, and keeps what the text fixes.
import { UNKNOWN } from '../unknown.js';
import type { Effect, Surroundings } from './effect.js';
import type { Library } from './library-common.js';
import { Runtime } from './runtime.js';
import { Scope } from './scope.js';
import type { Node } from './tree.js';
import { either, is, itemsOf, optionsOf, textOf, type Value, type ValueOf } from './value.js';

const MAX_EVAL_DEPTH = 8;
/** Repetition inside repetition multiplies, so there a body is left after this many steps with no new effect. */
const MAX_IDLE_STEPS = 4000;
/** However long a body is, it gets four tries. */
const MAX_STEPS_PER_READ = MAX_IDLE_STEPS / 4;
const LIST_CHANGERS = new Set<Value>(['append', 'push', 'extend', 'insert', 'unshift', '<<']);

export class Evaluator extends Runtime {
  private scope = new Scope();
  private returned: Value[] = [];
  private evalDepth = 0;
  private steps = 0;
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

  read(source: string): Effect[] {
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
        return value;
      }
      case 'record':
        return this.evaluateRecord(node);
      case 'member':
        return this.member(this.evaluate(node.of), this.evaluate(node.key));
      case 'call': {
        this.copyListBeforeChange(node.callee);
        const callee = this.evaluate(node.callee);
        return this.withItems(node.args, (args) => this.invoke(callee, args));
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
      this.bind(target, item, true);
      return this.readBody(body);
    };
    const items = Array.isArray(over) || is(over, 'record') ? [...itemsOf(over)] : [];
    this.surroundings.spend(items.length);
    return items.length > 0 ? items.map(readWith) : [this.inBranch(() => readWith(UNKNOWN))];
  }

  private inBranch(read: () => Value): Value {
    const outer = this.branch;
    this.branch = { ended: false };
    const value = read();
    this.branch.ended = true;
    this.branch = outer;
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
    const outer = { scope: this.scope, returned: this.returned };
    this.running.add(node);
    this.notYetRead.delete(node.body);
    this.scope = new Scope(scope);
    this.returned = [];
    const last = args.at(-1);
    const keywords = is(last, 'record') && last.named ? last : undefined;
    this.bindAll(node.parameters, keywords ? args.slice(0, -1) : args, true, keywords);
    this.readBody(node.body);
    const results = [...new Set(this.returned)];
    this.running.delete(node);
    ({ scope: this.scope, returned: this.returned } = outer);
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
      (declares ? this.scope : this.scope.owner(target.name)).set(target.name, value, this.branch);
    } else if (target.kind === 'assign') {
      const fallback = (): Value => this.evaluate(target.value);
      this.bind(
        target.target,
        given === undefined ? fallback() : given === UNKNOWN ? either([fallback()]) : given,
        declares,
      );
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

  private store(owner: Value, key: Value, value: Value): void {
    if (is(owner, 'record')) owner.fields.set(textOf(key), value);
    else if (is(owner, 'library') && owner.name === 'ENV') this.environment.set(textOf(key), textOf(value));
    else if (Array.isArray(owner) && typeof key === 'number' && key in owner) owner[key] = value;
  }
}
