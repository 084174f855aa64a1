import { resolve } from 'node:path/posix';
import { withUserHome } from '../common/text.js';
import { isKnown, UNKNOWN } from '../common/unknown.js';
import { WRITE } from '../programs/program.js';
import type { Call, FileAction } from './call.js';
import { applyHunks, edit } from './edits.js';
import type { Reading } from './invocation.js';
import { Budget, PastLimit } from './limits.js';

const HEADER = /^\*\*\*[ \t]*(update|add|delete|move)[ \t]+(file|to):(.*)$/gim;

interface PatchSection {
  verb: string;
  /** `file`, or `to` for the second half of an update that also moves. */
  noun: string;
  name: string;
  body: string;
}

function sectionsOf(patch: string): PatchSection[] {
  const headers = [...patch.matchAll(HEADER)];
  return headers.map((header, position) => {
    const [line, verb = '', noun = '', name = ''] = header;
    const body = patch.slice(header.index + line.length + 1, headers[position + 1]?.index);
    return { verb: verb.toLowerCase(), noun: noun.toLowerCase(), name, body };
  });
}

/** Reads a file tool's call as the writes, moves and removals that it is. `textOf` gives a file as it stands. */
export function readFileAction(action: FileAction, call: Call, textOf: (path: string) => string): Reading {
  const { cwd, userHome, remote, tool } = call;
  const reading: Reading = { invocations: [], writes: [] };
  const budget = new Budget();
  const pathIn = (name: string): string => withUserHome(name.trim(), userHome);

  function record(program: string, names: string[], stdin = UNKNOWN): void {
    const trail = [{ name: tool, kind: 'effect' as const }];
    const certain = { doubtful: false, line: 1, branches: [] };
    reading.invocations.push({ program, args: names.map(pathIn), trail, cwd, stdin, remote, ...certain });
  }

  /** Once the budget is spent the text is unknown, but the path is still judged. */
  function write(name: string, change: (old: () => string) => string): void {
    const path = resolve(cwd, pathIn(name));
    const isLocal = !remote && (isKnown(cwd) || pathIn(name).startsWith('/'));
    let text = UNKNOWN;
    try {
      budget.spend(name.length);
      text = change(() => (isLocal ? textOf(path) : ''));
    } catch (error) {
      if (!(error instanceof PastLimit)) throw error;
    }
    record(WRITE, [name], text);
    if (isLocal) reading.writes.push({ path, text, append: false });
  }

  function apply({ verb, noun, name, body }: PatchSection, previous?: PatchSection): void {
    if (verb === 'delete') record('rm', ['--', name]);
    else if (verb === 'add') write(name, () => applyHunks('', body, budget));
    else if (verb === 'update') write(name, (old) => applyHunks(old(), body, budget));
    else if (noun === 'file') record('mv', ['--', ...name.split('->')]);
    else {
      const source = previous?.name ?? '';
      record('mv', ['--', source, name]);
      write(name, () => applyHunks(reading.writes.at(-1)?.text ?? '', body, budget));
    }
  }

  if (action.kind === 'write') write(action.path, () => action.text);
  else if (action.kind === 'edit') write(action.path, (old) => edit(old(), action, budget));
  else {
    const sections = sectionsOf(action.text.replaceAll('\r\n', '\n')).filter(({ name }) => name.trim());
    sections.forEach((section, position) => apply(section, sections[position - 1]));
  }
  return reading;
}
