import type { Family, Rule } from '../../../proto/family.js';
import type { Settings } from '../../../proto/settings.js';
import { Recent } from '../../common/recent.js';
import { detached } from '../../common/text.js';
import type { Invocation } from '../invocation.js';
import { Options } from '../options.js';
import { UNKNOWN } from '../unknown.js';
import { FAMILIES, RM } from './families.js';
import { isBareRm, keyOf, type Pattern } from './pattern.js';
import { statements } from './sql.js';

/** What is dangerous about one invocation, without its paths. */
export interface Shape {
  /** Sorted, and always including the family's id. */
  tokens: string[];
  invocation: Invocation;
}

/** A call's invocations, with the shapes found in them. */
export interface Shaped {
  invocations: Invocation[];
  shapes: Shape[];
}

/** No file has a longer name. */
const MAX_NAME = 255;
const HELP = '/^--(?:help|version)$/';

type Test<T> = (subject: T) => boolean;

interface Line {
  options: Options;
  args: string[];
}

function wordTest(term: string): Test<string> {
  if (term.length > 2 && term.startsWith('/')) {
    const pattern = new RegExp(term.slice(1, -1));
    return (word) => pattern.test(word);
  }
  const names = term.split('|');
  return (word) => names.includes(word);
}

function termTest(term: string): Test<Line> {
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

function conditionTest(condition: string): Test<Line> {
  const tests = condition.split(' ').map(termTest);
  return (line) => tests.some((test) => test(line));
}

interface Matcher {
  id: string;
  isProgram: Test<string>;
  tokensOf(invocation: Invocation, deep: boolean): string[];
}

function compile(family: Family, rule: Rule): Matcher {
  const [isProgram = () => false, ...leading] = rule.command.split(' ').map(wordTest);
  const when = (rule.when ?? []).map(conditionTest);
  const unless = conditionTest([HELP, rule.unless ?? []].flat().join(' '));
  const further = Object.entries(family.tokens ?? {}).map(([token, condition]) => ({
    token,
    test: conditionTest(condition),
  }));
  const sql = rule.sql === undefined ? undefined : new RegExp(rule.sql);
  const tokensOf = ({ program, args, stdin }: Invocation, deep: boolean): string[] => {
    const options = new Options(args, { valued: rule.valued ?? family.valued });
    options.abbreviations = deep;
    const line = { options, args: options.dashesAt === undefined ? args : args.slice(0, args.indexOf('--')) };
    const leads = (words: string[]): boolean => leading.every((matches, index) => matches(words[index] ?? ''));
    // In `kubectl $OPTIONS delete` the unknown word is not the subcommand.
    if (!leads(options.operands) && !leads(options.operands.filter((word) => word !== UNKNOWN))) return [];
    if (!when.every((test) => test(line)) || unless(line)) return [];
    // After a subcommand, a final -h asks for help.
    if (leading.length && args.at(-1) === '-h' && family.id !== RM.id) return [];
    if (sql && !statements(stdin, program).some((statement) => sql.test(statement))) return [];
    return [family.id, ...(rule.tokens ?? []), ...further.filter(({ test }) => test(line)).map(({ token }) => token)];
  };
  return { id: family.id, isProgram, tokensOf };
}

/** The families in force under some settings. */
export class Shaper {
  readonly families: Family[];
  private readonly matchers: Matcher[];
  private readonly byProgram = new Recent<string, Matcher[]>(200);
  private readonly deep: boolean;

  constructor({ reach, families, families_off }: Pick<Settings, 'reach' | 'families' | 'families_off'>) {
    this.deep = reach === 'deep';
    this.families = (this.deep ? [...FAMILIES, ...families] : [RM]).filter(({ id }) => !families_off.includes(id));
    this.matchers = this.families.flatMap((family) => family.rules.map((rule) => compile(family, rule)));
  }

  shapesIn(invocations: Invocation[]): Shape[] {
    return invocations.flatMap((invocation) => this.shapesOf(invocation));
  }

  /** The shapes of a call that a scar covers. */
  coveredBy({ danger_tokens }: Pattern, { shapes }: Shaped): Shape[] {
    return shapes.filter(({ tokens }) => danger_tokens.every((token) => tokens.includes(token)));
  }

  /** What denying a call keeps. A bare rm stops every rm, so it counts only when it stands alone. */
  lessonsIn({ shapes }: Shaped): Pattern[] {
    const patterns = shapes.map(({ tokens }) => ({ danger_tokens: tokens }));
    const distinct = [...new Map(patterns.map((pattern) => [keyOf(pattern), pattern])).values()];
    return distinct.length > 1 ? distinct.filter((pattern) => !isBareRm(pattern)) : distinct;
  }

  shapesOf(invocation: Invocation): Shape[] {
    const matchers = this.matchersFor(invocation.program);
    if (!matchers.length) return [];
    const found = new Map<string, string[]>();
    for (const { id, tokensOf } of matchers) {
      if (id !== RM.id && invocation.trail.some(({ kind }) => kind === 'guess')) continue;
      const tokens = tokensOf(invocation, this.deep);
      if (tokens.length) found.set(id, [...(found.get(id) ?? []), ...tokens]);
    }
    return [...found.values()].map((tokens) => ({ tokens: [...new Set(tokens)].sort(), invocation }));
  }

  private matchersFor(program: string): Matcher[] {
    if (program.length > MAX_NAME) return [];
    const known = this.byProgram.get(program);
    return (
      known ??
      this.byProgram.set(
        detached(program),
        this.matchers.filter(({ isProgram }) => isProgram(program)),
      )
    );
  }
}
