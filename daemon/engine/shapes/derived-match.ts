import type { Derived } from '../../../proto/ledger.js';
import { RELEASE_CHANNELS, type CommandLine } from '../../programs/program.js';
import type { Invocation } from '../invocation.js';
import { commandLineOf, isGuessed, isHelpOrDryRun } from './command-line.js';
import { consoleVerbsOf, inputLinesOf } from './console-input.js';
import { operandsIn, optionsIn } from './derived.js';
import { findSubcommands, isOption, type Operand, type WordTest } from './operands.js';
import { ANY_NAME } from './match.js';
import { couldBeSubcommand, endsSubcommands, isDestroyingSubcommand, meaningOf, reads } from './vocabulary.js';

function testFor(subcommand: string): WordTest {
  if (subcommand === ANY_NAME) return (word) => !endsSubcommands(word);
  return (word) => meaningOf(word) === meaningOf(subcommand);
}

function isName(word: string): boolean {
  return !couldBeSubcommand(word) && !isDestroyingSubcommand(word);
}

function operandsPast(subcommands: string[], operands: Operand[]): string[] | undefined {
  const find = (wanted: string[]): Operand[] | undefined =>
    findSubcommands(operands, wanted.map(testFor), isName)?.filter((_, index) => wanted[index] !== ANY_NAME);
  const named = subcommands.filter((word) => word !== ANY_NAME);
  const found = find(named) ?? (named.length < subcommands.length ? find(subcommands) : undefined);
  if (!found) return undefined;
  const end = found.at(-1)?.at ?? -1;
  const others = operands.filter((each) => !found.includes(each) && (each.at > end || !each.mayBeValue));
  return others.map(({ text }) => text);
}

/** An invocation, read once for all the derived scars of its program. */
class Candidate {
  private readonly isIdle: boolean;
  private readonly operands: Operand[];
  private readonly inputLines: Operand[][];
  private readonly options: Set<string>;
  private readonly meanings: Set<string>;
  private statements?: string[];

  constructor(
    readonly invocation: Invocation,
    private readonly line: CommandLine,
  ) {
    const { program, args } = line;
    this.isIdle = isHelpOrDryRun(line);
    this.operands = operandsIn(line);
    this.inputLines = inputLinesOf(line, invocation.stdin).map((words) => operandsIn({ program, args: words }));
    this.meanings = new Set([this.operands, ...this.inputLines].flat().map(({ text }) => meaningOf(text)));
    this.options = new Set(optionsIn(line));
    // With a word after it, `-f` may name a file.
    if (args.some((word, at) => word === '-f' && isOption(args[at + 1] ?? '--'))) this.options.add('--force');
  }

  /** If the invocation has the scar's shape, its operands other than the subcommands. */
  operandsUnder({ subcommands: kept, option, statement }: Derived): string[] | undefined {
    // An older scar may have kept a release channel.
    const subcommands = kept.length > 1 && RELEASE_CHANNELS.includes(kept[0] ?? '') ? kept.slice(1) : kept;
    if (this.isIdle || (option && !this.options.has(option))) return undefined;
    if (statement) {
      this.statements ??= consoleVerbsOf(this.line, this.invocation.stdin);
      return this.statements.includes(statement) ? [] : undefined;
    }
    if (!subcommands.every((word) => word === ANY_NAME || this.meanings.has(meaningOf(word)))) return undefined;
    const operands = operandsPast(subcommands, this.operands);
    if (!operands) return this.inputLines.some((each) => operandsPast(subcommands, each)) ? [] : undefined;
    // A scar on a whole program still allows its subcommands that only read.
    return subcommands.length === 0 && reads(operands[0] ?? '') ? undefined : operands;
  }
}

/** The invocations of one call by program, each read when a scar first asks for that program. */
export class Candidates {
  private readonly lines = new Map<string, [Invocation, CommandLine][]>();
  private readonly read = new Map<string, Candidate[]>();

  constructor(invocations: Invocation[]) {
    for (const invocation of invocations.filter((each) => !isGuessed(each))) {
      const line = commandLineOf(invocation);
      if (!this.lines.has(line.program)) this.lines.set(line.program, []);
      this.lines.get(line.program)?.push([invocation, line]);
    }
  }

  of(program: string): Candidate[] {
    const lines = this.lines.get(program);
    if (!lines) return [];
    const candidates = this.read.get(program) ?? lines.map(([invocation, line]) => new Candidate(invocation, line));
    this.read.set(program, candidates);
    return candidates;
  }
}
