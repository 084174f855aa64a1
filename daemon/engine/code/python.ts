import type { PartialParse, SyntaxNode } from '@lezer/common';
import { parser } from '@lezer/python';
import { parseNumber, unescape } from './strings.js';
import * as tree from './tree.js';
import type { Entry, Node, Spend } from './tree.js';

const LOGIC: Partial<Record<string, string>> = { or: '||', and: '&&' };
const PUNCTUATION = new Set(['(', ')', '[', ']', '{', '}', 'Comment', 'TypeDef', 'async']);

const STEP_COST = 10;
/** A step that mends bad syntax tries many ways on, and costs as much as this many characters. */
const RECOVERY_COST = 1500;

export function parsePython(source: string, spend: Spend): Node {
  const parse: PartialParse & { recovering?: number } = parser.startParse(source);
  for (;;) {
    const parsed = parse.advance();
    if (parsed) return new Lowering(source, spend).lower(parsed.topNode);
    spend(parse.recovering ? RECOVERY_COST : STEP_COST);
  }
}

function childrenOf(node: SyntaxNode | null | undefined): SyntaxNode[] {
  const children = [];
  for (let child = node?.firstChild; child; child = child.nextSibling) {
    if (!PUNCTUATION.has(child.name)) children.push(child);
  }
  return children;
}

/** Lezer leaves sequences flat, with their commas and keywords in between. */
function splitAt(nodes: SyntaxNode[], ...separators: string[]): SyntaxNode[][] {
  const groups: SyntaxNode[][] = [[]];
  for (const node of nodes) {
    if (separators.includes(node.name)) groups.push([]);
    else groups.at(-1)?.push(node);
  }
  return groups.filter((group) => group.length > 0);
}

class Lowering {
  private readonly globals = new Set<string>();

  constructor(
    private readonly source: string,
    private readonly spend: Spend,
  ) {}

  private textOf(...nodes: (SyntaxNode | undefined)[]): string {
    return nodes.map((node) => (node ? this.source.slice(node.from, node.to) : '')).join('');
  }

  readonly lower = (node: SyntaxNode | undefined): Node => {
    if (!node) return tree.unknown;
    this.spend(1);
    const children = childrenOf(node);
    const [first, second, third] = children;
    const last = children.at(-1);
    switch (node.name) {
      case 'VariableName':
        return tree.name(this.textOf(node));
      case 'Number':
        return tree.constant(parseNumber(this.textOf(node)));
      case 'Boolean':
      case 'None':
        return tree.constant(node.name === 'None' ? null : this.textOf(node) === 'True');
      case 'String':
      case 'FormatString':
        return this.string(node);
      case 'ContinuedString':
        return tree.text(children.map(this.lower));
      case 'ArrayExpression':
      case 'TupleExpression':
      case 'SetExpression':
        return tree.list(this.items(children));
      case 'DictionaryExpression':
        return tree.record(splitAt(children, ',').map((entry) => this.entry(entry, this.lower(entry[0]))));
      case 'ComprehensionExpression':
      case 'ArrayComprehensionExpression':
      case 'SetComprehensionExpression':
      case 'DictionaryComprehensionExpression':
        return this.comprehension(children);
      case 'MemberExpression':
        return this.member(this.lower(first), last);
      case 'CallExpression':
        return tree.call(this.lower(first), this.arguments(childrenOf(second)), node.from);
      case 'BinaryExpression':
        return tree.operate(LOGIC[this.textOf(second)] ?? this.textOf(second), this.lower(first), this.lower(last));
      case 'UnaryExpression':
        if (second?.name !== 'Number' || this.textOf(first) !== '-') return tree.opaque([this.lower(last)]);
        return tree.constant(-parseNumber(this.textOf(second)));
      case 'ConditionalExpression':
        return tree.block([this.lower(third), tree.branch([this.lower(first), this.lower(last)])]);
      case 'LambdaExpression':
        return tree.lambda(this.parameters(node), tree.returns(this.lower(last)));
      case 'AssignStatement':
      case 'NamedExpression': {
        const sides = splitAt(children, 'AssignOp').map((side) => this.sequence(side));
        return sides.length > 0 ? sides.reduceRight((value, target) => this.assign(target, value)) : tree.unknown;
      }
      case 'UpdateStatement': {
        const value = tree.operate(
          this.textOf(second).slice(0, -1),
          this.lower(first),
          this.sequence(children.slice(2)),
        );
        return this.assign(this.lower(first), value);
      }
      case 'ScopeStatement':
        for (const child of children) this.globals.add(this.textOf(child));
        return tree.unknown;
      case 'ReturnStatement':
        return tree.returns(this.sequence(children.slice(1)));
      case 'ImportStatement':
        return this.import(children);
      case 'FunctionDefinition':
        return this.function(node);
      case 'ClassDefinition':
        return tree.assign(this.lower(second), tree.classOf('self', childrenOf(last).map(this.classMember)));
      case 'ForStatement': {
        const [target = [], over = [], ...otherwise] = splitAt(children, 'for', 'in', 'else');
        const body = this.lower(over.pop());
        return tree.block([
          tree.loop(this.sequence(target), this.sequence(over), body),
          ...otherwise.flat().map(this.lower),
        ]);
      }
      case 'WithStatement': {
        const items = splitAt(children.slice(1, -1), ',');
        return tree.block([
          ...items.map(([value, , as]) => tree.assign(this.lower(as), this.lower(value))),
          this.lower(last),
        ]);
      }
      case 'IfStatement':
      case 'MatchClause':
        return tree.opaque(children.map(this.clause));
      case 'WhileStatement':
        return tree.repeat(tree.opaque(children.map(this.lower)));
      case 'TryStatement':
        return this.try(children);
      case 'ContinueStatement':
      case 'BreakStatement':
        return tree.skip;
      case 'Script':
      case 'ExpressionStatement':
      case 'ParenthesizedExpression':
      case 'AwaitExpression':
        return tree.block(children.map(this.lower));
      default:
        return first ? tree.opaque(children.map(this.lower)) : tree.unknown;
    }
  };

