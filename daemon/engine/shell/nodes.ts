import type { AndOr, CompoundList, If, ParsedScript, PipelineNode } from 'unbash';

export type Node = ParsedScript | PipelineNode | AndOr | CompoundList;

export function isCall(node: Node | undefined, ...names: string[]): boolean {
  return node?.type === 'Command' && names.includes(node.name?.value ?? '');
}

/** The command whose status an `if` goes by, and whether a `!` stands before it. */
export function conditionOf({ clause }: If): { command?: Node; isNegated: boolean } {
  const command = clause.commands.at(-1)?.command;
  const isNegated = command?.type === 'Pipeline' && command.prefixes.some(({ type }) => type === 'Negation');
  return { command: isNegated ? command.commands.at(-1) : command, isNegated };
}
