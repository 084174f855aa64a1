import { findNodeAtLocation, parseTree, printParseErrorCode, visit, type Node } from 'jsonc-parser';

// Where in a JSON text something is. JSON.parse gives no place for most faults, and none for a key.

const STRICT = { disallowComments: true, allowTrailingComma: false };

function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split(/\r\n?|\n/).length;
}

/** The first syntax error, as ` at line 3 (comma expected)`. It never quotes the text, which may hold a secret. */
export function syntaxFaultIn(text: string): string {
  let fault = '';
  const onError = (code: number, offset: number): void => {
    if (fault) return;
    const cause = printParseErrorCode(code).replace(/(?<=[a-z])(?=[A-Z])/g, ' ');
    fault = ` at line ${lineAt(text, Math.min(offset, text.trimEnd().length))} (${cause.toLowerCase()})`;
  };
  try {
    visit(text, { onError }, STRICT);
  } catch {
    // Nested too deeply to follow.
  }
  return fault;
}

/** The line of the value at a path, or of the nearest one round it if it is missing. */
export function lineOf(text: string, path: string[]): number {
  let node = parseTree(text);
  for (const step of path) {
    const inner = node && childOf(node, step);
    if (!inner) break;
    node = inner;
  }
  return lineAt(text, node?.offset ?? 0);
}

/** Of two equal keys the last counts, as it does for JSON.parse. */
function childOf(node: Node, step: string): Node | undefined {
  if (node.type === 'array') return findNodeAtLocation(node, [Number(step)]);
  return node.children?.findLast(({ children }) => children?.[0]?.value === step)?.children?.[1];
}