  private readonly clause = (node: SyntaxNode): Node =>
    node.name === 'Body' ? tree.branch([this.lower(node)]) : this.lower(node);

  private try([, body, ...handlers]: SyntaxNode[]): Node {
    const lowered = handlers.map((node, at) => (handlers[at - 1]?.name === 'finally' ? this.lower : this.clause)(node));
    return tree.opaque([tree.attempt(this.lower(body)), ...lowered]);
  }

  private assign(target: Node, value: Node): Node {
    return tree.assign(target, value, target.kind !== 'name' || !this.globals.has(target.name));
  }

  private item(nodes: SyntaxNode[]): Node {
    return nodes[0]?.name === '*' ? tree.spread(this.lower(nodes[1])) : this.lower(nodes[0]);
  }

  private items(nodes: SyntaxNode[]): Node[] {
    return splitAt(nodes, ',').map((item) => this.item(item));
  }

  /** One expression, or a tuple without its brackets. */
  private sequence(nodes: SyntaxNode[]): Node {
    return nodes.some((node) => node.name === ',') ? tree.list(this.items(nodes)) : this.lower(nodes[0]);
  }

  private entry(nodes: SyntaxNode[], key: Node): Entry {
    return [nodes[0]?.name === '**' ? undefined : key, this.lower(nodes.at(-1))];
  }

  private arguments(nodes: SyntaxNode[]): Node[] {
    if (nodes.some((node) => node.name === 'for')) return [this.comprehension(nodes)];
    const positional: Node[] = [];
    const keywords: Entry[] = [];
    for (const group of splitAt(nodes, ',')) {
      const named = group[0]?.name === '**' || group[1]?.name === 'AssignOp';
      if (named) keywords.push(this.entry(group, tree.constant(this.textOf(group[0]))));
      else positional.push(this.item(group));
    }
    return keywords.length > 0 ? [...positional, tree.record(keywords, true)] : positional;
  }

  private member(of: Node, key: SyntaxNode | undefined): Node {
    if (key?.name !== 'Subscript') return tree.member(of, this.textOf(key));
    const index = childrenOf(key)[0];
    if (index?.name !== 'Slice') return tree.index(of, this.lower(index));
    const bounds = childrenOf(index);
    if (bounds.filter((bound) => bound.name === ':').length > 1) return tree.opaque([of]);
    const given = bounds.filter((bound) => bound.name !== ':').map(this.lower);
    return tree.method(of, 'slice', bounds[0]?.name === ':' ? [tree.constant(0), ...given] : given);
  }

