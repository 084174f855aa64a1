import { resolve } from 'node:path/posix';
import type { Arguments, Asking, Decoded } from '../../actions/asking.js';
import { Recent } from '../../common/recent.js';
import { detached, textIn, withUserHome } from '../../common/text.js';
import type { Action, MemoryEdit } from '../../engine/request.js';

// Hermes's tools, as actions.

export const SHELL_TOOL = 'terminal';
const PROCESS_TOOLS = ['process', 'process_manage'];
const MEMORY_VERBS = ['add', 'remove', 'replace', 'patch'] as const;

/** Text sent to a running process that has not been ended by a newline. */
const unfinishedLines = new Recent<string, string>(1_000_000, (text) => text.length + 1000);

export function decode(asking: Asking, tool: string, args: Arguments): Decoded {
  const workdir = tool === SHELL_TOOL ? textIn(args.workdir) : '';
  return {
    actions: actionsOf(asking, tool, args),
    cwd: resolve(asking.cwd, withUserHome(workdir, asking.userHome)),
    variables: { HERMES_HOME: asking.home.path },
    remote: false,
  };
}

function actionsOf(asking: Asking, tool: string, args: Arguments): Action[] {
  if (typesIntoProcess(tool, args)) return [{ kind: 'input', text: typedSoFar(asking, args) }];
  const path = textIn(args.path);
  switch (tool) {
    case SHELL_TOOL:
      return [{ kind: 'shell', text: textIn(args.command) }];
    case 'execute_code':
      return [{ kind: 'code', language: 'python', text: textIn(args.code) }];
    case 'write_file':
      return path ? [{ kind: 'write', path, text: textIn(args.content) }] : [];
    case 'patch':
      return patchActions(path, args);
    case 'memory':
      return memoryActions(args);
    default:
      return [];
  }
}

function patchActions(path: string, args: Arguments): Action[] {
  const actions: Action[] = [];
  if (path && args.mode !== 'patch') {
    const [old, replacement] = [textIn(args.old_string), textIn(args.new_string)];
    actions.push({ kind: 'edit', path, old, replacement, everywhere: args.replace_all === true });
  }
  if (textIn(args.patch)) actions.push({ kind: 'patch', text: textIn(args.patch) });
  return actions;
}

function memoryActions(args: Arguments): Action[] {
  const target = textIn(args.target).trim().toLowerCase() || 'memory';
  // Hermes itself refuses any other target.
  if (target !== 'user' && target !== 'memory') return [];
  const { operations } = args;
  const isBatch = Array.isArray(operations) ? operations.length > 0 : Boolean(operations);
  const items = isBatch ? [operations].flat() : [args];
  return [{ kind: 'memory', target, edits: items.map((item) => memoryEdit(Object(item) as Arguments)) }];
}

function memoryEdit(item: Arguments): MemoryEdit {
  const action = textIn(item.action).trim().toLowerCase();
  return {
    verb: MEMORY_VERBS.find((verb) => verb === action) ?? 'unknown',
    named: textIn(item.old_text).trim(),
    content: textIn(item.content).trim() || textIn(item.new_text).trim(),
  };
}

function typesIntoProcess(tool: string, { action }: Arguments): boolean {
  return PROCESS_TOOLS.includes(tool) && (action === 'write' || action === 'submit');
}

function processKey({ home }: Asking, args: Arguments): string {
  return `${home.path}\0${textIn(args.session_id).slice(0, 100)}`;
}

function typedSoFar(asking: Asking, args: Arguments): string {
  return (unfinishedLines.get(processKey(asking, args)) ?? '') + textIn(args.data).replaceAll('\r', '\n');
}

/** Notes what a call that is let through leaves on a running process's line. */
export function noteTyped(asking: Asking, tool: string, args: Arguments): void {
  if (!typesIntoProcess(tool, args)) return;
  const typed = typedSoFar(asking, args);
  // Ctrl+C and Ctrl+U throw the line away, as a newline finishes it.
  const end = Math.max(...['\n', '\x03', '\x15'].map((key) => typed.lastIndexOf(key)));
  unfinishedLines.set(processKey(asking, args), args.action === 'submit' ? '' : detached(typed.slice(end + 1)));
}
