// The expression grammar that Perl and Ruby share. It never fails: a token that makes no sense is stepped over.
import { parseNumber } from './strings.js';
import type { Token } from './tokenize.js';
import * as tree from './tree.js';
import type { Node, Spend } from './tree.js';

const END: Token = { type: 'end', text: '', parts: [], afterSpace: false };

/** Loosest first. */
const LEVELS = [
  'or xor and',
  '= += -= *= /= .= |= ||= &&= //=',
  '?',
  '.. ...',
  '|| //',
  '&&',
  '== === != <=> eq ne cmp < > <= >= lt gt le ge =~ !~',
  '| ^ &',
  '<< >>',
  '+ - .',
  '* / % x **',
];
const PRECEDENCE = new Map(LEVELS.flatMap((level, rank) => level.split(' ').map((operator) => [operator, rank])));
const ASSIGNMENT = 1;
/** Reads arithmetic and concatenation, and stops at a comparison or a `|`. */
export const ARITHMETIC = LEVELS.indexOf('<< >>');
const SPELLINGS: Partial<Record<string, string>> = { or: '||', '//': '||', and: '&&', '.': '+' };
const MODIFIERS = new Set(['if', 'unless', 'while', 'until', 'rescue', 'for', 'foreach']);
export const CLOSING = new Set([')', ']', '}', ';', '\n', 'end', 'then', 'else', 'elsif', 'when', 'ensure']);
const PREFIXES = new Set(['!', 'not', '-', '+', '~', '\\', '&', '*', '**', '++', '--', '::', '@', '$', '%']);

export abstract class TokenParser {
  private at = 0;

  constructor(
    private tokens: Token[],
    private readonly spend: Spend,
  ) {}

  /** An operand that starts with this word, variable or bracket, which has been taken already. */
  protected abstract operand(token: Token): Node;
  /** One call, index or member after `node`, if there is one. */
  protected abstract postfix(node: Node): Node | undefined;
  protected abstract assignment(target: Node, value: Node): Node;
  protected abstract interpolation(code: Node): Node;

  protected peek(ahead = 0): Token {
    return this.tokens[this.at + ahead] ?? END;
  }

  protected next(): Token {
    this.spend(1);
    return this.tokens[this.at++] ?? END;
  }

  protected sees(...texts: string[]): boolean {
    return texts.includes(this.peek().text);
  }

  protected accept(...texts: string[]): boolean {
    return this.sees(...texts) && Boolean(this.next());
  }

  protected skipLineBreaks(): void {
    while (this.accept('\n'));
  }

  /** Reads up to one of `closers`, and leaves it. */
  statements(...closers: string[]): Node[] {
    const statements = [];
    while (this.peek() !== END && !this.sees(...closers)) {
      const from = this.at;
      if (!this.accept(';', '\n', ',') && !CLOSING.has(this.peek().text)) statements.push(this.statement());
      if (this.at === from) this.next();
    }
    return statements;
  }

  protected enclosed(closer: string): Node {
    const body = tree.block(this.statements(closer));
    this.next();
    return body;
  }

  protected statement(): Node {
    let node = this.expression(0);
    while (MODIFIERS.has(this.peek().text)) {
      const keyword = this.next().text;
      const clause = this.expression(0);
      if (keyword.startsWith('for'))
        node = tree.loop(tree.name('$_'), tree.list(this.moreItems(clause).map(tree.spread)), node);
      else node = keyword === 'rescue' ? tree.operate('||', node, clause) : tree.operate('&&', clause, node);
    }
    return node;
  }

  protected moreItems(first: Node): Node[] {
    const items = [first];
    while (this.accept(',')) items.push(this.expression());
    return items;
  }

  protected expression(lowest = ASSIGNMENT): Node {
    let left = this.unary();
    for (;;) {
      const operator = this.peek().text;
      const rank = PRECEDENCE.get(operator) ?? -1;
      if (rank < lowest) return left;
      this.next();
      this.skipLineBreaks();
      const right = this.expression(rank === ASSIGNMENT || operator === '?' ? ASSIGNMENT : rank + 1);
      const combine = (operator: string): Node => tree.operate(SPELLINGS[operator] ?? operator, left, right);
      if (operator === '?')
        left = tree.block([left, tree.branch([right, this.accept(':') ? this.expression() : tree.unknown])]);
      else if (rank === ASSIGNMENT)
        left = this.assignment(left, operator === '=' ? right : combine(operator.slice(0, -1)));
      else left = operator === '<<' ? tree.method(left, '<<', [right]) : combine(operator);
    }
  }

  /** Whether a call without brackets has an argument here. */
  protected seesOperand(): boolean {
    const { type, text } = this.peek();
    if (type === 'symbol') return /^[([\\!]$/.test(text) || (/^[-*&@]$/.test(text) && !this.peek(1).afterSpace);
    return type !== 'end' && !PRECEDENCE.has(text) && !MODIFIERS.has(text) && !CLOSING.has(text) && text !== 'do';
  }

  private unary(): Node {
    if (this.peek() === END || CLOSING.has(this.peek().text)) return tree.unknown;
    const token = this.next();
    if (PREFIXES.has(token.text)) {
      const operand = this.unary();
      if (token.text === '*' || token.text === '@') return tree.spread(operand);
      if (token.text === '-' && operand.kind === 'constant') return tree.constant(-Number(operand.value));
      return /^[!n~-]/.test(token.text) ? tree.opaque([operand]) : tree.block([operand]);
    }
    let node = this.literal(token) ?? this.operand(token);
    for (let longer = this.postfix(node); longer; longer = this.postfix(node)) node = longer;
    return node;
  }

  private literal({ type, text, parts }: Token): Node | undefined {
    if (type === 'number') return tree.constant(parseNumber(text));
    if (parts.length === 0) return undefined;
    const pieces = parts.map((part) => (typeof part === 'string' ? tree.constant(part) : this.nested(part)));
    const string = tree.text(pieces);
    if (type === 'words') return tree.call(tree.library('String.split'), [string]);
    if (type === 'command' || type === 'glob')
      return tree.call(tree.library(type === 'glob' ? 'glob' : 'qx'), [string]);
    // A pattern with nothing special in it stands for its text, as in `split / /`.
    return type === 'pattern' && !/^[\w ,:]+$/.test(String(parts[0])) ? tree.opaque(pieces) : string;
  }

  private nested(tokens: Token[]): Node {
    const outer = { tokens: this.tokens, at: this.at };
    this.tokens = tokens;
    this.at = 0;
    const code = this.statements();
    ({ tokens: this.tokens, at: this.at } = outer);
    return this.interpolation(code.length === 1 && code[0] ? code[0] : tree.block(code));
  }
}
