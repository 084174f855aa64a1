// The calls that only work out a value.
import { posix } from 'node:path';
import { DOWNLOAD, isKnown, UNKNOWN, EVERY_NAME, WITH_HIDDEN } from '../../common/unknown.js';
import type { Behaviour, FunctionCall } from './function-call.js';
import { concatenatePath, joinPath, parentPath, type Lookup } from './strings.js';
import { either, is, itemsOf, pathValue, sizeOf, textOf, type Value } from './value.js';

export const same: Behaviour = (call) => call.raw[0];
export const asText: Behaviour = (call) => call.text(0);
export const home: Behaviour = (call) => call.variable('HOME');
export const parent: Behaviour = (call) => parentPath(call.text(0));
export const baseName: Behaviour = (call) => posix.basename(call.text(0));
export const join: Behaviour = (call) => joinPath(call.rest(0));
export const concatenate: Behaviour = (call) => concatenatePath(call.rest(0));
export const importModule: Behaviour = (call) => call.machine.library(call.text(0));

export function asPath(action: Behaviour): Behaviour {
  return (call) => {
    const result = action(call);
    return Array.isArray(result) ? result.map((item) => pathValue(textOf(item))) : pathValue(textOf(result));
  };
}

function absolute(call: FunctionCall, parts: string[]): string {
  // A path that starts with a gap may be absolute already.
  if (!isKnown(parts[0]?.charAt(0) ?? '')) return joinPath(parts);
  return joinPath([call.machine.surroundings.cwd, call.machine.folder ?? '', ...parts]);
}

const withHome = (call: FunctionCall, path: string): string => path.replace(/^~(?=\/|$)/, () => call.variable('HOME'));

export const workingFolder: Behaviour = (call) => absolute(call, []);
export const resolve: Behaviour = (call) => absolute(call, call.rest(0));
export const expandUser: Behaviour = (call) => withHome(call, call.text(0));
export const expandPath: Behaviour = (call) =>
  absolute(
    call,
    call
      .rest(0)
      .reverse()
      .map((part) => withHome(call, part)),
  );
export const expandVariables: Behaviour = (call) =>
  call.text(0).replace(/\$(?:\w+|\{\w+\})/g, (reference) => call.variable(reference.replace(/\W/g, '')));

/** A listing is a list of one item, the pattern that stands for all its entries. */
export function entries(between = '', pattern?: string): Behaviour {
  // Below `**`, hidden names always count.
  const mark = between ? '' : WITH_HIDDEN;
  return (call) => [concatenatePath([call.text(0), between, mark + (pattern ?? call.text(1))])];
}
/** `os.walk` gives a folder with the names of its folders and of its files. */
export function walk(asValue: (path: string) => Value): Behaviour {
  return (call) => [[asValue(concatenatePath([call.charged(call.option('top') ?? call.at(0)), '**'])), ['*'], ['*']]];
}

export const scanFolder: Behaviour = (call) => [
  pathValue(concatenatePath([call.at(0) === undefined ? '.' : call.text(0), EVERY_NAME])),
];

/** With a callback, Node hands over the whole list after the error. */
export const readFolder: Behaviour = (call) => {
  const names = [call.option('recursive') ? '**/*' : EVERY_NAME];
  for (const callback of call.callbacks.splice(0)) call.machine.invoke(callback, [null, names]);
  return names;
};

export const glob: Behaviour = (call) => call.texts(0);
export const perlGlob: Behaviour = (call) => (call.text(0).match(/\S+/g) ?? []).map((word) => withHome(call, word));

export const getVariable: Behaviour = (call) => {
  const value = isKnown(call.text(0)) ? call.variable(call.text(0)) : UNKNOWN;
  const fallback = call.at(1);
  if (fallback === undefined) return value;
  return value === UNKNOWN ? either([fallback]) : value || fallback;
};

export const ownFile: Behaviour = (call) => call.machine.surroundings.file ?? UNKNOWN;
export const ownFolder: Behaviour = (call) => parentPath(call.machine.surroundings.file ?? UNKNOWN);

/** The program's arguments, after the names that the language puts in front of them. */
export function programArguments(leading: number): Behaviour {
  return (call) => [...Array<string>(leading).fill(UNKNOWN), ...call.machine.surroundings.args];
}

export function format(formatter: (template: string, lookup: Lookup) => string): Behaviour {
  return (call) => {
    const values = call.rest(1);
    return formatter(call.text(0), (key) => call.charged(typeof key === 'number' ? values[key] : call.option(key)));
  };
}

export function joinTexts(call: FunctionCall, texts: string[], separator: string): string {
  call.spend(texts.length * separator.length);
  return texts.join(separator);
}

export const split: Behaviour = (call) => {
  const separator = call.at(1) === undefined ? ' ' : call.text(1);
  if (!isKnown(separator) || call.args.length > 2) return undefined;
  return separator === ' ' ? (call.text(0).match(/\S+/g) ?? []) : call.text(0).split(separator);
};

