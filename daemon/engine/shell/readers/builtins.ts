import { isKnown, UNKNOWN } from '../../../common/unknown.js';
import { Options } from '../../../programs/options.js';
import { splitAtIfs } from '../expand.js';
import type { Frame, Handler } from '../frame.js';
import { costOfParsing, parse } from '../parse.js';
import { IN_DOUBT, Scope, Source, STOPS_ON_ERROR, type Bindings } from '../scope.js';
import { inSubshell, readScript } from '../script.js';
import { moveTo, positionAfterMove } from '../working-folder.js';

// The shell's own commands that change what later words mean.

const cd: Handler = (args, frame) => {
  const [target = frame.variable('HOME'), replacement] = new Options(args).operands;
  let path = target === '-' ? frame.variable('OLDPWD') : target;
  // zsh's `cd old new` replaces a part of the present folder's path.
  if (replacement !== undefined && frame.cwd.includes(target) && frame.takesZshWay())
    path = frame.cwd.replace(target, () => replacement);
  frame.setFolder(path, positionAfterMove(path, frame));
  return '';
};

const pushd: Handler = (args, frame, program) => {
  frame.assign('DIRSTACK', [frame.variable('PWD'), ...(frame.lookUp('DIRSTACK') ?? []).slice(0, 64)]);
  return cd(args.length ? args : [UNKNOWN], frame, program);
};

const popd: Handler = (_, frame) => {
  const [top = UNKNOWN, ...others] = frame.lookUp('DIRSTACK') ?? [];
  frame.assign('DIRSTACK', others);
  frame.setFolder(top, positionAfterMove(top, frame));
  return '';
};

function splitAssignment(word: string): [string, string | undefined] {
  const at = word.indexOf('=');
  return at < 0 ? [word, undefined] : [word.slice(0, at), word.slice(at + 1)];
}

const declare: Handler = (args, frame, program) => {
  const options = new Options(args);
  const exported = program === 'export' || options.has('-x') ? !options.has('-n') : undefined;
  for (const [word, value] of options.operands.map(splitAssignment)) {
    if (!/^[\w-]+$/.test(word)) continue;
    const name = options.has('-f') ? `${word}()` : word;
    const binding = frame.scope.get(name);
    if (value !== undefined) frame.assign(name, [options.has('-n -i -l -u -L -R -Z') ? UNKNOWN : value], exported);
    else if (binding) frame.scope.set(name, { ...binding, exported: exported ?? binding.exported });
  }
  return '';
};

const unset: Handler = (args, frame) => {
  const options = new Options(args);
  for (const name of options.operands.filter((word) => /^[\w-]+$/.test(word))) {
    if (!options.has('-f')) frame.assign(name, [name === 'IFS' ? UNKNOWN : '']);
    if (!options.has('-v')) frame.assign(`${name}()`, []);
  }
  return '';
};

const set: Handler = (args, frame) => {
  const [flag, list, ...items] = args;
  if (flag === '-A' && list && frame.takesZshWay()) {
    frame.assignList(list, items);
    return '';
  }
  const options = new Options(
    args.map((word) => word.replace(/^\+(?=[a-z]+$)/, '-')),
    { valued: '-o' },
    0,
  );
  const stopsOnError = options.has('-e') || options.values('-o').includes('errexit');
  if (stopsOnError || options.has('-u')) frame.scope.waysOut++;
  if (stopsOnError) frame.assign(STOPS_ON_ERROR, [], false);
  if (options.rest.length || options.dashesAt !== undefined)
    frame.assign('@', args.slice(args.length - options.rest.length));
  return '';
};

const leave: Handler = (_, frame) => {
  moveTo({ here: [] }, frame);
  frame.scope.waysOut++;
  return '';
};

const shift: Handler = (args, frame) => {
  const [count = '1'] = args;
  // zsh shifts any list that it is given.
  const lists = args.filter((name) => frame.scope.get(name)?.isList);
  for (const name of lists) if (frame.takesZshWay()) frame.assignList(name, [UNKNOWN]);
  const values = frame.lookUp('@');
  const dropped = values?.slice(0, Number(count));
  frame.assign('@', values && dropped?.every(isKnown) && isKnown(count) ? values.slice(Number(count)) : [UNKNOWN]);
  return '';
};