  private comprehension(nodes: SyntaxNode[]): Node {
    const [result = [], ...clauses] = splitAt(nodes, 'for');
    const body = clauses.reduceRight(
      (inner, clause) => {
        const [target = [], over = [], ...filters] = splitAt(clause, 'in', 'if');
        const filtered =
          filters.length > 0 ? tree.block([...filters.flat().map(this.lower), tree.branch([inner])]) : inner;
        return tree.loop(this.sequence(target), this.sequence(over), filtered);
      },
      tree.block(result.map(this.lower)),
    );
    // Its variables are its own.
    return tree.call(tree.lambda([], tree.returns(body)), []);
  }

  private parameters(owner: SyntaxNode): Node[] {
    return splitAt(childrenOf(owner.getChild('ParamList')), ',').flatMap((nodes) => {
      if (nodes[0]?.name === '**') return tree.record([[undefined, this.lower(nodes[1])]], true);
      if (nodes[1]?.name === 'AssignOp') return tree.assign(this.lower(nodes[0]), this.lower(nodes[2]));
      return nodes.length === 1 && nodes[0]?.name !== 'VariableName' ? [] : this.item(nodes);
    });
  }

  private function(node: SyntaxNode, isMethod = false): Node {
    const name = this.textOf(node.getChild('VariableName') ?? undefined);
    const parameters = this.parameters(node);
    const body = this.lower(node.getChild('Body') ?? undefined);
    const decorated = node.parent?.name === 'DecoratedStatement';
    if (!isMethod) return tree.assign(tree.name(name), tree.lambda(parameters, body, decorated));
    const [first] = parameters;
    if (first?.kind === 'name' && ['self', 'cls'].includes(first.name)) parameters.shift();
    // A base class, a decorator or the language itself may call a method that the text never names.
    const owner = node.parent?.parent;
    const extended = owner?.getChild('ArgList') || owner?.parent?.name === 'DecoratedStatement';
    const alwaysRead = decorated || extended || /^__.+__$/.test(name) ? true : name;
    return tree.assign(tree.member(tree.name('self'), name), tree.lambda(parameters, body, alwaysRead));
  }

  private readonly classMember = (node: SyntaxNode): Node => {
    const definition = node.name === 'DecoratedStatement' ? node.lastChild : node;
    if (definition?.name === 'FunctionDefinition') return this.function(definition, true);
    const statement = this.lower(node);
    if (statement.kind !== 'assign' || statement.target.kind !== 'name') return statement;
    return tree.assign(tree.member(tree.name('self'), statement.target.name), statement);
  };

  private import(nodes: SyntaxNode[]): Node {
    const groups = splitAt(nodes, 'from', 'import');
    const module = nodes[0]?.name === 'from' ? tree.library(this.textOf(...(groups.shift() ?? []))) : undefined;
    const bindings = splitAt(groups.flat(), ',').map((item) => {
      const [path = [], alias] = splitAt(item, 'as');
      if (module && path[0]?.name === '*') return tree.call(tree.library('<import-all>'), [module]);
      // `import a.b` binds only `a`.
      const imported = alias ? this.textOf(...path) : this.textOf(path[0]);
      return tree.assign(
        this.lower((alias ?? path)[0]),
        module ? tree.member(module, imported) : tree.library(imported),
      );
    });
    return tree.opaque(bindings);
  }

  private string(node: SyntaxNode): Node {
    const [opening = '', prefix = '', quote = ''] = /^(\w*)('''|"""|'|")/.exec(this.textOf(node)) ?? [];
    const literal = (from: number, to: number): Node => {
      const raw = this.source.slice(from, to);
      const text = node.name === 'FormatString' ? raw.replace(/([{}])\1/g, '$1') : raw;
      return tree.constant(/r/i.test(prefix) ? text : unescape(text, true));
    };
    const parts: Node[] = [];
    let from = node.from + opening.length;
    for (const field of node.getChildren('FormatReplacement')) {
      const [expression, style] = childrenOf(field);
      const value = this.lower(expression);
      const quoted = this.textOf(style) === '!r' && [tree.constant("'"), value, tree.constant("'")];
      parts.push(
        literal(from, field.from),
        ...(quoted || [style && this.textOf(style) !== '!s' ? tree.opaque([value]) : value]),
      );
      from = field.to;
    }
    const tail = literal(from, node.to - quote.length);
    return parts.length > 0 ? tree.text([...parts, tail]) : tail;
  }
}
