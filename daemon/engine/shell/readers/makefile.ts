// The rules and variables of a Makefile. Both sides of a conditional count.
import { UNKNOWN } from '../../../common/unknown.js';
import type { Recipe } from '../../invocation.js';
import { PastLimit, type Budget } from '../../limits.js';

interface Line {
  text: string;
  line: number;
}

interface Rule {
  prerequisites: string[];
  lines: Line[];
  /** What the `%` of a pattern rule stands for. */
  stem?: string;
}

const ASSIGNMENT = /^(?:(?:export|override) +)?([\w.-]+)[ \t]*([:?+!]{0,3})=[ \t]*/;
const CONDITIONAL = /^(?:ifn?eq|ifn?def|else|endif|-?include)\b/;
const MAX_DEPTH = 32;
const REFERENCE_COST = 16;
const CLOSING: Partial<Record<string, string>> = { '(': ')', '{': '}' };

/** What make sets itself. The shell fills in the others, as it does the environment's. */
const BUILT_IN: [string, string][] = [
  ['RM', 'rm -f'],
  ['MAKE', 'make'],
  ['CURDIR', '$${PWD}'],
];

/** The name under which the commands go that make runs as it reads the file. */
export const ON_READING = '';

const wordsOf = (text: string): string[] => text.match(/\S+/g) ?? [];

export class Makefile {
  /** A variable's value depends on a condition, the environment or another file. */
  hasChoices = false;
  private firstTarget?: string;
  private readonly variables = new Map(BUILT_IN);
  private readonly rules = new Map<string, Rule>();
  private readonly patterns: string[] = [];

  constructor(
    text: string,
    private readonly budget: Budget,
    /** Variables given on the command line. */
    private readonly overrides = new Map<string, string>(),
  ) {
    budget.spend(text.length);
    let current: Rule[] = [];
    let defining: string | undefined;
    for (const line of logicalLines(text)) {
      const trimmed = line.text.trim();
      if (defining !== undefined) {
        if (trimmed === 'endef') defining = undefined;
        else this.variables.set(defining, `${this.variables.get(defining)}${trimmed}\n`);
      } else if (line.text.startsWith('\t') && current.length) {
        this.addLine(current, { ...line, text: trimmed });
      } else if (trimmed.startsWith('define ')) {
        defining = wordsOf(trimmed)[1] ?? '';
        this.variables.set(defining, '');
      } else if (CONDITIONAL.test(trimmed)) {
        this.hasChoices = true;
      } else if (trimmed && !trimmed.startsWith('#')) {
        current = this.readStatement({ ...line, text: trimmed });
      }
    }
  }

  get defaultGoals(): string[] {
    return wordsOf(this.expand(this.variables.get('.DEFAULT_GOAL') ?? this.firstTarget ?? ''));
  }

  /** The goals and all that they depend on, in the order in which they are made. */
  targetsFor(goals: string[]): string[] {
    const seen = new Set<string>();
    const ordered: string[] = [];
    const visit = (target: string): void => {
      this.budget.spend(target.length + 1);
      if (seen.has(target)) return;
      seen.add(target);
      this.ruleFor(target).prerequisites.forEach(visit);
      ordered.push(target);
    };
    [ON_READING, ...goals].forEach(visit);
    return ordered;
  }

  /** A recipe's text keeps the `@`, `-` or `+` that it starts with. */
  recipesOf(name: string): Recipe[] {
    const { prerequisites, lines, stem = UNKNOWN } = this.ruleFor(name);
    const automatic = new Map([
      ['@', name],
      ['*', stem],
      ['<', prerequisites[0] ?? ''],
      ['^', prerequisites.join(' ')],
    ]);
    const recipes = lines.map(({ text, line }) => ({ name, line, text: this.expand(text, automatic) }));
    const [first] = recipes;
    if (!first || !this.rules.has('.ONESHELL')) return recipes;
    return [{ ...first, text: recipes.map(({ text }) => text).join('\n') }];
  }

  allRecipes(): Recipe[] {
    return [...this.rules.keys()].flatMap((name) => this.recipesOf(name));
  }

  /** Its own rule, or else the first pattern rule that fits. */
  private ruleFor(target: string): Rule {
    const own = this.rules.get(target) ?? { prerequisites: [], lines: [] };
    if (own.lines.length || target === ON_READING) return own;
    this.budget.spend(this.patterns.length * target.length);
    const fits = (pattern: string): boolean => {
      const [start = '', end = ''] = pattern.split('%');
      return target.startsWith(start) && target.endsWith(end);
    };
    const pattern = this.patterns.find(fits);
    if (pattern === undefined) return own;
    const start = pattern.indexOf('%');
    const stem = target.slice(start, start + target.length - pattern.length + 1);
    return { ...own, lines: this.rules.get(pattern)?.lines ?? [], stem };
  }

