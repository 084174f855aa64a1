import { UNKNOWN } from '../../common/unknown.js';
import type { CodeEffect } from './effect.js';
import type { Scope } from './scope.js';
import type { Constant, Node } from './tree.js';

/** A value that is not known at all is the string UNKNOWN. */
export type Value =
  | Constant
  | Value[]
  | { kind: 'record'; fields: Map<string, Value>; named: boolean }
  | { kind: 'path'; text: string }
  /** Something that the program did not define, by its dotted name. A method carries its receiver. */
  | { kind: 'library'; name: string; bound: Value[] }
  | { kind: 'function'; node: Extract<Node, { kind: 'function' }>; scope: Scope<Value> }
  /** An HTTP session or connection. */
  | { kind: 'client'; base: string }
  /** A connection to a SQLite file, or a cursor of one. */
  | { kind: 'database'; file: string }
  /** An open file or a child's input. What is written to it goes into the effect that opened it. */
  | { kind: 'handle'; effect: CodeEffect; written: string }
  /** One of these, or something unknown. Whatever is done with it is doubtful. */
  | { kind: 'either'; options: Value[] };

type Tagged = Extract<Value, { kind: string }>;
export type ValueOf<Kind extends Tagged['kind']> = Extract<Tagged, { kind: Kind }>;

/** Each branch can double the possibilities, so only this many are followed. */
export const MAX_OPTIONS = 16;

export function is<Kind extends Tagged['kind']>(value: Value | undefined, kind: Kind): value is ValueOf<Kind> {
  return typeof value === 'object' && value !== null && 'kind' in value && value.kind === kind;
}

export const pathValue = (text: string): Value => ({ kind: 'path', text });
export const optionsOf = (value: Value): Value[] => (is(value, 'either') ? value.options : [value]);

export function either(values: Value[]): Value {
  const options = [...new Set(values.flatMap(optionsOf))].filter((value) => value !== UNKNOWN && value !== null);
  return options.length === 0 ? UNKNOWN : { kind: 'either', options: options.slice(0, MAX_OPTIONS) };
}

export function textOf(value: Value | undefined): string {
  if (typeof value === 'string') return value;
  if (typeof value === 'number') return String(value);
  if (is(value, 'handle') && 'temporary' in value.effect) return value.effect.temporary;
  return is(value, 'path') ? value.text : UNKNOWN;
}

/** What a loop over the value sees. */
export function itemsOf(value: Value): Value[] {
  if (Array.isArray(value)) return value;
  return is(value, 'record') ? [...value.fields.keys()] : [value];
}

/** An unknown flag may be on, so it counts as on. */
export const isOn = (value: Value | undefined): boolean => Boolean(value);

export function sizeOf(value: Value | undefined): number {
  if (Array.isArray(value)) return value.reduce<number>((sum, item) => sum + shallowSize(item), 0);
  return shallowSize(value);
}

function shallowSize(value: Value | undefined): number {
  if (is(value, 'record')) return value.fields.size;
  return Array.isArray(value) ? value.length : textOf(value).length;
}
