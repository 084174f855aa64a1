import type { Assignment, Command, CommandArgument, Redirection } from 'unbash';
import { UNKNOWN } from '../../common/unknown.js';
import { expandHereDoc, expandTargets, expandText, expandWord } from './expand.js';
import { isOwnInput, openPipe, textOf, write } from './files.js';
import type { Frame } from './frame.js';
import type { Input } from './reader.js';
import { CWD } from './scope.js';
import { resuming } from './working-folder.js';

/** The builtins whose arguments later commands use. */
const KEEPS_ITS_WORDS = ['declare', 'eval', 'local', 'readonly', 'set', 'typeset'];

/** A simple command: expands its words, then applies its assignments and redirects. */
export function runCommand({ name, args, prefix, redirects }: Command, frame: Frame): string {
  const assignments = prefix.filter((item) => item.type === 'Assignment');
  // A redirect does not share the doubt of the command's words.
  const start = frame.settled();
  const { hasSplitNames } = frame.reader;
  const isGlobbed = name?.value !== 'noglob';
  const words = (name ? [name, ...args] : []).flatMap((argument) => expandArgument(argument, frame, isGlobbed));
  const command = frame.settled();
  if (!words.length) {
    for (const assignment of assignments) assign(assignment, command.begin());
    // `$(<file)` prints the file.
    return withRedirects(redirects, start, (inner) => {
      if (inner.input === frame.input) return '';
      if (inner.deep && inner.input.file !== undefined) inner.record(['cat']);
      return inner.stdin;
    });
  }
  const shadowed = assignments.map(({ name }) => ({ name, binding: frame.scope.get(name) }));
  for (const assignment of assignments) assign(assignment, command.begin(), true);
  const output = withRedirects(redirects, start, ({ input }) => {
    // What a doubtful command prints is doubtful too.
    if (command.doubtful) command.doubt();
    const inner = input === command.input ? command : command.with({ input });
    return callFunction(words, inner) ?? inner.run(words);
  });
  for (const { name, binding } of shadowed)
    frame.scope.set(name, binding ?? { values: [UNKNOWN], branch: frame.branch });
  if (!KEEPS_ITS_WORDS.includes(words[0] ?? '')) frame.reader.hasSplitNames = hasSplitNames;
  return output;
}

/** `export a=$b` and its kin get their argument unsplit. */
function expandArgument(argument: CommandArgument, frame: Frame, isGlobbed: boolean): string[] {
  if (argument.type === 'Word') return expandWord(argument, frame, isGlobbed);
  if (argument.value.type === 'Word' && !argument.append && !argument.index) {
    return [`${argument.name}=${expandText(argument.value, frame)}`];
  }
  assign(argument, frame);
  return [argument.name];
}

function assign({ name, value, append, index }: Assignment, frame: Frame, exported?: boolean): void {
  const old = append || index ? frame.lookUp(name) : [];
  frame.reader.budget.spend(old?.length ?? 0);
  if (value.type === 'ArrayValue') {
    const elements = value.elements.flatMap((element) => expandWord(element, frame));
    // zsh's `list[2]=(a b)` puts any number of items in the place of one.
    if (index && frame.takesZshWay()) return frame.assignList(name, [UNKNOWN], exported);
    return frame.assignList(name, [...(old ?? []), ...elements], exported);
  }
  const isList = frame.scope.get(name)?.isList;
  let at = index ? Number(expandText(index, frame)) : 0;
  // zsh counts items from 1, and appends a new item where bash lengthens the first.
  if (index && at > 0 && frame.takesZshWay()) at--;
  else if (!index && append && isList && frame.takesZshWay()) at = old?.length ?? 0;
  const values = [...(old ?? [])];
  const { invocations } = frame.reader.reading;
  const before = invocations.length;
  const text = (append ? (values[at] ?? '') : '') + expandText(value, frame);
  const printer = invocations.slice(before).at(-1);
  if (printer) printer.isSilenced = true;
  // Appending to a variable that the text never set, such as PATH, gives only a possibility.
  if (!old) frame.doubt();
  if (Number.isInteger(at) && at >= 0 && at <= values.length) values[at] = text;
  else values.fill(UNKNOWN);
  if (index || (append && isList)) frame.assignList(name, values.length ? values : [UNKNOWN], exported);
  else frame.assign(name, values.length ? values : [UNKNOWN], exported);
}

