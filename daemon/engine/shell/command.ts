import type { Assignment, Command, CommandArgument, Redirection } from 'unbash';
import { expandHereDoc, expandText, expandWord } from './expand.js';
import type { Frame } from './frame.js';
import { run } from './run.js';
import { UNKNOWN } from '../unknown.js';
import { walk } from './walk.js';

/** A simple command: expands its words, then applies its assignments and redirects. */
export function runCommand({ name, args, prefix, redirects }: Command, outer: Frame): string {
  const words = (name ? [name, ...args] : []).flatMap((argument) => expandArgument(argument, outer));
  const frame = outer.reader.doubt ? outer.with({ doubtful: true }) : outer;
  const assignments = prefix.filter((item) => item.type === 'Assignment');
  if (!words.length) {
    for (const assignment of assignments) assign(assignment, frame);
    // `$(<file)` prints the file.
    return withRedirects(redirects, frame, (inner) => (inner.stdin === frame.stdin ? '' : inner.stdin));
  }
  const shadowed = assignments.map(({ name }) => ({ name, binding: frame.scope.get(name) }));
  for (const assignment of assignments) assign(assignment, frame, true);
  const output = withRedirects(redirects, frame, (inner) => callFunction(words, inner) ?? run(words, inner));
  for (const { name, binding } of shadowed) {
    frame.scope.set(name, binding ?? { values: [UNKNOWN], branch: frame.reader.branch });
  }
  return output;
}

/** `export a=$b` and its kin get their argument unsplit. */
function expandArgument(argument: CommandArgument, frame: Frame): string[] {
  if (argument.type === 'Word') return expandWord(argument, frame);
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
    return frame.assign(name, [...(old ?? []), ...elements], exported);
  }
  const at = index ? Number(expandText(index, frame)) : 0;
  const values = [...(old ?? [])];
  const text = (append ? (values[at] ?? '') : '') + expandText(value, frame);
  // Appending to a variable that the text never set, such as PATH, gives only a possibility.
  if (!old) frame.reader.doubt = true;
  if (Number.isInteger(at) && at >= 0 && at <= values.length) values[at] = text;
  else values.fill(UNKNOWN);
  frame.assign(name, values.length ? values : [UNKNOWN], exported);
}

/** A function's body is read where it is called. Undefined if a program of that name may run instead. */
function callFunction([name = '', ...args]: string[], frame: Frame): string | undefined {
  const step = `${name}()`;
  const { body, branch } = frame.scope.get(step) ?? {};
  if (!body) return undefined;
  const calls = frame.trail.filter((each) => each.name === step).length;
  if (calls > 1) return UNKNOWN;
  const outerArguments = frame.scope.get('@');
  // As a branch, since its `local` variables are not told from the caller's.
  const output = frame.maybe(() => {
    frame.assign('@', args);
    return frame.follow(step, 'call', (inner) => walk(body, inner));
  });
  if (outerArguments) frame.scope.set('@', outerArguments);
  return branch?.open ? output : undefined;
}

export function withRedirects(redirects: readonly Redirection[], frame: Frame, work: (frame: Frame) => string): string {
  if (!redirects.length) return work(frame);
  let stdin = frame.stdin;
  const outputs: { path: string; append: boolean; stdout: boolean }[] = [];
  let diverted = false;
  for (const redirect of redirects) {
    const { operator, descriptor } = redirect;
    const number = descriptor?.type === 'FileDescriptor' ? descriptor.value : undefined;
    const target = targetOf(redirect, frame);
    if (operator.includes('>')) {
      const stdout = operator !== '<>' && (number ?? 1) === 1;
      diverted ||= stdout && !['1', '/dev/stdout'].includes(target);
      const duplicates = operator === '>&' && /^(\d+-?|-)$/.test(target);
      if (!duplicates) outputs.push({ path: target, append: operator.endsWith('>>'), stdout });
      continue;
    }
    const path = operator === '<&' ? `/dev/fd/${target}` : target;
    const text = redirect.type === 'Redirect' ? frame.textOf(path) : target;
    if (number) frame.reader.files.set(`/dev/fd/${number}`, { text, before: '' });
    else stdin = text;
  }
  // The files are opened before the command can change the folder.
  const writer = frame.child('subshell');
  if (outputs.length) writer.changeFolder(frame.cwd);
  const output = work(frame.with({ stdin }));
  for (const { path, append, stdout } of outputs) writer.write(path, stdout ? output : UNKNOWN, append);
  return diverted ? '' : output;
}

/** The file of a redirect, or the text of a heredoc or here-string. */
function targetOf(redirect: Redirection, frame: Frame): string {
  if (redirect.type === 'HereDoc') return expandHereDoc(redirect, frame);
  const text = redirect.target ? expandText(redirect.target, frame) : UNKNOWN;
  return redirect.type === 'HereString' ? `${text}\n` : text;
}
