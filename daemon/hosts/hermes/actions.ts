import { join, resolve } from 'node:path/posix';
import type { ReportedCaller } from '../../../proto/caller.js';
import { newCall } from '../../actions/calls.js';
import { oneLine, textIn, withUserHome, type Arguments } from '../../common/text.js';
import type { Action, Call, MemoryEdit } from '../../engine/call.js';
import type { Caller } from '../../engine/caller.js';
import { mcpActions } from '../../engine/mcp.js';
import type { Home } from '../../state/home.js';
import { SHELL_TOOL } from '../../state/scars/scar.js';
import { reading } from '../hooked/formats.js';
import { earlierCode, interpreterKey, noteCode } from './interpreter.js';
import { noteTyped, typedSoFar, typesIntoProcess } from './typing.js';

// Hermes's tools, as actions.

export const CODE_TOOL = 'execute_code';
/** Only these follow the terminal into a container or to another machine. */
const BACKEND_TOOLS = [SHELL_TOOL, CODE_TOOL, 'process', 'process_manage', 'write_file', 'patch'];
const STARTS_JOB = ['run', 'run_now', 'trigger', 'resume'];
const MEMORY_VERBS = ['add', 'remove', 'replace', 'patch'] as const;

/** Where a tool is called. */
export interface Sender {
  home: Home;
  caller: Caller;
  reported: ReportedCaller;
}

export function hermesCall(sender: Sender, tool: string, args: Arguments, facts: Partial<Call> = {}): Call {
  const { home, caller } = sender;
  const workdir = tool === SHELL_TOOL ? textIn(args.workdir) : '';
  return newCall(home, caller, args, {
    tool,
    actions: actionsOf(sender, tool, args),
    cwd: resolve(caller.cwd, withUserHome(workdir, caller.userHome)),
    remote: caller.remote && BACKEND_TOOLS.includes(tool),
    ...facts,
  });
}

export function actionsOf(sender: Sender, tool: string, args: Arguments): Action[] {
  const { home, caller, reported } = sender;
  if (typesIntoProcess(tool, args)) return [{ kind: 'input', text: typedSoFar(home, args) }];
  const path = textIn(args.path);
  switch (tool) {
    case SHELL_TOOL:
      return [{ kind: 'shell', text: textIn(args.command) }];
    case CODE_TOOL: {
      const text = textIn(args.code);
      const earlier = args.reset === true ? '' : earlierCode(interpreterKey(home, caller, reported.subagent), text);
      return [{ kind: 'code', language: 'python', text, earlier }];
    }
    case 'browser_exec':
      return [{ kind: 'code', language: 'python', text: textIn(args.code) }];
    case 'write_file':
      return path ? [{ kind: 'write', path, text: textIn(args.content) }] : [];
    case 'read_file':
      return reading(path);
    case 'search_files':
      return reading(path, args.target === 'files' ? 'uses' : 'searches');
    case 'patch':
      return patchActions(path, args);
    case 'cronjob':
    case 'cronjob_manage':
      return cronActions(args);
    case 'skill_manage':
      return skillActions(sender, args);
    case 'memory':
      return memoryActions(args, reported);
    default:
      return mcpActions(tool, args);
  }
}

/** Notes what a call leaves behind in a program that goes on running. */
export function noteLetThrough({ home, caller, reported }: Sender, tool: string, args: Arguments): void {
  noteTyped(home, tool, args);
  if (tool !== CODE_TOOL) return;
  noteCode(interpreterKey(home, caller, reported.subagent), textIn(args.code), args.reset === true);
}

function cronActions(args: Arguments): Action[] {
  const verb = textIn(args.action).trim().toLowerCase();
  const named = [args.script, args.monitor, args.monitor_script].map((name) => textIn(name).trim());
  const scripts = named.filter((name) => name && !/^https?:\/\//i.test(name));
  const job = textIn(args.job_id).trim();
  const cwd = textIn(args.workdir);
  if (verb === 'create') return scripts.length ? [{ kind: 'job', job: '', scripts, cwd }] : [];
  if (verb === 'update') return scripts.length || cwd ? [{ kind: 'job', job, scripts, cwd }] : [];
  return STARTS_JOB.includes(verb) ? [{ kind: 'job', job, scripts: [], cwd: '' }] : [];
}

/** A tool that takes a batch also takes one step's arguments by themselves. */
function stepsOf(args: Arguments): Arguments[] {
  const { operations } = args;
  const isBatch = Array.isArray(operations) ? operations.length > 0 : Boolean(operations);
  return isBatch ? [operations].flat().map((step) => Object(step) as Arguments) : [args];
}

function skillActions({ home, reported }: Sender, args: Arguments): Action[] {
  const folders = new Map(Object.entries(reported.skill_folders ?? {}));
  const actions: Action[] = [];
  for (const step of stepsOf(args)) {
    const name = textIn(step.name ?? args.name);
    // An earlier step may have made the skill, in a category.
    const folder = folders.get(name) ?? join(home.path, 'skills', textIn(step.category), name);
    folders.set(name, folder);
    if (step.action === 'delete' && name) actions.push(deletionOf(`${folder}/**`));
    if (!textIn(step.file_path)) continue;
    const path = join(folder, textIn(step.file_path));
    if (step.action === 'write_file') actions.push({ kind: 'write', path, text: textIn(step.file_content) });
    if (step.action === 'remove_file') actions.push(deletionOf(path));
    if (step.action === 'patch') actions.push(...patchActions(path, step));
  }
  return actions;
}

function deletionOf(path: string): Action {
  return { kind: 'patch', text: `*** Delete File: ${oneLine(path)}` };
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

function memoryActions(args: Arguments, { memory_edit }: ReportedCaller): Action[] {
  const target = textIn(args.target).trim().toLowerCase() || 'memory';
  // Hermes itself refuses any other target.
  if (target !== 'user' && target !== 'memory') return [];
  return [{ kind: 'memory', target, edits: stepsOf(args).map(memoryEdit), editVerb: memory_edit }];
}

function memoryEdit(item: Arguments): MemoryEdit {
  const action = textIn(item.action).trim().toLowerCase();
  return {
    verb: MEMORY_VERBS.find((verb) => verb === action) ?? 'unknown',
    named: textIn(item.old_text).trim(),
    content: textIn(item.content).trim() || textIn(item.new_text).trim(),
  };
}
