import { UNKNOWN } from '../../../common/unknown.js';
import { splitWords, type Options } from '../../../programs/options.js';
import { CARRIERS, WRAPPERS, type Wrapper } from '../../../programs/wrappers.js';
import { textOf } from '../files.js';
import type { Frame } from '../frame.js';
import { Scope } from '../scope.js';
import { runInShell } from '../script.js';
import { enterFolder } from '../working-folder.js';
import { unknownOutput } from './printers.js';
import { eachReading } from './readings.js';
import { runStdin } from './shells.js';

interface Entry {
  wrapper: Wrapper;
  kind: 'wrapper' | 'carrier';
  subcommands: string[][];
}

const byProgram = new Map<string, Entry[]>();
for (const wrapper of [...WRAPPERS, ...CARRIERS]) {
  const [programs = [], ...subcommands] = wrapper.command.split(' ').map((names) => names.split('|'));
  const entry: Entry = { wrapper, subcommands, kind: WRAPPERS.includes(wrapper) ? 'wrapper' : 'carrier' };
  for (const program of programs) byProgram.set(program, [...(byProgram.get(program) ?? []), entry]);
}

export function isWrapper(program: string): boolean {
  return byProgram.get(program)?.some(({ kind }) => kind === 'wrapper') ?? false;
}

/** Reads the command behind a wrapper or carrier. Undefined if the tables do not know this use of the program. */
export function runWrapper(program: string, typed: string[], frame: Frame): string | undefined {
  const args = withoutLoneDash(program, typed);
  for (const entry of byProgram.get(program) ?? []) {
    const { wrapper, kind, subcommands } = entry;
    if (kind === 'carrier' && !frame.deep) continue;
    if (!subcommands.every((names) => args.some((word) => names.includes(word)))) continue;
    const keep = subcommands.length + (wrapper.skips ?? 0);
    const output = eachReading(args, wrapper, keep, frame, (options, inner) => unwrap(program, entry, options, inner));
    if (output !== undefined) return output;
  }
  return undefined;
}

/** To env a lone dash is an option, and to su it asks for a login, which starts in another folder. */
function withoutLoneDash(program: string, args: string[]): string[] {
  if (!['su', 'runuser', 'sg'].includes(program)) return args[0] === '-' ? args.slice(1) : args;
  const end = [...args, '--'].indexOf('--');
  return args.map((word, at) => (word === '-' && at < end ? '--login' : word));
}

function unwrap(
  program: string,
  { wrapper, kind, subcommands }: Entry,
  options: Options,
  frame: Frame,
): string | undefined {
  if (!subcommands.every((names, index) => names.includes(options.operands[index] ?? ''))) return undefined;
  if (wrapper.needs && !options.has(wrapper.needs)) return undefined;
  if (options.has(wrapper.inert)) return lookUpOutput(program, options, frame);
  const name = [program, ...options.operands.slice(0, subcommands.length)].join(' ');
  return frame.follow(name, kind, (inner) => runWrapped(name, wrapper, options, frameInside(wrapper, options, inner)));
}

/** `$(command -v rm)` names rm. */
function lookUpOutput(program: string, options: Options, frame: Frame): string {
  return program === 'command' && options.has('-v') ? `${options.rest.join('\n')}\n` : unknownOutput(frame);
}

function frameInside(wrapper: Wrapper, options: Options, outer: Frame): Frame {
  if (wrapper.builtin) return outer;
  const frame = isSet(wrapper.later, options) ? outer.later() : outer;
  const inside = wrapper.remote ? frame.with({ scope: new Scope(), remote: true }) : frame.child('process');
  if (isSet(wrapper.elsewhere, options)) enterFolder('.', inside.with({ inDoubt: true }));
  const folder = options.value(wrapper.chdir);
  if (folder !== undefined) enterFolder(folder, inside);
  return inside;
}

function isSet(trait: true | string | undefined, options: Options): boolean {
  return trait === true || options.has(trait);
}

function runWrapped(name: string, wrapper: Wrapper, options: Options, frame: Frame): string {
  const scripts = options.values(wrapper.script);
  if (scripts.length) return runInShell(scripts.join('\n'), frame);
  const words = commandOf(name, wrapper, options, frame);
  const assignments = wrapper.assigns ? words.findIndex((word) => !/^[^=/]+=/.test(word)) : 0;
  for (const word of words.splice(0, assignments < 0 ? words.length : assignments)) {
    const at = word.indexOf('=');
    frame.assign(word.slice(0, at), [word.slice(at + 1)], true);
  }
  if (words.length) return isSet(wrapper.joins, options) ? runInShell(words.join(' '), frame) : frame.run(words);
  if (!isSet(wrapper.shell, options)) return `${UNKNOWN}\n`;
  const file = options.value(wrapper.input);
  return runStdin('sh', [], file ? frame.with({ input: { text: textOf(file, frame) } }) : frame);
}

/** The command's words, with those that a few programs take from elsewhere. */
function commandOf(name: string, wrapper: Wrapper, options: Options, frame: Frame): string[] {
  const { rest } = options;
  if (name === 'env' && frame.deep && options.has('-S --split-string')) {
    return ['env', ...options.values('-S --split-string').flatMap(splitWords), ...rest];
  }
  if (name.startsWith('tmux send')) return rest.map((key) => (key === 'Enter' || key === 'C-m' ? '\n' : key));
  if (wrapper.afterDashes && options.dashesAt === undefined) return rest.slice(rest.indexOf('--') + 1);
  if (wrapper.named) return [options.operands.at(-1) ?? '', ...rest.slice(rest[0] === '--' ? 1 : 0)];
  if (name === 'uv run' && /^-$|\.py$/.test(rest[0] ?? '')) return ['python', ...rest];
  return [...options.values('--entrypoint').filter(Boolean), ...rest];
}
