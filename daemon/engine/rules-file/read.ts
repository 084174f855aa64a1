import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import type { Document, Node, YAMLError } from 'yaml';
import { KIND_NAMES, RULE_KINDS, ruleEntries, type Rule, type RuleKind } from '../../../proto/rules.js';
import { causeOf, faultIn } from '../../common/files.js';
import { cut, oneLine } from '../../common/text.js';
import type { UnusableRule } from '../shapes/unusable-rule.js';

export const PROJECT_RULES = '.scar.yaml';
export const MAX_RULES_BYTES = 100_000;
export const MAX_RULES = 500;

/** What is wrong with a file as a whole, or with what one of its rules means. */
export interface Fault {
  fault:
    | 'too-large'
    | 'unreadable'
    | 'not-utf8'
    | 'link-out-of-project'
    | 'path-out-of-project'
    | 'whole-disk'
    | 'pattern-past-limit'
    | 'always-unless'
    | 'several-commands'
    | 'secret';
}

/** A string is the parser's hint about the file's syntax. */
export type MistakeCause = string | Fault | UnusableRule;

export interface Mistake {
  /** Absent if it is about the whole file. */
  line?: number;
  cause: MistakeCause;
}

/** The rules beside a mistake are still read, so that a fresh clone of a broken file is not left with none. */
export interface RulesRead {
  rules: Rule[];
  /** In the order of their lines. */
  mistakes: Mistake[];
}

type Subject = Pick<Rule, 'text' | 'line' | 'except'>;

const FLAGS = ['narrow', 'soft'];
const NEEDS_QUOTES = 'put quotes round a value that starts with *, ! or &';
const NEEDS_KIND = `a rule has exactly one of these keys: ${KIND_NAMES.join(', ')}`;

/** Plain hints for the YAML errors whose own messages speak of YAML's grammar or the library's functions. */
const SYNTAX_HINTS: Partial<Record<YAMLError['code'], string>> = {
  BAD_ALIAS: NEEDS_QUOTES,
  TAG_RESOLVE_FAILED: NEEDS_QUOTES,
  BLOCK_AS_IMPLICIT_KEY: 'check the indent, and put quotes round a value that holds ": "',
  DUPLICATE_KEY: 'this key is there already; each rule starts with "- "',
  MULTIPLE_DOCS: 'a second YAML document starts here',
  TAB_AS_INDENT: 'indent with spaces, and not with tabs',
};

/** Text that is pasted from a web page has no-break spaces, which look the same. */
export const withPlainSpaces = (text: string): string => text.replaceAll('\u00A0', ' ');

/** The mistake in a value that is valid YAML, but surely not what was meant. */
function slipIn(text: string, kind: RuleKind): string | undefined {
  if (/^[“‘]|(^|\s)[–—]\w/.test(text)) return 'use plain quotes and dashes, and not those of a word processor';
  const isList = RULE_KINDS[kind].about === 'path' && /, |\n/.test(text);
  return isList ? 'write several paths as a list, as in [a, b]' : undefined;
}

export function readRules(text: string): RulesRead {
  try {
    return new RulesReader(text).read();
  } catch (error) {
    return { rules: [], mistakes: [{ cause: cut(oneLine(causeOf(error)), 100) }] };
  }
}

class RulesReader {
  private readonly lines = new LineCounter();
  private readonly document: Document;
  private readonly mistakes: Mistake[] = [];
  /** Where the YAML itself is wrong. */
  private readonly broken: number[] = [];
  private readonly end: number;

