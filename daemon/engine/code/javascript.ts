import type { AnyNode, Class, Function as FunctionNode, Program, Token } from 'acorn';
import * as acorn from 'acorn';
import { DOWNLOAD, UNKNOWN } from '../../common/unknown.js';
import type { Node, Spend } from './tree.js';
import * as tree from './tree.js';

// Outside a string the markers are syntax errors, so two obsolete Cyrillic letters stand in while acorn reads.
const hideMarkers = (text: string): string => text.replaceAll(UNKNOWN, '\uA66E').replaceAll(DOWNLOAD, '\uA67F');
const showMarkers = (text: string): string => text.replaceAll('\uA66E', UNKNOWN).replaceAll('\uA67F', DOWNLOAD);

export function parseJavaScript(source: string, spend: Spend): Node {
  const code = hideMarkers(source);
  const program = parse(code, 'script', spend) ?? parse(code, 'module', spend);
  return lower(program);
}

function parse(source: string, sourceType: 'script' | 'module', spend: Spend): Program | undefined {
  // Acorn compares each declared name with all before it.
  const names = new Set<string>();
  const costOf = ({ type, start, end }: Token): number => {
    const name = type === acorn.tokTypes.name ? source.slice(start, end) : '';
    if (names.has(name)) return 1;
    names.add(name);
    return names.size >> 3;
  };
  try {
    return acorn.parse(source, {
      ecmaVersion: 'latest',
      sourceType,
      allowReturnOutsideFunction: true,
      allowAwaitOutsideFunction: true,
      onToken: (token) => spend(costOf(token)),
    });
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    // Acorn reports its own stack overflow as bad syntax, but node may well run such code.
    if (error.message.startsWith('Not enough stack')) throw new RangeError(error.message, { cause: error });
    return undefined;
  }
}

