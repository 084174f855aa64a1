import type { Derived } from '../../../proto/ledger.js';
import { redact } from '../../common/redact.js';
import type { Disk } from '../../disk/disk.js';
import { isMcpName } from '../../programs/mcp.js';
import type { CommandLine } from '../../programs/program.js';
import { hasNoSubcommands } from '../../programs/table.js';
import type { Invocation } from '../invocation.js';
import { hasNoWordsOfItsOwn, isHelpOrDryRun, removesPackage } from './command-line.js';
import { consoleVerbsOf, givesCommand, inputLinesOf } from './console-input.js';
import { isOption, operandsOf, type Operand } from './operands.js';
import { ANY_NAME } from './match.js';
import * as words from './vocabulary.js';

// A shape for a program that no family knows, made from the command's own words.

const MAX_SUBCOMMANDS = 6;
const MAX_NAMES = 2;

/** These programs' first word is a service, whatever else it could mean: `aws logs delete-log-group`. */
const SERVICE_FIRST = ['aws', 'az', 'gcloud'];
/** Any other subcommand of git is followed by refs and paths. */
const GIT_GROUPS = ['lfs', 'notes', 'reflog', 'remote', 'sparse-checkout', 'stash', 'submodule', 'worktree'];
/** After `run` and `exec` these take an image or a container, and then its own command. */
const RUNS_TARGET = ['docker', 'kubectl', 'nerdctl', 'oc', 'podman'];
const NAMES_SECRET = ['pass', 'passphrase', 'passwd', 'password', 'secret', 'token'];
/** These programs run a script without `run` too, so `npm run db:reset` counts as `npm db:reset`. */
const RUNS_SCRIPTS = ['bun', 'composer', 'npm', 'pnpm', 'yarn'];

/** A letter does not say what it does, so the few old programs that destroy by one are listed. */
const SHORT_OPTIONS = new Map<string, Record<string, string>>([
  ['crontab', { '-r': '-r' }],
  ['git tag', { '-d': '--delete', '-f': '--force' }],
  ['hadoop fs', { '-rm': '--remove', '-rmr': '--remove' }],
  ['hdfs dfs', { '-rm': '--remove', '-rmr': '--remove' }],
  ['ip6tables', { '-F': '--flush', '-D': '--delete', '-X': '--delete-chain' }],
  ['iptables', { '-F': '--flush', '-D': '--delete', '-X': '--delete-chain' }],
  ['mdadm', { '-S': '--stop', '-r': '--remove' }],
  ['pg_restore', { '-c': '--clean' }],
  ['ssh-add', { '-D': '-D', '-d': '-d' }],
  ['ssh-keygen', { '-R': '-R' }],
  ['umount', { '-f': '--force' }],
]);

/** Subcommands that destroy, though no part of their name says so. */
const DESTROYING_SUBCOMMANDS = new Map([
  [
    'diskutil',
    ['mergepartitions', 'partitiondisk', 'randomdisk', 'reformat', 'secureerase', 'splitpartition', 'zerodisk'],
  ],
]);

export function operandsIn({ program, args }: CommandLine): Operand[] {
  const operands = operandsOf(args, words.usuallyTakesValue);
  const runsScript = RUNS_SCRIPTS.includes(program) && /^run(?:-script)?$/.test(operands[0]?.text ?? '');
  return runsScript ? operands.slice(1) : operands;
}

/** The options that are given, each as `--name`, with the listed letters spelled out. */
export function optionsIn({ program, args }: CommandLine): string[] {
  const letters = SHORT_OPTIONS.get(program) ?? SHORT_OPTIONS.get(`${program} ${args[0]}`);
  return args.flatMap((word, at) => {
    if (!isOption(word) || words.usuallyTakesValue(args[at - 1] ?? '')) return [];
    const [name = '', value] = word.split('=', 2);
    if (value === 'false') return [];
    return letters?.[name] ?? (name.length > 3 ? name.toLowerCase().replace(/^--?/, '--') : []);
  });
}

function destroyingOption(line: CommandLine): string | undefined {
  const found = optionsIn(line).filter((name) => name.length === 2 || words.isDestroyingOption(name.slice(2)));
  return found.find((name) => name !== '--force') ?? found[0];
}

/** `make clean` and `mvn clean deploy` clear a build's own output; `splunk clean eventdata` names what it clears. */
function isBuildStep(verb: string, before: string[], next: string | undefined): boolean {
  return verb === 'clean' && before.length === 0 && (next === undefined || words.isOrdinaryVerb(next));
}

function endsSubcommands(program: string, word: string, before: string[], next: string | undefined): boolean {
  if (before.length === 0 && SERVICE_FIRST.includes(program)) return false;
  if (before.length === 0 && program === 'git') return !GIT_GROUPS.includes(word) && word !== 'prune';
  return words.endsSubcommands(word, next) || runsTarget(program, word);
}

function runsTarget(program: string, word: string): boolean {
  return RUNS_TARGET.includes(program) && (word === 'run' || word === 'exec');
}

interface Leading {
  /** In lower case, with ANY_NAME for each word that is no subcommand. */
  found: string[];
  destroys: boolean;
}