/** A function's body is read where it is called. Undefined if a program of that name may run instead. */
function callFunction([name = '', ...args]: string[], frame: Frame): string | undefined {
  const step = `${name}()`;
  const binding = frame.scope.get(step);
  if (!binding?.definition) return undefined;
  const { body, source } = binding.definition;
  const calls = frame.trail.filter((each) => each.name === step).length;
  if (calls > 1) return UNKNOWN;
  const sure = frame.isSure(binding);
  if (!sure) frame.doubt();
  const outerArguments = frame.scope.get('@');
  // The body is read as a branch that may not run, since its `local` variables are not told from the caller's.
  const inside = frame.branched().with({ source, inDoubt: frame.doubtful || !sure });
  inside.assign('@', args);
  const output = inside.follow(step, 'call', (inner) => resuming(inner, () => inner.walk(body)));
  if (outerArguments) frame.scope.set('@', outerArguments);
  return sure ? output : undefined;
}

interface Output {
  path: string;
  append: boolean;
  stdout: boolean;
  /** The frame as it was when the file was opened, before the command could change the folder. */
  frame: Frame;
}

export function withRedirects(redirects: readonly Redirection[], outer: Frame, work: (frame: Frame) => string): string {
  const start = outer.settled();
  if (!redirects.length) return work(start);
  let input = start.input;
  const outputs: Output[] = [];
  let diverted = false;
  for (const redirect of redirects) {
    const { operator, descriptor } = redirect;
    const number = descriptor?.type === 'FileDescriptor' ? descriptor.value : undefined;
    const frame = start.begin();
    const targets = targetsOf(redirect, frame);
    const [target = ''] = targets;
    if (operator.includes('>')) {
      const stdout = operator !== '<>' && (number ?? 1) === 1;
      diverted ||= stdout && !['1', '/dev/stdout'].includes(target);
      const duplicates = operator === '>&' && /^(\d+-?|-)$/.test(target);
      for (const path of duplicates ? [] : targets)
        outputs.push({ path, append: operator.endsWith('>>'), stdout, frame: pinned(frame) });
      continue;
    }
    const path = operator === '<&' ? `/dev/fd/${target}` : target;
    const text = redirect.type === 'Redirect' ? textOf(path, frame) : target;
    if (number) openPipe(`/dev/fd/${number}`, { text, doubtful: frame.doubtful }, frame);
    else input = { text, doubtful: frame.doubtful, file: redirect.type === 'Redirect' ? path : undefined };
  }
  const { doubts } = start.reader;
  const { invocations } = start.reader.reading;
  const first = invocations.length;
  const since = input.since ?? first;
  const text = work(start.with({ input }));
  const own = invocations.length === first + 1 ? invocations[first] : undefined;
  if (own && diverted && outputs.every(({ path }) => path === '/dev/null')) own.isSilenced = true;
  const printed: Input = { text, doubtful: start.reader.doubts > doubts };
  for (const { path, append, stdout, frame } of outputs) {
    const written = stdout ? printed : { text: UNKNOWN };
    write(path, !append && isOwnInput(path, since, frame) ? { text: '' } : written, append, frame);
  }
  return diverted ? '' : text;
}

/** A frame that stays in the present folder. */
function pinned(frame: Frame): Frame {
  const still = frame.settled().child('subshell');
  const folder = frame.scope.get(CWD);
  if (folder) still.scope.set(CWD, folder);
  return still;
}

/** The file of a redirect, which in zsh may be several, or the text of a heredoc or here-string. */
function targetsOf(redirect: Redirection, frame: Frame): string[] {
  if (redirect.type === 'HereDoc') return [expandHereDoc(redirect, frame)];
  const { target } = redirect;
  if (redirect.type === 'HereString') return [`${target ? expandText(target, frame) : UNKNOWN}\n`];
  return target ? expandTargets(target, frame) : [UNKNOWN];
}
