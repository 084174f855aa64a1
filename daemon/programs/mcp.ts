// An MCP tool is a program with one name in every host. Each host joins the server's name and the tool's in its own way.

const PREFIX = 'mcp_';

/** In lower case, with one `_` between the words. */
export function foldedName(name: string): string {
  return name
    .replace(/([a-z\d])(?=[A-Z])/g, '$1_')
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '_');
}

export function isMcpName(name: string): boolean {
  return name.startsWith(PREFIX) && /^[\w.-]{1,200}$/.test(name);
}

/** `mcp__my-shop__delete_item` and `my-shop_delete_item` are both `mcp_my_shop_delete_item`. */
export function mcpProgram(name: string): string {
  return foldedName(name.startsWith(PREFIX) ? name : PREFIX + name).slice(0, 80);
}

/**
 * The words of the tool's own name. If the host does not mark where the server's name ends, that name is taken to be
 * one word.
 */
export function mcpToolWords(name: string): string[] {
  const [, , ...own] = name.split('__');
  const words = foldedName(own.length ? own.join('_') : name.replace(/^(mcp_)?[^_]*_/, ''));
  return words.split('_').filter(Boolean);
}
