import { resolve } from 'node:path/posix';
import { WRITE, type Reading } from '../engine/invocation.js';
import { isTooLong } from '../engine/limits.js';
import { UNKNOWN } from '../engine/unknown.js';

export const FILE_TOOLS = ['write_file', 'patch'];

export interface FilePlace {
  cwd: string;
  userHome: string;
  /** The file as it stands, or '' if there is none. */
  textOf(path: string): string;
}

export const textIn = (value: unknown): string => (typeof value === 'string' ? value : '');

export function withUserHome(path: string, userHome: string): string {
  return path.replace(/^~(?=\/|$)/, () => userHome);
}

const HEADER = /^\*\*\*\s*(update|add|delete|move)\s+(file|to):\s*(.+)$/gim;
const MAX_HUNKS = 200;

/** Reads `write_file`, and `patch` in both of its modes, as the writes, moves and removals that they are. */
export function readFileTool(
  tool: string,
  args: Record<string, unknown>,
  { cwd, userHome, textOf }: FilePlace,
): Reading {
  const reading: Reading = { invocations: [], writes: [] };
  const trail = [{ name: tool, kind: 'effect' as const }];
  const record = (program: string, paths: string[], stdin = UNKNOWN): void => {
    const words = paths.map((path) => withUserHome(path.trim(), userHome));
    reading.invocations.push({
      program,
      args: words,
      trail,
      cwd,
      stdin,
      remote: false,
      doubtful: false,
      line: 1,
      branches: [],
    });
  };
  const write = (name: string, change: (old: () => string) => string): void => {
    const path = resolve(cwd, withUserHome(name.trim(), userHome));
    const text = reading.writes.length < MAX_HUNKS ? change(() => textOf(path)) : UNKNOWN;
    record(WRITE, [name], text);
    reading.writes.push({ path, text, append: false });
  };

  const path = textIn(args.path);
  if (tool === 'write_file' && path) write(path, () => textIn(args.content));
  if (tool === 'patch' && path && args.mode !== 'patch') {
    write(path, (old) => edit(old(), textIn(args.old_string), textIn(args.new_string), args.replace_all === true));
  }
  const patch = tool === 'patch' ? textIn(args.patch).replaceAll('\r\n', '\n') : '';
  const headers = [...patch.matchAll(HEADER)];
  for (const [index, { 0: line, 1: verb = '', 2: noun, 3: name = '', index: at }] of headers.entries()) {
    const body = patch.slice(at + line.length + 1, headers[index + 1]?.index);
    if (/^delete$/i.test(verb)) record('rm', ['--', name]);
    else if (!/^move$/i.test(verb)) write(name, (old) => applyHunks(/^add$/i.test(verb) ? '' : old(), body));
    else record('mv', ['--', ...(noun === 'to' ? [headers[index - 1]?.[3] ?? '', name] : name.split('->'))]);
  }
  return reading;
}

function edit(text: string, old: string, replacement: string, everywhere = false): string {
  const pieces = old ? text.split(old, everywhere ? undefined : 2) : [];
  if (pieces.length > 1 && pieces.length * replacement.length < 4_000_000) {
    return everywhere ? pieces.join(replacement) : text.replace(old, () => replacement);
  }
  return editLoosely(text.split('\n'), old.trim().split('\n'), replacement.replace(/^\n+|\n$/g, '').split('\n')).join(
    '\n',
  );
}

/** Hermes also finds lines that are indented differently. Where even that fails here, the new lines still count. */
function editLoosely(lines: string[], old: string[], replacement: string[]): string[] {
  const bare = (some: string[]): string => `\n${some.map((line) => line.trim()).join('\n')}\n`;
  const found = old.join('') ? bare(lines).indexOf(bare(old)) : -1;
  const at = found < 0 ? lines.length : bare(lines).slice(0, found).split('\n').length - 1;
  const replaced = new Map((found < 0 ? old : lines.slice(at, at + old.length)).map((line) => [line.trim(), line]));
  if (found < 0) return [...(lines.join('') ? lines : []), ...replacement.filter((line) => !replaced.has(line.trim()))];
  const indentOf = (line = ''): number => line.length - line.trimStart().length;
  const shift = indentOf(lines[at]) - indentOf(replacement[0]);
  const fitted = replacement.map(
    (line) =>
      replaced.get(line.trim()) ?? ' '.repeat(Math.min(200, Math.max(0, indentOf(line) + shift))) + line.trimStart(),
  );
  return [...lines.slice(0, at), ...fitted, ...lines.slice(at + old.length)];
}

function applyHunks(text: string, body: string): string {
  const side = (hunk: string, sign: string): string =>
    hunk
      .split('\n')
      .filter((line) => line.startsWith(sign) || line.startsWith(' '))
      .map((line) => line.slice(1))
      .join('\n');
  const hunks = body.split(/^@@.*$/m, MAX_HUNKS).filter((hunk) => hunk.trim());
  return hunks.reduce(
    (current, hunk) => (isTooLong(current) ? current : edit(current, side(hunk, '-'), side(hunk, '+'))),
    text,
  );
}
