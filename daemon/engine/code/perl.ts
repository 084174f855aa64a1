import { ARITHMETIC, CLOSING, TokenParser } from './token-parser.js';
import { Tokenizer, type Token } from './tokenize.js';
import * as tree from './tree.js';
import type { Node, Spend } from './tree.js';

const TOPIC = tree.name('$_');
const CONDITIONALS = ['if', 'elsif', 'else', 'unless', 'while', 'until'];
/** These take one argument, so a comma or a comparison after it is not theirs. */
const UNARY = /^(?:[a-zA-Z]|chdir|rmdir|defined|shift|ref|scalar|length|exists|lc|uc)$/;

export function parsePerl(source: string, spend: Spend): Node {
  const parser = new PerlParser(new Tokenizer('perl', source, spend).tokens(), spend);
  const body = parser.statements();
  return tree.block([...parser.subroutines, ...body]);
}

const isArray = (node: Node): boolean => node.kind === 'name' && node.name.startsWith('@');
const isHash = (node: Node): boolean => node.kind === 'name' && node.name.startsWith('%');

/** Arrays, bracketed lists and the results of calls flatten into the list around them. */
function flatten(items: Node[]): Node[] {
  return items.map((item) =>
    isArray(item) || item.kind === 'list' || item.kind === 'call' ? tree.spread(item) : item,
  );
}

class PerlParser extends TokenParser {
  /** A named sub can be called from above its definition. */
  readonly subroutines: Node[] = [];
  private inSubroutine = false;
  private readonly declared = new Set<Node>();

  protected override statement(): Node {
    if (this.accept('{')) return this.enclosed('}');
    if (this.accept('BEGIN', 'END', 'continue')) return this.block();
    if (this.accept(...CONDITIONALS))
      return tree.operate('&&', this.accept('(') ? this.enclosed(')') : tree.unknown, this.block());
    if (this.accept('for', 'foreach')) {
      this.accept('my', 'our');
      const target = this.peek().type === 'variable' ? tree.name(this.next().text) : TOPIC;
      return tree.loop(target, tree.list(this.accept('(') ? this.items(')') : []), this.block());
    }
    if (this.sees('use', 'no', 'package')) {
      while (this.peek().type !== 'end' && !this.sees(';', '{')) this.next();
      return tree.unknown;
    }
    if (this.sees('sub') && this.peek(1).type === 'word') {
      this.next();
      this.subroutines.push(tree.assign(tree.name(this.next().text), this.subroutine()));
      return tree.unknown;
    }
    return super.statement();
  }

  private block(): Node {
    return this.accept('{') ? this.enclosed('}') : tree.unknown;
  }

  private subroutine(): Node {
    const signature = tree.list(this.accept('(') ? this.items(')') : []);
    const outer = this.inSubroutine;
    this.inSubroutine = true;
    const body = tree.block([tree.assign(signature, tree.name('@_')), tree.returns(this.block())]);
    this.inSubroutine = outer;
    return tree.lambda([tree.spread(tree.name('@_'))], body);
  }

  /** Up to the closer, or without one for as long as commas follow. */
  private items(closer?: string): Node[] {
    const items: Node[] = [];
    if (closer) {
      while (this.peek().type !== 'end' && !this.accept(closer)) {
        if (!this.accept(',', '=>', ...CLOSING)) items.push(this.expression(0));
      }
    } else {
      while (this.seesOperand() || (items.length > 0 && this.sees('{'))) {
        items.push(this.expression());
        if (!this.accept(',', '=>')) break;
      }
    }
    return flatten(items);
  }

  protected operand({ type, text }: Token): Node {
    if (type === 'variable') return this.variable(text);
    if (text === '(') return this.parenthesized();
    // A reference does not flatten, which the block around it ensures.
    if (text === '[') return tree.block([tree.list(this.items(']'))]);
    if (text === '{') return tree.block([tree.call(tree.library('<hash>'), this.items('}'))]);
    if (type !== 'word') return tree.unknown;
    if (text === 'sub') return this.subroutine();
    if (text === 'return') return tree.returns(this.expression());
    if (['do', 'eval'].includes(text) && this.sees('{')) return this.block();
    if (['my', 'our', 'local'].includes(text)) {
      const target = this.accept('(') ? tree.list(this.items(')')) : tree.name(this.next().text);
      if (text === 'my') this.declared.add(target);
      return target;
    }
    const isHandle = /^[A-Z][A-Z\d_]*$/.test(text) && !this.sees('(');
    return isHandle || this.sees('->') ? tree.name(text) : this.call(text);
  }

