import { ARITHMETIC, TokenParser } from './token-parser.js';
import { Tokenizer, type Token } from './tokenize.js';
import * as tree from './tree.js';
import type { Constant, Entry, Node, Spend } from './tree.js';

const CONSTANTS = new Map<string, Constant>([
  ['true', true],
  ['false', false],
  ['nil', null],
]);
const CLAUSES = ['elsif', 'else', 'when', 'in', 'rescue', 'ensure'];
const CLOSERS = [')', ']', '}'];

export function parseRuby(source: string, spend: Spend): Node {
  return tree.block(new RubyParser(new Tokenizer('ruby', source, spend).tokens(), spend).statements());
}

class RubyParser extends TokenParser {
  /** A bare word is a call unless it has been assigned. */
  private readonly locals = new Set(['_1']);
  /** In `while x do`, the `do` opens no block for `x`. */
  private inLoopHead = false;
  private classDepth = 0;

  protected override statement(): Node {
    let ahead = 0;
    while (['word', 'variable'].includes(this.peek(ahead).type) && this.peek(ahead + 1).text === ',' && ahead < 20)
      ahead += 2;
    if (ahead === 0 || this.peek(ahead + 1).text !== '=') return super.statement();
    const targets = tree.list(this.parameters('='));
    return tree.assign(targets, tree.list(this.moreItems(this.expression()).map(tree.spread)), false);
  }

  protected operand({ type, text }: Token): Node {
    if (text === '(') return this.enclosed(')');
    if (text === '[') return tree.list(this.arguments(']'));
    if (text === '{') return this.arguments('}').at(-1) ?? tree.record([]);
    if (text === '->') return this.block(this.accept('(') ? this.parameters(')') : []) ?? tree.unknown;
    if (type === 'variable' || this.locals.has(text)) return tree.name(text);
    if (type !== 'word') return tree.unknown;
    if (CONSTANTS.has(text)) return tree.constant(CONSTANTS.get(text) ?? null);
    if (this.sees('=', '||=')) return tree.name(text);
    if (/^[A-Z]/.test(text) && !this.sees('(')) return tree.name(text);
    return this.keyword(text) ?? this.call(tree.name(text));
  }

  private keyword(word: string): Node | undefined {
    switch (word) {
      case 'if':
      case 'unless':
      case 'case':
      case 'while':
      case 'until':
        return tree.block([this.head(), tree.branch(this.clauses())]);
      case 'begin':
        return this.body();
      case 'for':
        return tree.loop(this.loopTarget(), this.head(), this.body());
      case 'def':
        return this.definition();
      case 'class':
      case 'module': {
        while (this.peek().type !== 'end' && !this.sees('\n', ';')) this.next();
        this.classDepth++;
        const body = this.body();
        this.classDepth--;
        return body;
      }
      case 'return':
        return tree.returns(this.seesOperand() ? this.expression() : tree.unknown);
      default:
        return undefined;
    }
  }

  private loopTarget(): Node {
    const targets = this.parameters('in');
    return targets.length === 1 && targets[0] ? targets[0] : tree.list(targets);
  }

  private head(): Node {
    const outer = this.inLoopHead;
    this.inLoopHead = true;
    const head = this.expression(0);
    this.inLoopHead = outer;
    this.accept('do');
    return head;
  }

  /** The stretches between here and `end`. */
  private clauses(): Node[] {
    const clauses = [];
    do clauses.push(tree.block(this.statements('end', ...CLAUSES)));
    while (this.accept(...CLAUSES));
    this.next();
    return clauses;
  }

  private body(): Node {
    const [main = tree.unknown, ...handlers] = this.clauses();
    return handlers.length > 0 ? tree.block([main, tree.branch(handlers)]) : main;
  }

  private definition(): Node {
    let name = this.next().text;
    if (this.accept('.')) name = this.next().text;
    const parameters = this.accept('(') ? this.parameters(')') : this.sees('=') ? [] : this.parameters('\n', ';');
    const body = this.accept('=') ? this.statement() : this.body();
    return tree.assign(tree.name(name), tree.lambda(parameters, tree.returns(body), this.classDepth > 0));
  }

  private parameters(...closers: string[]): Node[] {
    const parameters: Node[] = [];
    while (this.peek().type !== 'end' && !this.accept(...closers)) {
      const gathers = this.accept('*');
      const { type, text, parts } = this.next();
      if (type === 'symbol') continue;
      const word = text || String(parts[0]);
      const name = tree.name(word);
      this.locals.add(word);
      const hasDefault = !closers.includes('=') && this.accept('=', ':') && this.seesOperand();
      // The default must stop short of the `|` that ends a block's parameters.
      parameters.push(gathers ? tree.spread(name) : hasDefault ? tree.assign(name, this.expression(ARITHMETIC)) : name);
    }
    return parameters;
  }

  private block(declared: Node[] = []): Node | undefined {
    if (!this.sees('{') && (this.inLoopHead || !this.sees('do'))) return undefined;
    const braced = this.next().text === '{';
    let parameters = this.accept('|') ? this.parameters('|') : declared;
    if (parameters.length === 0) parameters = [tree.name('_1')];
    return tree.lambda(parameters, tree.returns(braced ? this.enclosed('}') : this.body()));
  }

  private call(callee: Node): Node {
    const attached = !this.peek().afterSpace;
    const args =
      attached && this.accept('(') ? this.arguments(')') : !attached && this.seesOperand() ? this.arguments() : [];
    const block = this.block();
    return tree.call(callee, block ? [...args, block] : args);
  }

  /** Up to the closer, or without one for as long as commas follow. Pairs gather in a record at the end. */
  private arguments(closer?: string): Node[] {
    const items: Node[] = [];
    const pairs: Entry[] = [];
    do {
      this.skipLineBreaks();
      if (this.sees(...CLOSERS)) break;
      const item = this.expression();
      if (this.accept('=>', ':')) pairs.push([item, this.expression()]);
      else items.push(item);
      if (closer) this.skipLineBreaks();
    } while (this.accept(','));
    if (closer) this.accept(closer);
    return pairs.length > 0 ? [...items, tree.record(pairs, closer !== '}')] : items;
  }

  protected postfix(node: Node): Node | undefined {
    if (!this.peek().afterSpace && this.accept('[')) {
      const keys = this.arguments(']');
      if (node.kind === 'name' && node.name === 'Dir') return tree.method(node, 'glob', [tree.list(keys)]);
      return keys.length === 1 && keys[0] ? tree.index(node, keys[0]) : tree.opaque([node, ...keys]);
    }
    if (!this.accept('.', '&.', '::')) return undefined;
    this.skipLineBreaks();
    if (this.sees('(')) return this.call(node);
    const name = this.next().text;
    return /^[A-Z]/.test(name) ? tree.member(node, name) : this.call(tree.member(node, name));
  }

  protected assignment(target: Node, value: Node): Node {
    if (target.kind === 'name') this.locals.add(target.name);
    return tree.assign(target, value, false);
  }

  protected interpolation(code: Node): Node {
    return code;
  }
}
