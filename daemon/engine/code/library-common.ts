// The form of the tables of known calls, and the rows that every language has.
// A key is a list of names, in which `a.{b,c}` stands for `a.b a.c`.
import * as does from './actions.js';
import type { Behaviour } from './function-call.js';
import * as gives from './computations.js';
import { percentFormat } from './strings.js';
import { either, itemsOf, textOf } from './value.js';

export interface Library {
  /** Applied in order to a dotted name, so that the tables need only one spelling of it. */
  spellings: [RegExp, string][];
  calls: Map<string, Behaviour>;
  /** Names that give their value without being called. */
  properties: Map<string, Behaviour>;
}

function expand(name: string): string[] {
  const [, before, choices, after] = /^([^{]*)\{([^}]*)\}(.*)$/s.exec(name) ?? [];
  return choices?.split(',').flatMap((choice) => expand(`${before}${choice}${after}`)) ?? [name];
}

export function table(...parts: Record<string, Behaviour>[]): Map<string, Behaviour> {
  const rows = parts.flatMap((part) => Object.entries(part));
  return new Map(
    rows.flatMap(([names, action]) =>
      names
        .split(' ')
        .flatMap(expand)
        .map((name) => [name, action]),
    ),
  );
}

/** The calls of every language that can have an effect. */
export const sharedActions: Record<string, Behaviour> = {
  eval: does.evaluateCode,
  'Path.{rmtree,remove_tree}': does.removeTree,
  'Path.{unlink,delete,remove}': does.remove,
  'Path.mkdir': does.makePath,
  'Path.rmdir': does.removeFolder,
  'Path.{rename,replace,move}': does.move,
  'Path.{write_text,write_bytes,write,spew,spew_utf8}': does.write(false),
  'Path.open': does.open,
  'Path.touch': does.touch,
  'Path.truncate': does.truncate,
  'Path.chmod': does.chmod('path first'),
  'Path.{symlink_to,make_symlink}': does.swapped(does.symlink),
};

/** Methods go by their receiver: String, List, Record, Path, Handle, or Any when nothing more exact is listed. */
export const shared: Record<string, Behaviour> = {
  '<import-all>': gives.importAll,
  'ENV.{get,fetch}': gives.getVariable,
  'String Any.{toString,to_s,to_path,as_posix,stringify} String.{encode,decode,freeze,dup}': gives.asText,
  'String.{strip,trim,chomp}': (call) => call.text(0).trim(),
  'String.{lower,toLowerCase,downcase}': (call) => call.text(0).toLowerCase(),
  'String.split': gives.split,
  'String.splitlines': (call) => call.text(0).match(/[^\r\n]+/g) ?? [],
  'String.{replaceAll,gsub}': gives.replace('all'),
  'String.concat': (call) => call.rest(0).join(''),
  '<format> sprintf': gives.format(percentFormat),
  '{String,List}.slice': gives.slice,
  'List.{append,push,<<}': gives.onList((items, added, call) => gives.insert(items, items.length, added, call)),
  'List.extend': gives.onList((items, [more = []], call) => gives.insert(items, items.length, itemsOf(more), call)),
  'List.unshift': gives.onList((items, added, call) => gives.insert(items, 0, added, call)),
  'List.insert': gives.onList((items, [at, ...added], call) => gives.insert(items, Number(at) || 0, added, call)),
  'List.concat': gives.concatenateLists,
  'List.shift': gives.onList((items) => items.shift()),
  'List.first': gives.onList((items) => items[0]),
  'List.{each,forEach,map,flatMap,each_with_index,collect}': gives.mapMethod,
  'List.{filter,select,reject}': gives.onList((items) => items.map((item) => either([item]))),
  'List.{sort,freeze,copy,dup,to_a,uniq} Any.{then,tap}': gives.same,
  'Record.{get,fetch}': gives.onRecord((fields, [key, fallback]) => fields.get(textOf(key)) ?? fallback),
  'Record.{items,each} Object.entries': gives.onRecord((fields) => [...fields]),
  '{Record,Object}.values': gives.onRecord((fields) => [...fields.values()]),
  'Handle.{write,writelines,print,end,communicate,<<}': does.writeToHandle(''),
  'Handle.{puts,say,sendline}': does.writeToHandle('\n'),
  'Path.{joinpath,join,child}': gives.asPath(gives.join),
  'Path.{resolve,absolute,realpath}': gives.asPath(gives.resolve),
  'Path.{parent,dirname}': gives.asPath(gives.parent),
  'Path.glob': gives.asPath(gives.entries()),
  'Path.rglob': gives.asPath(gives.entries('**')),
  'Path.{iterdir,children,each_child}': gives.asPath(gives.entries('', '*')),
};
