// The calls that change something, each said as the shell command with the same effect.
import { constants } from 'node:os';
import { UNKNOWN } from '../../common/unknown.js';
import type { Behaviour, FunctionCall } from './function-call.js';
import { shellSplit } from './strings.js';
import { is, isOn, textOf, type Value } from './value.js';

function run(call: FunctionCall, command: { script: string } | { words: string[] }): Value {
  const folder = call.option('cwd', 'chdir', 'workdir');
  const input = call.option('input', 'stdin_data');
  const deed = input === undefined ? command : { ...command, stdin: call.charged(input) };
  const handle = call.emit(deed, folder === undefined ? undefined : call.charged(folder));
  const variables = call.option('env');
  if (is(handle, 'handle') && is(variables, 'record')) {
    call.spend(variables.fields.size);
    const given = [...variables.fields].map(([name, value]): [string, string] => [name, textOf(value)]);
    handle.effect.environment = [...(handle.effect.environment ?? []), ...given];
  }
  return handle;
}

export const script: Behaviour = (call) => run(call, { script: call.text(0) });
export const words: Behaviour = (call) => run(call, { words: call.rest(0) });

/** Without `shell=True` a string is one program's name. With it, only a list's first item is the script. */
export const subprocess: Behaviour = (call) => {
  const words = call.texts(0);
  return run(call, isOn(call.option('shell')) ? { script: words[0] ?? '' } : { words });
};

/** `os.execv(program, [name, ...])` and its kin: the name that the program is told it has decides nothing. */
export function execFrom(position: number): Behaviour {
  return (call) => run(call, { words: [call.text(position), ...call.rest(position + 1).slice(1)] });
}

export const nodeSpawn: Behaviour = (call) => {
  const words = call.rest(0);
  return run(call, isOn(call.option('shell')) ? { script: words.join(' ') } : { words });
};

/** There is no shell: pexpect splits the command itself, unless it is given the arguments. */
export const pexpect: Behaviour = (call) => {
  const args = [call.args[1], call.option('args')].find(Array.isArray)?.map((item: Value) => call.charged(item));
  return run(call, { words: args?.length ? [call.text(0), ...args] : shellSplit(call.text(0)) });
};

export const shelljs: Behaviour = (call) => run(call, { words: [call.name.replace('shelljs.', ''), ...call.rest(0)] });

/** Perl and Ruby give a lone string to the shell, and run anything else directly. */
export const system: Behaviour = (call) =>
  (call.args.length === 1 && !Array.isArray(call.at(0)) ? script : words)(call);
export const rubyPopen: Behaviour = (call) =>
  run(call, Array.isArray(call.at(0)) ? { words: call.texts(0) } : { script: call.text(0) });

/** A file program, and which arguments are its operands: the first (maybe a list), the first two, or all. */
export function program(command: string, operands: 'first' | 'two' | 'all' = 'first'): Behaviour {
  return (call) => {
    const paths = operands === 'all' ? call.rest(0) : call.texts(0).concat(operands === 'two' ? call.text(1) : []);
    call.emit({ words: [...command.split(' '), '--', ...paths] });
    return undefined;
  };
}

export const removeTree = program('rm -rf');
export const remove = program('rm');
export const removeFolder = program('rmdir');
export const move = program('mv', 'two');
export const copy = program('cp', 'two');
export const copyTree = program('cp -rT', 'two');
export const symlink = program('ln -s', 'two');
export const link = program('ln', 'two');
export const truncate = program('truncate');
export const makeFolder = program('mkdir');
export const makeFolders = program('mkdir -p');

/** Path.mkdir takes a folder that exists, or makes its parents, only when told to. */
export const makePath: Behaviour = (call) =>
  (isOn(call.option('parents')) || isOn(call.option('exist_ok')) || call.args.length > 2 ? makeFolders : makeFolder)(
    call,
  );

export function ifRecursive(recursive: Behaviour, otherwise: Behaviour): Behaviour {
  return (call) => (isOn(call.option('recursive')) ? recursive : otherwise)(call);
}

export function unlessNoop(action: Behaviour): Behaviour {
  return (call) => (call.option('noop') === true && !call.machine.doubtful ? undefined : action(call));
}

/** For calls that take their two arguments in the other order. */
export function swapped(action: Behaviour): Behaviour {
  return (call) => {
    call.args.splice(0, 2, call.at(1) ?? UNKNOWN, call.at(0) ?? UNKNOWN);
    return action(call);
  };
}

export function chmod(order: 'path first' | 'mode first', ...flags: string[]): Behaviour {
  return (call) => {
    const [mode, paths] = order === 'path first' ? [call.at(1), call.texts(0)] : [call.at(0), call.rest(1)];
    const digits = typeof mode === 'number' ? (mode & 0o7777).toString(8).padStart(3, '0') : call.charged(mode);
    call.emit({ words: ['chmod', ...flags, digits.replace(/^0(?=\d{3})/, ''), '--', ...paths] });
    return undefined;
  };
}

const SIGNALS = new Map<string, number>(Object.entries(constants.signals));