/** The words up to a destroying verb, or to another verb that ends the subcommands. */
function leadingWords({ program, args }: CommandLine, operands: Operand[]): Leading {
  const found: string[] = [];
  for (const [index, { text, at, mayBeValue }] of operands.entries()) {
    const next = operands[index + 1]?.text;
    const isListed = DESTROYING_SUBCOMMANDS.get(program)?.includes(text.toLowerCase()) ?? false;
    const isVerb = isListed || (words.isDestroyingSubcommand(text) && !isBuildStep(text, found, next));
    const followsLongOption = args[at - 1]?.startsWith('--') === true;
    const before = found.filter((word) => word !== ANY_NAME);
    if (mayBeValue && !isVerb && (before.length > 0 || !words.isNoValue(text))) {
      // In `tool --strict orders purge` nobody can tell whether `orders` is a subcommand, or a secret.
      if (followsLongOption && words.couldBeSubcommand(text) && !found.includes(ANY_NAME)) found.push(ANY_NAME);
      continue;
    }
    // `tool --strict purge orders` would have no subcommand otherwise, but `tool -k purge` may well have none.
    const hasTarget = next !== undefined && !words.isOrdinaryVerb(next) && !words.isDestroyingSubcommand(next);
    const isCommand = (followsLongOption && hasTarget) || givesCommand(program, args[at - 1] ?? '');
    if (mayBeValue && isVerb && !isCommand) continue;
    if (endsSubcommands(program, text, before, next)) {
      return { found: [...found, subcommandOrName(text)], destroys: false };
    }
    if (isVerb) return { found: [...found, text.toLowerCase()], destroys: true };
    found.push(NAMES_SECRET.includes(found.at(-1) ?? '') ? ANY_NAME : subcommandOrName(text));
    if (found.length === MAX_SUBCOMMANDS || found.filter((word) => word === ANY_NAME).length > MAX_NAMES) break;
  }
  return { found, destroys: false };
}

function subcommandOrName(word: string): string {
  return words.couldBeSubcommand(word) ? word.toLowerCase() : ANY_NAME;
}

/** With no destroying verb to end them, subcommands end at an ordinary one. Undefined if there is none. */
function throughVerb(found: string[]): string[] | undefined {
  const at = found.findLastIndex(words.isOrdinaryVerb);
  return at < 0 ? undefined : found.slice(0, at + 1);
}

/** Before an option, only a first word that is no file is taken for a subcommand: `restic cache --cleanup`. */
function firstWord(found: string[], { args }: CommandLine, { cwd }: Invocation, disk: Disk): string[] {
  const [first] = found;
  return first !== undefined &&
    first !== ANY_NAME &&
    first === args[0]?.toLowerCase() &&
    !disk.exists(`${cwd}/${first}`)
    ? [first]
    : [];
}

/** A shape as a scar stores it. Undefined if it needs a word that is unknown, or looks like a secret. */
export function asKept<Words extends Derived>(shape: Words): Words | undefined {
  const { program, subcommands, option = '' } = shape;
  const isSecret = (word: string): boolean => redact(word) !== word;
  const needed = [program, option, subcommands.at(-1) ?? ''];
  if (!/^[\w.+@-]{1,80}$/.test(program) || needed.some(isSecret)) return undefined;
  return { ...shape, subcommands: subcommands.map((word) => (isSecret(word) ? ANY_NAME : word)) };
}

/** The program, and its words up to the one that destroys. Undefined if none does. */
export function derive(line: CommandLine, invocation: Invocation, disk: Disk): Derived | undefined {
  const { program } = line;
  if (invocation.toolWords)
    return words.isDestroyingTool(invocation.toolWords) && !isHelpOrDryRun(line)
      ? { program, subcommands: [] }
      : undefined;
  if (isMcpName(program) || hasNoSubcommands(program) || hasNoWordsOfItsOwn(program)) return undefined;
  const operands = operandsIn(line);
  const shape = shapeOf(line, operands, invocation, disk);
  if (!shape || isHelpOrDryRun(line)) return undefined;
  const certain = operands.filter(({ text, mayBeValue }) => !mayBeValue || words.isDestroyingSubcommand(text));
  const verbs = certain.map(({ text }) => text);
  return removesPackage(line, verbs) ? undefined : shape;
}

function shapeOf(line: CommandLine, operands: Operand[], invocation: Invocation, disk: Disk): Derived | undefined {
  const { program } = line;
  const { found, destroys } = leadingWords(line, operands);
  const last = found.at(-1) ?? '';
  const onlyReads = words.reads(last) && last !== 'query';
  if (words.isDestroyingProgram(program)) return words.reads(found[0] ?? '') ? undefined : { program, subcommands: [] };
  if (destroys) return { program, subcommands: found };
  if (onlyReads || runsTarget(program, last)) return undefined;
  const [statement] = consoleVerbsOf(line, invocation.stdin);
  if (statement) return { program, subcommands: [], statement };
  const option = destroyingOption(line);
  if (option) return { program, subcommands: throughVerb(found) ?? firstWord(found, line, invocation, disk), option };
  for (const args of inputLinesOf(line, invocation.stdin)) {
    const typed = leadingWords({ program, args }, operandsIn({ program, args }));
    if (typed.destroys) return { program, subcommands: typed.found };
  }
  return undefined;
}

/** The words that say what a command does, whether or not they destroy. What follows them is a target. */
export function subcommandsOf(line: CommandLine, operands: Operand[]): string[] {
  const { found } = hasNoSubcommands(line.program) ? { found: [] } : leadingWords(line, operands);
  const named = found.slice(found.findIndex((word) => word !== ANY_NAME));
  const isAfterName = found[0] === ANY_NAME && operands[0]?.mayBeValue === false;
  const leading = isAfterName ? [] : named.slice(0, [...named, ANY_NAME].indexOf(ANY_NAME));
  return leading.slice(0, leading.findIndex(words.isOrdinaryVerb) + 1 || undefined);
}