  constructor(text: string) {
    const plain = withPlainSpaces(text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n'));
    this.end = plain.trimEnd().length;
    this.document = parseDocument(plain, { lineCounter: this.lines, prettyErrors: false, merge: true });
  }

  read(): RulesRead {
    this.checkSyntax();
    const rules: Rule[] = [];
    for (const item of this.items()) {
      const [from = 0, to = 0] = item.range ?? [];
      if (!this.broken.some((at) => at >= from && at < to)) rules.push(...this.rulesIn(item));
      if (rules.length <= MAX_RULES) continue;
      this.note(item, `a file may have ${MAX_RULES} rules at most`);
      break;
    }
    const mistakes = this.mistakes.sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
    return { rules: rules.slice(0, MAX_RULES), mistakes };
  }

  private checkSyntax(): void {
    const { document } = this;
    const breakAt = (offset: number, cause: string): void => {
      this.broken.push(offset);
      this.mistakes.push({ line: this.lineAt(offset), cause });
    };
    for (const { code, message, pos } of [...document.errors, ...document.warnings])
      breakAt(pos[0], SYNTAX_HINTS[code] ?? `this is not valid YAML (${cut(oneLine(message), 80)})`);
    visit(document, {
      Alias(_, alias) {
        if (!alias.resolve(document)) breakAt(alias.range?.[0] ?? 0, NEEDS_QUOTES);
      },
      // A branch named 1.10 is not the number 1.1.
      Scalar(_, scalar, path) {
        const { key } = path.at(-1) as { key?: unknown };
        const isFlag = isScalar(key) && FLAGS.includes(String(key.value));
        if (!isFlag && ['number', 'boolean'].includes(typeof scalar.value)) scalar.value = scalar.source;
      },
    });
  }

  private items(): Node[] {
    const { contents } = this.document;
    if (isEmpty(contents)) return [];
    if (!isMap(contents)) return this.note(contents, 'the file starts with "rules:"');
    for (const { key } of contents.items) {
      const name = String(isScalar(key) ? key.value : key);
      if (name !== 'rules' && name !== '$schema') this.note(key, `${cut(oneLine(name), 40)}: unknown key`);
    }
    const list = contents.get('rules', true);
    if (isEmpty(list)) return [];
    if (!isSeq(list)) return this.note(list, 'rules is a list, and each rule starts with "- "');
    return list.items.filter(isNode).filter((item) => !isEmpty(item));
  }

  private rulesIn(item: Node): Rule[] {
    const value: unknown = item.toJS(this.document);
    const [kind, second] = KIND_NAMES.filter((name) => Object.hasOwn(Object(value), name));
    if (!kind || second) return this.note(item, NEEDS_KIND);
    const { data, error } = ruleEntries[kind].safeParse(value);
    if (error) {
      const { key, text } = faultIn(error);
      return this.note(nodeAt(item, key.split('.')), text);
    }
    const { why, branch, unless, narrow, soft } = data;
    const branches = [branch].flat().slice(0, MAX_RULES + 1);
    return this.subjectsOf(item, kind, data[kind])
      .flatMap((subject) =>
        branches.map((each) => ({
          kind,
          ...subject,
          why: why?.trim() || undefined,
          branch: each,
          unless,
          narrow,
          soft,
        })),
      )
      .slice(0, MAX_RULES + 1);
  }

  private subjectsOf(item: Node, kind: RuleKind, given: string | string[] = []): Subject[] {
    const texts = [given].flat().slice(0, MAX_RULES + 1);
    const isNegated = (text: string): boolean => RULE_KINDS[kind].about === 'path' && text.startsWith('!');
    return texts.flatMap((text, at) => {
      const node = nodeAt(item, [kind, String(at)]);
      const slip = slipIn(text, kind);
      if (slip) return this.note(node, slip);
      if (isNegated(text)) return at ? [] : this.note(node, 'a pattern with ! must follow another in the same list');
      const except = texts.slice(at).filter(isNegated);
      return { text, line: this.lineOf(node), except: except.length ? except : undefined };
    });
  }

  private note(node: unknown, cause: string): never[] {
    this.mistakes.push({ line: this.lineOf(node), cause });
    return [];
  }

  private lineOf(node: unknown): number {
    return this.lineAt((isNode(node) && node.range?.[0]) || 0);
  }

  private lineAt(offset: number): number {
    return this.lines.linePos(Math.min(offset, this.end)).line;
  }
}

function isEmpty(node: unknown): boolean {
  return node === null || node === undefined || (isScalar(node) && node.value === null);
}

/** The key at a path in an entry, or one item of the list that it holds. */
function nodeAt(item: Node, [name, index]: string[]): unknown {
  const pair = isMap(item) ? item.items.find(({ key }) => isScalar(key) && key.value === name) : undefined;
  return (isSeq(pair?.value) && pair.value.items[Number(index)]) || (pair?.key ?? item);
}