export function kill(order: 'process first' | 'signal first'): Behaviour {
  return (call) => {
    const [signal, ids] = order === 'process first' ? [call.at(1) ?? 15, call.texts(0)] : [call.at(0), call.rest(1)];
    const name = (is(signal, 'library') ? signal.name : call.charged(signal)).replace(/^.*\.|^-/, '');
    const number = /^\d+$/.test(name) ? name : (SIGNALS.get(name) ?? SIGNALS.get(`SIG${name}`) ?? UNKNOWN);
    // Signal 0 only asks whether the process is there.
    if (number !== '0') call.emit({ words: ['kill', `-${number}`, ...ids] });
    return undefined;
  };
}

function openForWriting(call: FunctionCall, path: string, append: boolean): Value {
  return call.emit({ write: path, text: UNKNOWN, append });
}

export const overwrite: Behaviour = (call) => openForWriting(call, call.text(0), false);

export function write(append: boolean): Behaviour {
  return (call) => {
    const appends = append || textOf(call.option('flag', 'mode')).startsWith('a');
    call.emit({ write: call.text(0), text: call.text(1), append: appends });
    return undefined;
  };
}

export const touch: Behaviour = (call) => {
  for (const path of call.texts(0)) call.emit({ write: path, text: '', append: true });
  return undefined;
};

export const editInPlace: Behaviour = (call) => {
  if (isOn(call.option('inplace') ?? call.args[1])) for (const path of call.texts(0)) openForWriting(call, path, false);
  return undefined;
};

export const writeStream: Behaviour = (call) =>
  openForWriting(call, call.text(0), textOf(call.option('flags')).startsWith('a'));

/** The mode is letters, or constants such as `os.O_WRONLY | os.O_CREAT`, which `|` has made into a list. */
export const open: Behaviour = (call) => {
  const flags = [call.at(1) ?? 'r'].flat().map((flag) => (is(flag, 'library') ? flag.name : call.charged(flag)));
  const writes = flags.some((flag) => /^[rbt]{0,2}[wax+][bt+x]{0,3}(:|$)|(WRONLY|RDWR|TRUNC|CREAT|APPEND)$/.test(flag));
  const appends = flags.some((flag) => /^[bt]?a[bt+x]{0,3}(:|$)|APPEND$/.test(flag));
  return writes ? openForWriting(call, call.text(0), appends) : undefined;
};

/** Python's `open(path, "w")` leaves the file empty, until something is written or the handle goes out of view. */
export const pythonOpen: Behaviour = (call) => {
  const handle = open(call);
  if (is(handle, 'handle') && 'write' in handle.effect && call.text(1).startsWith('w')) handle.effect.text = '';
  return handle;
};

/** Code that is not in view has the handle now, and may write anything to it. */
export function loseSightOf(handle: Value): void {
  if (!is(handle, 'handle') || !('write' in handle.effect)) return;
  if (handle.written || handle.effect.text === '') feed(handle, UNKNOWN);
}

export const rubyOpen: Behaviour = (call) =>
  call.text(0).startsWith('|') ? run(call, { script: call.text(0).slice(1) }) : open(call);

/** The handle has been taken off already, which leaves `MODE, TARGET...` or both in one string. */
export const perlOpen: Behaviour = (call) => {
  const first = call.text(0).trim();
  const rest = call.rest(1);
  if (first === '|-' || first === '-|') return run(call, rest.length > 1 ? { words: rest } : { script: call.text(1) });
  if (first.startsWith('|')) return run(call, { script: first.slice(1).trim() });
  if (first.endsWith('|')) return run(call, { script: first.slice(0, -1).trim() });
  const mode = /^(?:\+?>>?|\+<)(?![>&])/.exec(first)?.[0];
  return mode ? openForWriting(call, rest[0] ?? first.slice(mode.length).trim(), mode.endsWith('>>')) : undefined;
};

export function feed(handle: Value | undefined, text: string): void {
  if (!is(handle, 'handle')) return;
  handle.written += text;
  if ('write' in handle.effect) handle.effect.text = handle.written;
  else if (!('temporary' in handle.effect)) handle.effect.stdin = handle.written;
}

/** All that may be written to a handle is added to its text, so that text is then only a possibility. */
function doubtIfUnsure({ machine }: FunctionCall, handle: Value | undefined): void {
  if (!is(handle, 'handle')) return;
  if (machine.doubtful || machine.branches !== handle.effect.branches) handle.effect.textIsDoubtful = true;
}

export function writeToHandle(ending: string): Behaviour {
  return (call) => {
    const input = call.option('input');
    doubtIfUnsure(call, call.at(0));
    for (const text of input === undefined ? call.rest(1) : [call.charged(input)]) feed(call.at(0), text + ending);
    return call.at(0);
  };
}

export const pythonPrint: Behaviour = (call) => {
  const file = call.option('file');
  doubtIfUnsure(call, file);
  if (is(file, 'handle')) feed(file, call.rest(0).join(' ') + call.charged(call.option('end') ?? '\n'));
  return null;
};

/** Given a block, Ruby goes back afterwards. */
export const changeFolder: Behaviour = (call) => {
  const before = call.machine.folder;
  call.machine.changeFolder(call.args.length + call.options.size > 0 ? call.text(0) : call.variable('HOME'));
  for (const block of call.callbacks.splice(0)) {
    call.machine.invoke(block, []);
    call.machine.folder = before;
  }
  return undefined;
};

export const evaluateCode: Behaviour = (call) => call.machine.readNested(call.text(0));