function lower(node: AnyNode | null | undefined): Node {
  if (!node) return tree.unknown;
  switch (node.type) {
    case 'Identifier':
      return node.name === 'undefined' ? tree.constant(null) : tree.name(showMarkers(node.name));
    case 'ThisExpression':
      return tree.name('this');
    case 'Literal':
      if (node.regex || node.bigint) return tree.unknown;
      if (typeof node.value === 'string') return tree.constant(showMarkers(node.value));
      return tree.constant(typeof node.value === 'number' || typeof node.value === 'boolean' ? node.value : null);
    case 'TemplateLiteral':
      return tree.text(
        node.quasis.flatMap(({ value, tail }, position) => [
          tree.constant(showMarkers(value.cooked ?? value.raw)),
          ...(tail ? [] : [lower(node.expressions[position])]),
        ]),
      );
    case 'TaggedTemplateExpression':
      return tree.call(lower(node.tag), [lower(node.quasi)]);
    case 'ArrayExpression':
    case 'ArrayPattern':
      return tree.list(node.elements.map(lower));
    case 'ObjectExpression':
    case 'ObjectPattern':
      return tree.record(
        node.properties.map((property) =>
          property.type === 'Property'
            ? [keyOf(property.key, property.computed), lower(property.value)]
            : [undefined, lower(property.argument)],
        ),
      );
    case 'SpreadElement':
    case 'RestElement':
      return tree.spread(lower(node.argument));
    case 'MemberExpression':
      return tree.index(lower(node.object), keyOf(node.property, node.computed));
    case 'CallExpression':
    case 'NewExpression':
      return tree.call(lower(node.callee), node.arguments.map(lower), node.start);
    case 'ImportExpression':
      return tree.call(tree.library('require'), [lower(node.source)]);
    case 'ImportDeclaration':
      return tree.opaque(
        node.specifiers.map((specifier) => {
          const module = tree.library(String(node.source.value));
          const value = 'imported' in specifier ? tree.index(module, keyOf(specifier.imported, false)) : module;
          return tree.assign(lower(specifier.local), value);
        }),
      );
    case 'BinaryExpression':
    case 'LogicalExpression':
      return operate(node.operator, lower(node.left), lower(node.right));
    case 'AssignmentExpression': {
      const [target, value] = [lower(node.left), lower(node.right)];
      return tree.assign(
        target,
        node.operator === '=' ? value : operate(node.operator.slice(0, -1), target, value),
        false,
      );
    }
    case 'UpdateExpression':
      return tree.assign(lower(node.argument), tree.unknown, false);
    case 'AssignmentPattern':
      return tree.assign(lower(node.left), lower(node.right));
    case 'VariableDeclarator':
      return tree.assign(lower(node.id), lower(node.init));
    case 'FunctionDeclaration':
      return tree.assign(lower(node.id), lowerFunction(node));
    case 'FunctionExpression':
    case 'ArrowFunctionExpression':
      return lowerFunction(node);
    case 'ClassDeclaration':
    case 'ClassExpression':
      return tree.assign(lower(node.id), lowerClass(node));
    case 'ReturnStatement':
      return tree.returns(lower(node.argument));
    case 'IfStatement':
    case 'ConditionalExpression':
      return tree.block([lower(node.test), tree.branch([lower(node.consequent), lower(node.alternate)])]);
    case 'ForOfStatement':
    case 'ForInStatement': {
      const target = node.left.type === 'VariableDeclaration' ? node.left.declarations[0]?.id : node.left;
      const over = node.type === 'ForOfStatement' ? lower(node.right) : tree.opaque([lower(node.right)]);
      return tree.loop(lower(target), over, lower(node.body));
    }
    case 'ForStatement':
      // The update goes first so that the counter is unknown in the body, and `list[i]` is any item.
      return tree.opaque([lower(node.init), tree.repeat(tree.block([node.update, node.test, node.body].map(lower)))]);
    case 'WhileStatement':
    case 'DoWhileStatement':
      return tree.repeat(tree.opaque([lower(node.test), lower(node.body)]));
    case 'TryStatement':
      return tree.opaque([tree.attempt(lower(node.block)), lower(node.handler), lower(node.finalizer)]);
    case 'ContinueStatement':
    case 'BreakStatement':
      return tree.skip;
    case 'SwitchCase':
    case 'CatchClause':
      return tree.branch([tree.opaque(childrenOf(node).map(lower))]);
    case 'Program':
    case 'BlockStatement':
      return tree.block([...node.body.filter(isHoisted), ...node.body.filter((item) => !isHoisted(item))].map(lower));
    case 'ExpressionStatement':
    case 'SequenceExpression':
    case 'AwaitExpression':
    case 'ChainExpression':
    case 'ExportNamedDeclaration':
      return tree.block(childrenOf(node).map(lower));
    default:
      return tree.opaque(childrenOf(node).map(lower));
  }
}

function isHoisted(node: AnyNode | null | undefined): boolean {
  if (node?.type === 'ExportNamedDeclaration') return isHoisted(node.declaration);
  return node?.type === 'FunctionDeclaration' || node?.type === 'ImportDeclaration';
}

function childrenOf(node: AnyNode): AnyNode[] {
  const isNode = (value: unknown): value is AnyNode => typeof value === 'object' && value !== null && 'type' in value;
  return Object.values(node).flat().filter(isNode);
}

function operate(operator: string, left: Node, right: Node): Node {
  return tree.operate(operator === '??' ? '||' : operator, left, right);
}

function keyOf(key: AnyNode, computed: boolean): Node {
  return !computed && 'name' in key ? tree.constant(showMarkers(key.name)) : lower(key);
}

function lowerFunction({ params, body }: FunctionNode, alwaysRead: boolean | string = false): Node {
  return tree.lambda(
    params.map(lower),
    body.type === 'BlockStatement' ? lower(body) : tree.returns(lower(body)),
    alwaysRead,
  );
}

const CALLED_BY_THE_LANGUAGE = /^(constructor|toString|toJSON|valueOf|then|next|return)$/;

function lowerClass(node: Class): Node {
  const members = node.body.body.map((member) => {
    if (member.type === 'StaticBlock') return lower(member);
    const name = !member.computed && 'name' in member.key ? member.key.name : '';
    const alwaysRead = !name || node.superClass || CALLED_BY_THE_LANGUAGE.test(name) ? true : name;
    const value = member.type === 'MethodDefinition' ? lowerFunction(member.value, alwaysRead) : lower(member.value);
    return tree.assign(tree.index(tree.name('this'), keyOf(member.key, member.computed)), value);
  });
  return tree.classOf('this', members);
}
