import { normalize } from 'node:path/posix';
import type { Disk } from '../../disk/disk.js';
import { MAX_PATH } from '../../disk/paths.js';
import { Repository } from '../../programs/git/repository.js';
import { Options } from '../../programs/options.js';
import type { CommandLine } from '../../programs/program.js';
import { rowOf } from '../../programs/table.js';
import type { Invocation } from '../invocation.js';
import { subcommandsOf } from './derived.js';
import { operandsOf, type Operand } from './operands.js';
import { usuallyTakesValue, usualName } from './vocabulary.js';

// A command's words in one spelling. The chat's denials and the person's rules are both made of these.

export interface PlainOperand {
  /** Without a leading `./` or a trailing slash. For a push, the branch that it goes to. */
  text: string;
  /** The word follows an option that no table knows, and may be its value. */
  mayBeValue: boolean;
  /** The word is a git remote, and so not a target. */
  isNoTarget?: boolean;
}

export interface PlainWords {
  program: string;
  subcommands: string[];
  /** Each as `--name` or `--name=value`, or as `-n` if it has no known long name. */
  options: string[];
  /** The operands that are not subcommands. */
  operands: PlainOperand[];
}

const VERSION = /(?<=[\w\]])(?:\[[\w,-]{1,80}\])?(?:[=<>~!]=?|[@:])[v^~]?(?:\d[\w.*+,<>=!-]{0,80}|latest|next)$/;
const SINGLE_DASH_NAME = /^-(?:[a-z]{1,30}-|[a-z]{5})/;
const NEEDLESS_FIRST_WORD = /^(?:npm run(?:-script)? |docker (?:image|container) (?:build|exec|pull|push|run|tag)$)/;
const HAS_REMOTE = ['push', 'pull', 'fetch'];

function plainText(word: string): string {
  return word.includes('/') && !word.includes('://') ? normalize(`${word}/.`) : word;
}

/** `rich` for `rich==13`, and `a.py` for `a.py::test_b`. */
export function withoutSuffix(text: string): string {
  return text.length > MAX_PATH ? text : text.replace(/::.*/s, '').replace(VERSION, '');
}

export function plainWordsOf(given: CommandLine, invocation: Invocation, disk: Disk): PlainWords {
  const program = usualName(given.program);
  const { options: { valued = '', bare = '' } = {}, synonyms = {} } = rowOf({ ...given, program });
  const usual = (word: string): string => (Object.hasOwn(synonyms, word) ? (synonyms[word] ?? word) : word);
  const [valuedNames, bareNames] = [valued.split(' '), bare.split(' ')];
  const takesValue = (option: string): boolean | undefined => {
    const last = option.startsWith('--') ? option : `-${option.slice(-1)}`;
    if (bareNames.includes(option) || bareNames.includes(last) || /^-[a-z]\d/i.test(option)) return false;
    return valuedNames.includes(last) || usuallyTakesValue(option);
  };
  const args = given.args.map((word) => (SINGLE_DASH_NAME.test(word) && !synonyms['-m'] ? `-${word}` : word));
  const all = operandsOf(args, takesValue);
  const words = NEEDLESS_FIRST_WORD.test([program, all[0]?.text, all[1]?.text].join(' ')) ? all.slice(1) : all;
  const verbAt = program === 'git' ? 1 : 0;
  const spelled = words.map((each, at) => (at === verbAt ? { ...each, text: usual(each.text) } : each));
  const subcommands = subcommandsOf({ program, args }, spelled);

  const left = [...subcommands];
  const operands = spelled.filter(({ text }) => text.toLowerCase() !== left[0] || !left.shift());
  const valuedHere = [...valuedNames, ...args.filter((word) => word.startsWith('--') && takesValue(word))]
    .join(' ')
    .trim();
  const parsed = new Options(args, {
    valued: valuedHere,
    bare: args.filter((word) => word.startsWith('--') && !takesValue(word)).join(' '),
  });
  const options = parsed.flags.map(({ name, value }) => usual(value === undefined ? name : `${usual(name)}=${value}`));
  if (invocation.skipsHooks && given.args[0] !== 'config') options.push('--no-verify');
  const plain = operands.map(({ text, mayBeValue }): PlainOperand => ({ text: plainText(text), mayBeValue }));
  const isGit = (names: string[]): boolean => program === 'git' && names.includes(subcommands[0] ?? '');
  if (isGit(HAS_REMOTE)) return { program, subcommands, options, operands: refsOf(operands, invocation, disk) };
  // `git stash` is short for `git stash push`.
  return {
    program,
    subcommands: isGit(['stash']) && subcommands[1] === 'push' ? ['stash'] : subcommands,
    options,
    operands: plain,
  };
}

/** A remote, then branches. */
function refsOf([remote, ...refs]: Operand[], invocation: Invocation, disk: Disk): PlainOperand[] {
  const implied = invocation.args.includes('--tags') ? [] : ['HEAD'];
  const names = (refs.length ? refs.map(({ text }) => text) : implied).map((ref) => branchOf(ref, invocation, disk));
  const branches = names.filter((name) => name !== undefined);
  return [
    { text: remote?.text ?? 'origin', mayBeValue: false, isNoTarget: true },
    ...branches.map((text) => ({ text, mayBeValue: !refs.length })),
  ];
}

/** The branch that a ref of a push ends at. Undefined for HEAD, if the disk does not say which that is. */
export function branchOf(ref: string, { cwd, remote, branch }: Invocation, disk: Disk): string | undefined {
  const name = ref
    .slice(ref.lastIndexOf(':') + 1)
    .replace(/^\+/, '')
    .replace(/^(?:refs\/)?heads\//, '');
  if (name !== 'HEAD' && name !== '@') return name;
  return branch ?? (remote ? undefined : Repository.around(cwd, disk)?.currentBranch);
}
