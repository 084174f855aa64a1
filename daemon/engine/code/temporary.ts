// The calls that make a file or folder under a fresh name.
import { UNKNOWN } from '../../common/unknown.js';
import type { Behaviour, FunctionCall } from './function-call.js';
import { concatenatePath } from './strings.js';
import type { Value } from './value.js';

export const folder: Behaviour = (call) => temporaryFolder(call);

function temporaryFolder(call: FunctionCall): string {
  const chosen = call.variable('TMPDIR');
  return chosen && chosen !== UNKNOWN ? chosen : '/tmp';
}

/** Python's `tempfile` takes a suffix, a prefix and a folder, by name or in that order from `position`. */
function freshPath(call: FunctionCall, position: number): string {
  const [suffix, prefix, parent] = ['suffix', 'prefix', 'dir'].map((name, index) => {
    const value = call.option(name) ?? call.args[position + index];
    return value === undefined || value === null ? undefined : call.charged(value);
  });
  const name = (prefix ?? 'tmp') + call.machine.surroundings.randomPart() + (suffix ?? '');
  return concatenatePath([parent ?? temporaryFolder(call), name]);
}

function make(call: FunctionCall, path: string, isFolder: boolean): string {
  call.emit({ temporary: path, folder: isFolder });
  return path;
}

function open(call: FunctionCall, position: number): [Value, string] {
  const path = make(call, freshPath(call, position), false);
  return [call.emit({ write: path, text: UNKNOWN, append: false }), path];
}

export const nameOnly: Behaviour = (call) => freshPath(call, 0);
export const mkdtemp: Behaviour = (call) => make(call, freshPath(call, 0), true);
export const mkstemp: Behaviour = (call) => open(call, 0);
export const namedFile: Behaviour = (call) => open(call, 4)[0];

/** It stands for its path after `with … as`, and has that as its `name` too. */
export const namedFolder: Behaviour = (call) => call.emit({ temporary: freshPath(call, 0), folder: true });

/** Node's `mkdtemp` adds its letters to the end of a path. */
export const withPrefix: Behaviour = (call) => {
  const path = make(call, call.text(0) + call.machine.surroundings.randomPart(), true);
  for (const callback of call.callbacks.splice(0)) call.machine.invoke(callback, [null, path]);
  return path;
};
