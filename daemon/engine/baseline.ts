// What a file of the project ran before the agent changed it, kept as digests, since scripts hold secrets.
import { basename } from 'node:path/posix';
import { digestOf } from '../common/digest.js';
import { showUnknown, UNKNOWN } from '../common/unknown.js';
import type { Language } from './code/effect.js';
import type { Baseline, Invocation, Recipe } from './invocation.js';
import { Budget, isTooLong, PastLimit } from './limits.js';
import { read, type Start } from './shell/read.js';
import { Makefile } from './shell/readers/makefile.js';
import { scriptsIn } from './shell/readers/package-json.js';

type Kind = Language | 'shell' | 'package' | 'make' | 'lines' | 'data';

const MAX_DIGESTS = 4000;
const DIGEST_LENGTH = 8;

const BY_NAME: [RegExp, Kind][] = [
  [/^package\.json$/, 'package'],
  [/^(GNU)?makefile|\.(mk|make)$/i, 'make'],
  [/\.pyw?$/, 'python'],
  [/\.[cm]?[jt]s$/, 'javascript'],
  [/\.pl$/, 'perl'],
  [/\.rb$/, 'ruby'],
  [/\.(sql|awk|cron|txt)$/, 'lines'],
  [/^\.?[^.]+$|\.((ba|z|k|da)?sh|command|env)$/, 'shell'],
];

const BY_FIRST_LINE: [RegExp, Kind][] = [
  [/python|\buv\b/, 'python'],
  [/node|bun|tsx/, 'javascript'],
  [/perl/, 'perl'],
  [/ruby/, 'ruby'],
  [/sh\b/, 'shell'],
];

function kindOf(path: string, text: string): Kind {
  const interpreter = /^#!.{1,255}/.exec(text)?.[0] ?? '';
  const name = basename(path);
  const row = BY_FIRST_LINE.find(([test]) => test.test(interpreter)) ?? BY_NAME.find(([test]) => test.test(name));
  return row?.[1] ?? 'data';
}

const isProgram = (kind: Kind): kind is Language | 'shell' => !['package', 'make', 'lines', 'data'].includes(kind);