export function replace(scope: 'first' | 'all'): Behaviour {
  return (call) => {
    const [text, old] = [call.text(0), call.text(1)];
    if (!isKnown(old) || call.args.length !== 3) return undefined;
    return scope === 'all' ? joinTexts(call, text.split(old), call.text(2)) : text.replace(old, () => call.text(2));
  };
}

export const slice: Behaviour = ({ args: [items, from = 0, to = Infinity] }) => {
  const sliceable = Array.isArray(items) || (typeof items === 'string' && isKnown(items));
  return sliceable && typeof from === 'number' && typeof to === 'number' ? items.slice(from, to) : undefined;
};

export function onList(action: (items: Value[], rest: Value[], call: FunctionCall) => Value | undefined): Behaviour {
  return (call) => {
    const [items, ...rest] = call.raw;
    return Array.isArray(items) ? action(items, rest, call) : undefined;
  };
}

export function insert(items: Value[], position: number, added: Value[], call: FunctionCall): Value {
  call.spend(added.length + items.length - position);
  for (const item of [...added, ...items.splice(position)]) items.push(item);
  return items;
}

export function onRecord(action: (fields: Map<string, Value>, rest: Value[]) => Value | undefined): Behaviour {
  return ({ raw: [record, ...rest] }) => (is(record, 'record') ? action(record.fields, rest) : undefined);
}

function mapOver(call: FunctionCall, callee: Value | undefined, items: Value[]): Value {
  call.callbacks.length = 0;
  const { machine } = call;
  const apply = (item: Value): Value => machine.withItem(item, () => machine.invoke(callee ?? UNKNOWN, [item]));
  return [...(items.length > 0 ? items : [UNKNOWN])].map(apply);
}

export const mapMethod = onList((items, [callee], call) => mapOver(call, callee, items));
export const mapFunction: Behaviour = (call) => mapOver(call, call.raw[0], call.raw.slice(1).flatMap(itemsOf));

/** For calls such as `atexit.register(f, x)`, which call their first argument with the rest. */
export const forward: Behaviour = (call) => {
  const [callee = UNKNOWN, ...args] = call.raw;
  if (call.callbacks[0] === callee) call.callbacks.shift();
  return call.machine.invoke(callee, args);
};

export function withoutReceiver(action: Behaviour): Behaviour {
  return (call) => {
    call.raw.shift();
    return action(call);
  };
}

export const concatenateLists = onList((items, more, call) => {
  call.spend(sizeOf(more));
  return [items, ...more].flat();
});

export const startThread: Behaviour = (call) => {
  const target = call.option('target') ?? UNKNOWN;
  call.options.delete('target');
  return call.machine.invoke(target, itemsOf(call.option('args') ?? []));
};

export function partial(skipped: number): Behaviour {
  return ({ raw: [callee, ...args] }) =>
    is(callee, 'library') ? { ...callee, bound: [...callee.bound, ...args.slice(skipped)] } : undefined;
}

export const send: Behaviour = (call) =>
  call.machine.invoke(call.machine.member(call.raw[0] ?? UNKNOWN, call.text(1)), call.raw.slice(2));

export const importAll: Behaviour = ({ raw: [module], machine }) => {
  if (is(module, 'library')) machine.importAll(module.name);
  return undefined;
};

/** Perl builds a hash from a flat list of keys and values. */
export const pairs: Behaviour = ({ raw }) => {
  const fields = raw.flatMap((key, at): [string, Value][] => (at % 2 ? [] : [[textOf(key), raw[at + 1] ?? null]]));
  return { kind: 'record', fields: new Map(fields), named: false };
};

/** For calls that look at a function or an object without calling it. */
export function withoutCalling(action?: Behaviour): Behaviour {
  return (call) => {
    const result = action?.(call);
    call.callbacks.length = 0;
    call.options.clear();
    return result;
  };
}

export const dictionary: Behaviour = ({ args, options }) =>
  args.length === 0 ? { kind: 'record', fields: new Map(options), named: false } : undefined;

export const zip: Behaviour = ({ args }) => {
  const [shortest] = args.filter((items) => Array.isArray(items)).sort((a, b) => a.length - b.length);
  return shortest?.map((_, at) => args.map((items) => (Array.isArray(items) ? (items[at] ?? null) : UNKNOWN)));
};

export function recode(from: BufferEncoding, to: BufferEncoding): Behaviour {
  return (call) => {
    const text = call.text(0);
    if (isKnown(text)) return Buffer.from(text, from).toString(to);
    return text.includes(DOWNLOAD) ? DOWNLOAD : UNKNOWN;
  };
}

export const fromBase64 = recode('base64', 'utf8');
export function ifBase64(action: Behaviour): Behaviour {
  return (call) => (call.text(1).startsWith('base64') ? action : asText)(call);
}

export const fileName: Behaviour = ({ raw: [file] }) =>
  is(file, 'handle') && 'write' in file.effect ? file.effect.write : textOf(file);