  private ruleNamed(target: string): Rule {
    const known = this.rules.get(target);
    if (known) return known;
    const rule: Rule = { prerequisites: [], lines: [] };
    this.rules.set(target, rule);
    if (target.includes('%')) this.patterns.push(target);
    else if (/^[^.]/.test(target)) this.firstTarget ??= target;
    return rule;
  }

  private addLine(rules: Rule[], line: Line): void {
    this.budget.spend(rules.length * REFERENCE_COST);
    for (const rule of rules) rule.lines.push(line);
  }

  /** Returns the rules that the recipe lines after it belong to. */
  private readStatement({ text, line }: Line): Rule[] {
    const [opening, name, operator] = ASSIGNMENT.exec(text) ?? [];
    if (opening && name) {
      const value = text.slice(opening.length).split('#', 1).join('').trim();
      const runsNow = operator === '!' || (operator?.startsWith(':') && value.includes('shell '));
      if (runsNow) this.addLine([this.ruleNamed(ON_READING)], { text: operator === '!' ? value : `: ${value}`, line });
      this.assign(name, operator ?? '', value);
      return [];
    }
    if (/^\$[({]shell /.test(text)) {
      this.addLine([this.ruleNamed(ON_READING)], { text: `: ${text}`, line });
      return [];
    }
    const [head = '', ...recipe] = text.split(';');
    const [targets = '', ...needs] = this.expand(head.split('#', 1).join('')).split(':');
    if (!needs.length) return [];
    // `target: NAME = value` sets a variable for that target alone.
    const setting = needs.join(':').trim();
    if (ASSIGNMENT.test(setting)) {
      this.hasChoices = true;
      return this.readStatement({ text: setting, line });
    }
    const rules = wordsOf(targets).map((target) => this.ruleNamed(target));
    const prerequisites = wordsOf(needs.join(' ')).filter((word) => word !== '|');
    this.budget.spend(rules.length * (setting.length + 1));
    for (const rule of rules) for (const word of prerequisites) rule.prerequisites.push(word);
    if (recipe.length && !head.includes('#')) this.addLine(rules, { text: recipe.join(';').trim(), line });
    return rules;
  }

  private assign(name: string, operator: string, value: string): void {
    const old = this.variables.get(name);
    if (operator === '?') this.hasChoices = true;
    if (operator === '?' && old !== undefined) return;
    if (operator === '!') this.variables.set(name, UNKNOWN);
    else if (operator === '+') this.variables.set(name, `${old ?? ''} ${value}`);
    else this.variables.set(name, operator.startsWith(':') ? this.expand(value).replaceAll('$', '$$$$') : value);
  }

  private expand(text: string, automatic?: Map<string, string>, depth = 0): string {
    if (depth > MAX_DEPTH) throw new PastLimit('too-nested');
    this.budget.spend(text.length + REFERENCE_COST);
    const inner = (part: string): string => this.expand(part, automatic, depth + 1);
    let expanded = '';
    let from = 0;
    for (let at = text.indexOf('$'); at >= 0; at = text.indexOf('$', from)) {
      const end = endOfReference(text, at);
      const name = end > at + 2 ? text.slice(at + 2, end - 1) : text.charAt(at + 1);
      expanded += text.slice(from, at) + (automatic?.get(name) ?? this.valueOf(name, inner));
      from = end;
    }
    return expanded + text.slice(from);
  }

  private valueOf(reference: string, expand: (text: string) => string): string {
    if (reference === '$') return '$';
    if (reference.startsWith('shell ')) return `$(${expand(reference.slice('shell '.length))})`;
    if (reference.startsWith('wildcard ')) return expand(reference.slice('wildcard '.length));
    const name = expand(reference);
    const value = this.overrides.get(name) ?? this.variables.get(name);
    if (value !== undefined) return expand(value);
    return /^[A-Za-z_]\w*$/.test(name) ? `\${${name}}` : UNKNOWN;
  }
}

/** Where `$x`, `$(...)` or `${...}` ends. */
function endOfReference(text: string, start: number): number {
  const opening = text.charAt(start + 1);
  const closing = CLOSING[opening];
  if (!closing) return start + 2;
  let depth = 0;
  for (let at = start + 1; at < text.length; at++) {
    if (text[at] === opening) depth++;
    if (text[at] === closing && --depth === 0) return at + 1;
  }
  return text.length + 1;
}

/** A line that ends in a backslash goes on in the next. */
function logicalLines(text: string): Line[] {
  const lines: Line[] = [];
  let continues = false;
  for (const [index, typed] of text.split(/\r?\n/).entries()) {
    const last = lines.at(-1);
    const piece = typed.endsWith('\\') ? typed.slice(0, -1) : typed;
    if (continues && last) last.text += ` ${piece.trimStart()}`;
    else lines.push({ text: piece, line: index + 1 });
    continues = typed.endsWith('\\');
  }
  return lines;
}