/** Most large source files only compute, and are not worth a parse. Unparsed, all that they run counts as new. */
const SMALL_PROGRAM = 2000;
const MAY_DESTROY =
  /subprocess|child_process|shutil|FileUtils|rm(tree|dir|Sync|_r)|\brm\(|unlink|\b(system|popen|kill)\b|\bos\.(re[mnp]|exec|spawn)|DELETE|(requests|httpx|axios)\.delete/;

/** Two texts are compared as if run from the same unknown folder, with the same unknown arguments. */
const ANYWHERE: Start = {
  reach: 'deep',
  cwd: UNKNOWN,
  variables: { HOME: `${UNKNOWN}home` },
  args: [1, 2, 3].map((position) => `${UNKNOWN}${position}`),
};

const digest = (...parts: string[]): string => digestOf(showUnknown(parts.join('\0')), DIGEST_LENGTH);
const wordsOf = ({ program, args }: Invocation): string => [program, ...args].join('\0');
const ofInvocation = (invocation: Invocation): string => digest('runs', invocation.cwd, wordsOf(invocation));
const ofRecipe = ({ name, text }: Recipe): string => digest('recipe', name, text);
const ofStep = ({ name }: Recipe, invocation: Invocation): string => digest('step', name, wordsOf(invocation));

export const digestOfLine = (line: string): string => digest(line.trimEnd());

/** Whether it is worth telling this file's lines apart by who wrote them. */
export function isRunByLine(path: string, text: string): boolean {
  const kind = kindOf(path, text);
  return kind === 'shell' || kind === 'lines' || (isProgram(kind) && isWorthParsing(text));
}

function isWorthParsing(text: string): boolean {
  return text.length <= SMALL_PROGRAM || MAY_DESTROY.test(text);
}

export function digestsOf(path: string, text: string): string[] {
  if (!text || isTooLong(text)) return [];
  try {
    return allDigestsOf(kindOf(path, text), text).slice(0, MAX_DIGESTS);
  } catch (error) {
    if (error instanceof PastLimit) return [];
    throw error;
  }
}

function allDigestsOf(kind: Kind, text: string): string[] {
  const lines = (): string[] => [...new Set(text.split('\n'))].slice(0, MAX_DIGESTS).map(digestOfLine);
  if (kind === 'data') return [];
  if (kind === 'lines') return lines();
  if (kind === 'package') return digestsOfRecipes([...scriptsIn(text).values()]);
  if (kind === 'make') return digestsOfRecipes(new Makefile(text, new Budget()).allRecipes());
  if (kind !== 'shell' && !isWorthParsing(text)) return [];
  const runs = read(text, kind, ANYWHERE).invocations.slice(0, MAX_DIGESTS).map(ofInvocation);
  return kind === 'shell' ? [...runs, ...lines()] : runs;
}

function digestsOfRecipes(all: Recipe[]): string[] {
  const recipes = all.slice(0, MAX_DIGESTS);
  const start = { ...ANYWHERE, budget: new Budget() };
  const steps = (recipe: Recipe): string[] =>
    read(recipe.text, 'shell', start).invocations.map((invocation) => ofStep(recipe, invocation));
  return [...recipes.map(ofRecipe), ...recipes.flatMap(steps)];
}

/**
 * Returns a test of whether a digest is an earlier one. Each earlier digest answers yes only once, so a repeat counts
 * as new.
 */
function countingDown(earlier: readonly string[]): (digest: string) => boolean {
  const left = new Map<string, number>();
  for (const each of earlier) left.set(each, (left.get(each) ?? 0) + 1);
  return (each) => {
    const count = left.get(each) ?? 0;
    left.set(each, count - 1);
    return count > 0;
  };
}

export class FileBaseline implements Baseline {
  private readonly had: Set<string>;

  constructor(
    private readonly path: string,
    private readonly earlier: readonly string[],
    /** Lines that somebody else has added since. */
    private readonly foreign: ReadonlySet<string>,
  ) {
    this.had = new Set(earlier);
  }

  isNewLine(line: string): boolean {
    return !this.foreign.has(line) && !this.had.has(digestOfLine(line));
  }

  /** The lines at which a script runs something that its earlier text did not. */
  newInScript(text: string, invocations: Invocation[], budget: Budget): Invocation[] {
    const lines = text.split('\n');
    const agents = invocations.filter(({ line }) => !this.foreign.has(lines[line - 1] ?? ''));
    const kind = kindOf(this.path, text);
    if (!isProgram(kind)) return agents.filter(({ line }) => this.isNewLine(lines[line - 1] ?? ''));
    if (!agents.length || !this.earlier.length) return agents;

    budget.spend(this.earlier.length);
    const isOld = countingDown(this.earlier);
    const [old, fresh] = [new Set<number | string>(), new Set<number | string>()];
    const placed = (invocation: Invocation): string => `${invocation.line}\0${wordsOf(invocation)}`;
    const reading = read(text, kind, { ...ANYWHERE, budget });
    if (reading.limit) return agents;
    for (const invocation of reading.invocations) {
      (isOld(ofInvocation(invocation)) ? old : fresh).add(invocation.line).add(placed(invocation));
    }
    const isOnlyOld = (key: number | string): boolean => old.has(key) && !fresh.has(key);
    return agents.filter((invocation) => !isOnlyOld(invocation.line) && !isOnlyOld(placed(invocation)));
  }

  newInRecipe(recipe: Recipe, invocations: Invocation[], budget: Budget): Invocation[] {
    if (this.had.has(ofRecipe(recipe))) return [];
    budget.spend(this.earlier.length);
    const isOld = countingDown(this.earlier);
    return invocations.filter((invocation) => !isOld(ofStep(recipe, invocation)));
  }
}