const read: Handler = (args, frame) => {
  const options = new Options(args, { valued: '-a -d -i -n -N -p -t -u' });
  const line = options.has('-u -n -N') ? UNKNOWN : frame.stdin.split(/[\n\0]/, 1).join('');
  // A later `read` gets the rest of the input, and not this line.
  if (frame.input.text.length > line.length + 1) frame.input.doubtful = true;
  const fields = splitAtIfs(line, frame).filter(Boolean);
  const names = options.operands.length ? options.operands : ['REPLY'];
  const array = options.value('-a');
  if (array) frame.assignList(array, fields);
  // zsh's option for an array takes no value.
  if (options.has('-A')) {
    frame.assignList(options.operands[0] ?? 'reply', fields);
    return '';
  }
  frame.reader.budget.spend(frame.input.text.length);
  for (const [index, name] of names.entries()) {
    const isLast = index === names.length - 1;
    const value = names.length === 1 ? line.trim() : fields.slice(index, isLast ? undefined : index + 1).join(' ');
    if (/^\w+$/.test(name)) frame.assign(name, [value || UNKNOWN]);
  }
  return '';
};

const mapfile: Handler = (args, frame) => {
  const [name = 'MAPFILE'] = new Options(args, { valued: '-d -n -O -s -u -C -c' }).operands;
  if (/^\w+$/.test(name)) frame.assignList(name, frame.stdin.split('\n').filter(Boolean));
  return '';
};

/** getopts sets variables to what cannot be known. */
const getopts: Handler = (args, frame) => {
  for (const name of args.filter((word) => /^\w+$/.test(word))) frame.assign(name, [UNKNOWN]);
  return '';
};

/** A host's shell may expand aliases. Each is read as a function that may or may not apply. */
const alias: Handler = (args, frame) => {
  for (const [name, value] of args.map(splitAssignment)) if (value) defineAlias(name, value, frame);
  return '';
};

function defineAlias(name: string, value: string, frame: Frame): void {
  const text = `{ ${value} "$@"\n}`;
  frame.reader.budget.spend(costOfParsing(text));
  const body = parse(text).commands[0]?.command;
  if (body?.type === 'BraceGroup')
    frame.with({ inDoubt: true, source: new Source('', frame.origin) }).define(name, body);
}

/** zsh's `zargs [options] [--] words -- command`. */
const zargs: Handler = (args, frame) => {
  const start = args.findIndex((word) => !word.startsWith('-'));
  const end = args.indexOf('--', start);
  if (start < 0 || end < 0) return undefined;
  return frame.follow('zargs', 'carrier', (inner) => inner.run([...args.slice(end + 1), ...args.slice(start, end)]));
};

export const BUILTINS = new Map<string, Handler>([
  ...Object.entries({
    cd,
    chdir: cd,
    pushd,
    popd,
    unset,
    set,
    shift,
    read,
    alias,
    mapfile,
    readarray: mapfile,
    getopts,
  }),
  ['zargs', zargs],
  ...['export', 'declare', 'typeset', 'local', 'readonly'].map((name) => [name, declare] as const),
  ...['exit', 'return', 'break', 'continue'].map((name) => [name, leave] as const),
]);

/** The action is read when its shell ends. */
export const runTrap: Handler = (args, frame) => {
  const [action = '', ...signals] = args.slice(args[0] === '--' ? 1 : 0);
  if (action.startsWith('-') || !signals.length) return '';
  const setAt = frame.settled().atExit();
  frame.scope.traps.push({ read: (earliest) => readAction(action, earliest, setAt) });
  return '';
};

/**
 * The shell may leave at any point, so a variable that changed after the trap was set is in doubt. If the action
 * depends on one, it is read with the earliest values as well as the last.
 */
function readAction(action: string, earliest: Bindings, frame: Frame): string {
  const { own, parent, kind } = frame.scope;
  const { invocations } = frame.reader.reading;
  const readWith = (bindings: Bindings): string => {
    frame.reader.budget.spend(bindings.size);
    const scope = new Scope(parent, kind);
    for (const [name, binding] of bindings) {
      const unchanged = earliest.get(name) === own.get(name);
      scope.set(name, unchanged ? binding : { ...binding, branch: IN_DOUBT });
    }
    const read = (shell: Frame): string => shell.maybe((inner) => readScript(action, inner));
    return frame.with({ scope }).follow('trap', 'script', (inner) => inSubshell(inner, read));
  };
  const first = invocations.length;
  const output = readWith(own);
  if (earliest !== own && invocations.slice(first).some(({ doubtful }) => doubtful)) readWith(earliest);
  return output;
}
