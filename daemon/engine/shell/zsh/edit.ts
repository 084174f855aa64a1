import { forEachChild, type SyntaxNode } from 'unbash';

/** Puts `text` in the place of what lies from `pos` to `end`. It adds no line, so line numbers stay true. */
export interface Edit {
  pos: number;
  end: number;
  text: string;
}

export function insert(pos: number, text: string): Edit {
  return { pos, end: pos, text };
}

export function replace(pos: number, old: string, text: string): Edit {
  return { pos, end: pos + old.length, text };
}

/** An edit that overlaps an earlier one is left out. */
export function applied(edits: Edit[], text: string): string {
  let result = '';
  let from = 0;
  for (const edit of edits.toSorted((a, b) => a.pos - b.pos)) {
    if (edit.pos < from) continue;
    result += text.slice(from, edit.pos) + edit.text;
    from = edit.end;
  }
  return result + text.slice(from);
}

/** Enough of the text from `pos` on to tell a form by. */
export function textAt(pos: number, text: string): string {
  return text.slice(pos, pos + 200);
}

/** The parser gives no length to a compound command that it could not finish. */
export function isUnfinished({ pos, end }: SyntaxNode): boolean {
  return end <= pos;
}

/** The nodes of a tree in the order of the text, less what lies inside those of the given types. */
export function nodesOf(root: SyntaxNode, closed: string[]): SyntaxNode[] {
  const nodes: SyntaxNode[] = [];
  const visit = (node: SyntaxNode): void => {
    nodes.push(node);
    if (!closed.includes(node.type)) forEachChild(node, visit);
  };
  forEachChild(root, visit);
  return nodes;
}
