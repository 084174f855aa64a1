import type { Recipe } from '../../invocation.js';

/** The scripts of a package.json, by name. A file that does not parse runs none. */
export function scriptsIn(text: string): Map<string, Recipe> {
  const scripts = new Map<string, Recipe>();
  const lines = linesOfKeys(text);
  for (const [name, script] of Object.entries(parsed(text)?.scripts ?? {})) {
    if (typeof script === 'string') scripts.set(name, { name, text: script, line: lines.get(name) ?? 1 });
  }
  return scripts;
}

function parsed(text: string): { scripts?: object } | undefined {
  try {
    return JSON.parse(text.replace(/^\uFEFF/, '')) as { scripts?: object };
  } catch {
    return undefined;
  }
}

/** The first line that starts with each key, from "scripts" on. */
function linesOfKeys(text: string): Map<string, number> {
  const lines = new Map<string, number>();
  for (const [index, line] of text.split('\n').entries()) {
    const key = /^\s*"([^"]*)"/.exec(line)?.[1];
    if (key === 'scripts') lines.clear();
    if (key !== undefined && !lines.has(key)) lines.set(key, index + 1);
  }
  return lines;
}
