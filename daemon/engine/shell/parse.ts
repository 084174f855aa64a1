import { createRequire } from 'node:module';
import type { default as BashParser, Node } from 'bash-parser';
import { parse as unbash } from 'unbash';
import type { AndOr, Assignment, Command, ParsedScript, PipelineNode, Statement, Word } from 'unbash';

// bash-parser misreads richer text without throwing, so a gate decides, and a failed attempt never does. Without
// quotes, globs or tildes each word is its own value, which keeps the adapter below to a change of node names.
const PLAIN = /^[A-Za-z0-9 _./,:=@%+|&;-]{1,1024}$/;
const STRAY_OPERATOR = /^ *[;&|]|(?!&&|\|\|)[;&|] *[;&|]|[;&|]{3}/;
const BASH_ONLY = /\+=|\b(?:time|coproc|function|select)\b/;

/**
 * bash-parser takes a millisecond for any text, which is more than a whole call should, so it is used only if there is
 * an operator.
 */
const OPERATOR = /[|&;]/;

/** bash-parser takes 9 MB, so it is loaded when it is first needed. */
const require = createRequire(import.meta.url);
let bashParser: typeof BashParser | undefined;

export function isPlain(text: string): boolean {
  return PLAIN.test(text) && OPERATOR.test(text) && !STRAY_OPERATOR.test(text) && !BASH_ONLY.test(text);
}

/** unbash scans a substitution again for each one round it, and cannot be stopped, so this is charged beforehand. */
export function costOfParsing(text: string): number {
  let depth = 0;
  let deepest = 0;
  for (const [mark] of text.includes('(') ? text.matchAll(/[$<>]\(|\)/g) : []) {
    depth = mark === ')' ? Math.max(depth - 1, 0) : depth + 1;
    deepest = Math.max(deepest, depth);
  }
  return text.length * (1 + deepest);
}

/** A call can hold any number of inner scripts, so only its own text can go to bash-parser. */
export function parse(text: string, isWholeCall = false): ParsedScript {
  return (isWholeCall && isPlain(text) && parsePlain(text)) || unbash(text);
}

/** bash-parser's reading as unbash's tree; undefined for bad syntax and compound commands. */
export function parsePlain(text: string): ParsedScript | undefined {
  bashParser ??= require('bash-parser') as typeof BashParser;
  try {
    return script(bashParser(text).commands);
  } catch {
    return undefined;
  }
}

const NOWHERE = { pos: 0, end: 0 };

function script(nodes: Node[]): ParsedScript {
  return { type: 'Script', ...NOWHERE, shebang: undefined, commands: nodes.map(statement) };
}

function statement(node: Node): Statement {
  const command = node.type === 'LogicalExpression' ? andOr(node) : pipeline(node);
  return { type: 'Statement', ...NOWHERE, command, background: node.async };
}

function andOr(node: Node): AndOr {
  if (node.type !== 'LogicalExpression') {
    return { type: 'AndOr', ...NOWHERE, commands: [pipeline(node)], operators: [] };
  }
  const { commands, operators } = andOr(node.left);
  return {
    type: 'AndOr',
    ...NOWHERE,
    commands: [...commands, pipeline(node.right)],
    operators: [...operators, node.op === 'and' ? '&&' : '||'],
  };
}

function pipeline(node: Node): PipelineNode {
  if (node.type !== 'Pipeline') return command(node);
  const commands = node.commands.map(command);
  return { type: 'Pipeline', ...NOWHERE, prefixes: [], commands, operators: commands.slice(1).map(() => '|') };
}

function command(node: Node): Command {
  if (node.type !== 'Command') throw new TypeError('a compound command');
  const prefix = (node.prefix ?? []).map(({ text }) => assignment(text));
  const args = (node.suffix ?? []).map(({ text }) => word(text));
  const name = node.name && word(node.name.text);
  return { type: 'Command', ...NOWHERE, name, prefix, suffix: args, args, redirects: [] };
}

function assignment(text: string): Assignment {
  const name = text.slice(0, text.indexOf('='));
  const value = word(text.slice(name.length + 1));
  return { type: 'Assignment', ...NOWHERE, text, name, value, append: undefined, index: undefined };
}

function word(text: string): Word {
  return { type: 'Word', ...NOWHERE, text, value: text };
}
