import type { Family, Rule } from '../../../proto/family.js';
import { Options } from '../../programs/options.js';
import type { CommandLine } from '../../programs/program.js';
import { findSubcommands, isOption, operandsOf, type Operand, type TakesValue, type WordTest } from './operands.js';
import { usuallyTakesValue } from './vocabulary.js';

/** A command line as one rule of a family reads it. */
interface Line {
  options: Options;
  /** The words before `--`. */
  args: string[];
  /** The operands that are no subcommand. */
  operands: string[];
}

type LineTest = (line: Line) => boolean;

/** On a Mac these programs take options only before their operands, so `rm -rf a --help` deletes `a`. */
const OPTIONS_COME_FIRST = ['rm', 'chmod', 'chown'];

export function isPattern(term: string): boolean {
  return term.length > 2 && term.startsWith('/');
}

function wordTest(term: string): WordTest {
  if (isPattern(term)) {
    const pattern = new RegExp(term.slice(1, -1));
    return (word) => pattern.test(word);
  }
  const names = term.split('|');
  return (word) => names.includes(word);
}

function termTest(term: string): LineTest {
  if (term === '--') return ({ options }) => (options.dashesAt ?? Infinity) < options.operands.length;
  if (!term.startsWith('-')) {
    const matches = wordTest(term);
    // A pattern that starts with a dash is for options that getopt cannot read, such as `-KILL` and `-destroy`.
    return term.startsWith('/^-') ? ({ args }) => args.some(matches) : ({ options }) => options.operands.some(matches);
  }
  const [name = '', values] = term.split('=');
  if (values === undefined) return ({ options }) => options.has(name);
  const matches = wordTest(values.toLowerCase());
  return ({ options }) => options.values(name).some((value) => matches(value.toLowerCase()));
}

function conditionTest(condition: string): LineTest {
  const tests = condition.split(' ').map(termTest);
  return (line) => tests.some((test) => test(line));
}

/** One rule of a family, ready to run. */
export class Matcher {
  readonly isProgram: WordTest;
  private readonly terms: string[];
  private readonly leading: WordTest[];
  private readonly valued: string[];
  private readonly when: LineTest[];
  private readonly unless?: LineTest;
  private readonly further: [string, LineTest][];
  private readonly sql?: RegExp;

  constructor(
    readonly family: Family,
    readonly rule: Rule,
    private readonly deep: boolean,
  ) {
    const [program = '', ...terms] = rule.command.split(' ');
    this.isProgram = wordTest(program);
    this.terms = terms;
    this.leading = terms.map(wordTest);
    this.valued = (rule.valued ?? family.valued)?.split(' ') ?? [];
    this.when = (rule.when ?? []).map(conditionTest);
    this.unless = rule.unless === undefined ? undefined : conditionTest(rule.unless);
    this.further = Object.entries(family.tokens ?? {}).map(([token, condition]) => [token, conditionTest(condition)]);
    this.sql = rule.sql === undefined ? undefined : new RegExp(rule.sql);
  }

  /** Undefined unless the arguments start with the rule's subcommands. */
  read(args: string[]): Line | undefined {
    if (!this.leading.every((matches) => args.some(matches))) return undefined;
    const operands = operandsOf(args, this.takesValue);
    const found = findSubcommands(operands, this.leading);
    if (!found) return undefined;
    const end = found.at(-1)?.at ?? 0;
    const values = new Set(operands.filter((operand) => operand.at < end && !found.includes(operand)));
    const options = new Options(this.settled(args, end, values), { valued: this.valued.join(' ') });
    options.abbreviations = this.deep;
    const subcommands = found.filter((_, index) => !isPattern(this.terms[index] ?? ''));
    return {
      options,
      args: options.dashesAt === undefined ? args : args.slice(0, args.indexOf('--')),
      operands: operands.filter((each) => !values.has(each) && !subcommands.includes(each)).map(({ text }) => text),
    };
  }

  /** The tokens of a line that `read` gave. None for a mild form, a dry run or help. */
  tokensOf({ program }: CommandLine, line: Line, statements: () => string[]): string[] {
    const { sql, family, rule } = this;
    if (!this.when.every((test) => test(line)) || this.unless?.(line) || this.asksForHelp(program, line)) return [];
    if (sql && !statements().some((statement) => sql.test(statement))) return [];
    const further = this.further.filter(([, test]) => test(line)).map(([token]) => token);
    return [family.id, ...(rule.tokens ?? []), ...further];
  }

  private readonly takesValue: TakesValue = (option) => {
    if (this.valued.includes(option)) return true;
    const letters = option.startsWith('--') ? [] : [...option.slice(1)];
    const valuedAt = letters.findIndex((letter) => this.valued.includes(`-${letter}`));
    if (valuedAt >= 0) return valuedAt === letters.length - 1;
    // Only a subcommand can be told from a value by its name.
    if (!this.deep || this.terms.every(isPattern)) return false;
    const isSwitch = usuallyTakesValue(option) === false || this.family.switches?.split(' ').includes(option);
    return isSwitch ? false : undefined;
  };

  /** The arguments without the unknown options' values, and so that `--tls` is not read as short for `--tlscert`. */
  private settled(args: string[], end: number, values: Set<Operand>): string[] {
    const dropped = new Set([...values].map(({ at }) => at));
    const isUnknown = (word: string): boolean => /^--[^=]+$/.test(word) && !this.valued.includes(word);
    return args.flatMap((word, at) => {
      if (dropped.has(at)) return [];
      return at < end && isUnknown(word) ? `${word}=` : word;
    });
  }

  private asksForHelp(program: string, { args }: Line): boolean {
    // After a subcommand, a final -h asks for help.
    if (this.leading.length && args.at(-1) === '-h' && this.family.id !== 'rm') return true;
    const helpAt = args.findIndex((word) => word === '--help' || word === '--version');
    if (helpAt < 0) return false;
    return !this.deep || !OPTIONS_COME_FIRST.includes(program) || args.slice(0, helpAt).every(isOption);
  }
}
