// The one tree that every language is lowered to. It keeps only what can decide a path or a command.
import { UNKNOWN } from '../../common/unknown.js';

export type Constant = string | number | boolean | null;

export type Node =
  | { kind: 'constant'; value: Constant }
  | { kind: 'name'; name: string }
  /** A module or a built-in, whatever the program has since bound to that name. */
  | { kind: 'library'; name: string }
  | { kind: 'text' | 'list' | 'block'; items: Node[] }
  /** Any one of the items may run, and gives the value. */
  | { kind: 'branch'; items: Node[] }
  | { kind: 'spread' | 'return'; of: Node }
  /** `named` marks keyword arguments. An entry with no key is merged in. */
  | { kind: 'record'; entries: Entry[]; named: boolean }
  | { kind: 'member'; of: Node; key: Node }
  | { kind: 'call'; callee: Node; args: Node[]; position?: number }
  /** `continue` or `break`. */
  | { kind: 'skip' }
  /** A loop with no items, whose body may run any number of times. */
  | { kind: 'repeat'; body: Node }
  /** A `try` body, which may be left at any point. */
  | { kind: 'attempt'; body: Node }
  | { kind: 'operator'; operator: string; left: Node; right: Node }
  /** As a parameter or inside a pattern, `value` is the default. */
  | { kind: 'assign'; target: Node; value: Node; declares: boolean }
  | { kind: 'loop'; target: Node; over: Node; body: Node }
  /**
   * `alwaysRead` is for code that a framework may call without the text saying so, such as a method.
   * A name in its place means only if the program mentions that name again.
   */
  | { kind: 'function'; parameters: Node[]; body: Node; alwaysRead: boolean | string };

export type Entry = [key: Node | undefined, value: Node];
export type Spend = (characters: number) => void;

export const constant = (value: Constant): Node => ({ kind: 'constant', value });
export const unknown = constant(UNKNOWN);
export const name = (name: string): Node => ({ kind: 'name', name });
export const library = (name: string): Node => ({ kind: 'library', name });
export const text = (items: Node[]): Node => ({ kind: 'text', items });
export const list = (items: Node[]): Node => ({ kind: 'list', items });
export const block = (items: Node[]): Node => ({ kind: 'block', items });
export const branch = (items: Node[]): Node => ({ kind: 'branch', items });
export const spread = (of: Node): Node => ({ kind: 'spread', of });
export const returns = (of: Node): Node => ({ kind: 'return', of });
export const record = (entries: Entry[], named = false): Node => ({ kind: 'record', entries, named });
export const index = (of: Node, key: Node): Node => ({ kind: 'member', of, key });
export const member = (of: Node, key: string): Node => index(of, constant(key));
export const call = (callee: Node, args: Node[], position?: number): Node => ({ kind: 'call', callee, args, position });
export const skip: Node = { kind: 'skip' };
export const repeat = (body: Node): Node => ({ kind: 'repeat', body });
export const attempt = (body: Node): Node => ({ kind: 'attempt', body });
export const method = (of: Node, key: string, args: Node[]): Node => call(member(of, key), args);
export const loop = (target: Node, over: Node, body: Node): Node => ({ kind: 'loop', target, over, body });
export const assign = (target: Node, value: Node, declares = true): Node => ({
  kind: 'assign',
  target,
  value,
  declares,
});

/** Runs the items for their effects. The value is unknown. */
export const opaque = (items: Node[]): Node => block([...items, unknown]);

export function lambda(parameters: Node[], body: Node, alwaysRead: boolean | string = false): Node {
  return { kind: 'function', parameters, body, alwaysRead };
}

export function operate(operator: string, left: Node, right: Node): Node {
  if (operator === '&&') return block([left, branch([right])]);
  return { kind: 'operator', operator, left, right };
}

/** A class and all its instances are one record, which the body fills through `self`. */
export function classOf(self: string, body: Node[]): Node {
  return call(lambda([], block([assign(name(self), record([])), ...body, returns(name(self))])), []);
}