  private parenthesized(): Node {
    const items = this.items(')');
    const [only] = items;
    const isScalar = only && items.length === 1 && only.kind !== 'spread';
    return isScalar ? only : only?.kind === 'spread' && items.length === 1 ? only.of : tree.list(items);
  }

  private variable(text: string): Node {
    // `$$ref[0]` and `@$ref` reach through a reference, which is the same value here.
    const reference = /^[$@%](\$\w+)$/.exec(text)?.[1];
    const sigil = this.sees('[') ? '@' : this.sees('{') && !this.peek().afterSpace ? '%' : undefined;
    if (sigil && text.startsWith('$')) return this.subscript(tree.name(reference ?? sigil + text.slice(1)));
    if (reference) return text.startsWith('@') ? tree.spread(tree.name(reference)) : tree.name(reference);
    return tree.name(text);
  }

  private subscript(of: Node): Node {
    const closer = this.next().text === '[' ? ']' : '}';
    if (this.peek().type !== 'word' || this.peek(1).text !== '}') return tree.index(of, this.enclosed(closer));
    const key = this.next().text;
    this.next();
    return tree.member(of, key);
  }

  private call(name: string): Node {
    const bracketed = this.accept('(');
    const prints = ['print', 'printf', 'say'].includes(name);
    const leading = prints
      ? this.handle()
      : ['map', 'grep', 'sort'].includes(name) && this.sees('{')
        ? this.block()
        : undefined;
    let args: Node[];
    if (!bracketed && UNARY.test(name)) args = this.seesOperand() ? flatten([this.expression(ARITHMETIC)]) : [];
    else args = this.items(bracketed ? ')' : undefined);

    if (leading && !prints)
      return tree.call(tree.library(name), [tree.lambda([TOPIC], tree.returns(leading)), ...args]);
    if (leading)
      return tree.method(
        leading,
        name === 'say' ? name : 'print',
        name === 'printf' ? [tree.call(tree.library('sprintf'), args)] : args,
      );
    const [first = tree.name(this.inSubroutine ? '@_' : '@ARGV'), ...rest] = args;
    if (['shift', 'push', 'unshift'].includes(name))
      return tree.method(first.kind === 'spread' ? first.of : first, name, rest);
    if (['open', 'sysopen'].includes(name)) return this.assignment(first, tree.call(tree.library(name), rest));
    return tree.call(tree.name(name), args.length === 0 && ['unlink', 'rmdir'].includes(name) ? [TOPIC] : args);
  }

  /** In `print $out "text"` the handle is the operand with no comma after it. */
  private handle(): Node | undefined {
    if (this.sees('{')) return this.block();
    const following = this.peek(1);
    const operandFollows =
      following.afterSpace &&
      following.type !== 'symbol' &&
      !/^(?:if|unless|for|foreach|x|or|and)$/.test(following.text);
    return /^(?:\$\w+|[A-Z][A-Z\d_]*)$/.test(this.peek().text) && operandFollows
      ? tree.name(this.next().text)
      : undefined;
  }

  protected postfix(node: Node): Node | undefined {
    if (this.accept('++', '--')) return tree.assign(node, tree.unknown, false);
    const chained = node.kind === 'member' && this.sees('[', '{') && !this.peek().afterSpace;
    if (!chained && !this.accept('->')) return undefined;
    if (this.sees('[', '{')) return this.subscript(node);
    const callee = this.sees('(') ? node : tree.member(node, this.next().text);
    return tree.call(callee, this.accept('(') ? this.items(')') : []);
  }

  protected assignment(target: Node, value: Node): Node {
    const items = flatten([value]);
    const converted = isHash(target)
      ? tree.call(tree.library('<hash>'), items)
      : isArray(target) || target.kind === 'list'
        ? tree.list(items)
        : value;
    return tree.assign(target, converted, this.declared.has(target));
  }

  protected interpolation(code: Node): Node {
    return isArray(code) ? tree.call(tree.library('join'), [tree.constant(' '), code]) : code;
  }
}
