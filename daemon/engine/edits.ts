import type { Budget } from './limits.js';

// What a file would hold after an edit tool's change.

interface Edit {
  old: string;
  replacement: string;
  everywhere?: boolean;
}

const MAX_INDENT = 200;

export function edit(text: string, { old, replacement, everywhere }: Edit, budget: Budget): string {
  budget.spend(text.length + old.length + replacement.length);
  if (!old || !text.includes(old)) return editLoosely(text.split('\n'), old.trim().split('\n'), linesOf(replacement));
  if (!everywhere) return text.replace(old, () => replacement);
  const pieces = text.split(old);
  budget.spend(pieces.length * replacement.length);
  return pieces.join(replacement);
}

function linesOf(replacement: string): string[] {
  return replacement.replace(/^\n+/, '').replace(/\n$/, '').split('\n');
}

/** Hosts also find lines that are indented differently. Where even that fails here, the new lines still count. */
function editLoosely(lines: string[], old: string[], replacement: string[]): string {
  const at = indexIgnoringIndent(lines, old);
  if (at === undefined) {
    const unchanged = new Set(old.map((line) => line.trim()));
    const added = replacement.filter((line) => !unchanged.has(line.trim()));
    return [...(lines.join('') ? lines : []), ...added].join('\n');
  }
  const replaced = new Map(lines.slice(at, at + old.length).map((line) => [line.trim(), line]));
  const shift = indentOf(lines[at]) - indentOf(replacement[0]);
  const fitted = replacement.map((line) => replaced.get(line.trim()) ?? shifted(line, shift));
  return [...lines.slice(0, at), ...fitted, ...lines.slice(at + old.length)].join('\n');
}

function indexIgnoringIndent(lines: string[], sought: string[]): number | undefined {
  const bare = (some: string[]): string => `\n${some.map((line) => line.trim()).join('\n')}\n`;
  const text = bare(lines);
  const offset = sought.join('') ? text.indexOf(bare(sought)) : -1;
  return offset < 0 ? undefined : text.slice(0, offset).split('\n').length - 1;
}

function indentOf(line = ''): number {
  return line.length - line.trimStart().length;
}

function shifted(line: string, shift: number): string {
  const indent = Math.min(MAX_INDENT, Math.max(0, indentOf(line) + shift));
  return ' '.repeat(indent) + line.trimStart();
}

/** The lines of a hunk before (`-`) or after (`+`) it is applied. */
function sideOf(hunk: string, sign: '-' | '+'): string {
  return hunk
    .split('\n')
    .filter((line) => line.startsWith(sign) || line.startsWith(' '))
    .map((line) => line.slice(1))
    .join('\n');
}

export function applyHunks(text: string, body: string, budget: Budget): string {
  const hunks = body.split(/^@@.*$/m).filter((hunk) => hunk.trim());
  return hunks.reduce(
    (now, hunk) => edit(now, { old: sideOf(hunk, '-'), replacement: sideOf(hunk, '+') }, budget),
    text,
  );
}
