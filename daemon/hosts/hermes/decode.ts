import { join, resolve } from 'node:path/posix';
import type { Caller } from '../../../proto/caller.js';
import type { Arguments, Asking, Decoded } from '../../actions/asking.js';
import { textIn, withUserHome } from '../../common/text.js';
import type { Action, MemoryEdit } from '../../engine/request.js';
import { earlierCode, noteCode } from './interpreter.js';
import { noteTyped, typedSoFar, typesIntoProcess } from './typing.js';

// Hermes's tools, as actions.

export const SHELL_TOOL = 'terminal';
export const CODE_TOOL = 'execute_code';
/** Only these follow the terminal into a container or to another machine. */
const BACKEND_TOOLS = [SHELL_TOOL, CODE_TOOL, 'process', 'process_manage', 'write_file', 'patch'];
const STARTS_JOB = ['run', 'run_now', 'trigger', 'resume'];
const MEMORY_VERBS = ['add', 'remove', 'replace', 'patch'] as const;

export function decode(asking: Asking, caller: Caller, tool: string, args: Arguments): Decoded {
  const workdir = tool === SHELL_TOOL ? textIn(args.workdir) : '';
  return {
    actions: actionsOf(asking, caller, tool, args),
    cwd: resolve(asking.cwd, withUserHome(workdir, asking.userHome)),
    variables: { HERMES_HOME: asking.home.path },
    remote: caller.remote && BACKEND_TOOLS.includes(tool),
  };
}

function actionsOf(asking: Asking, caller: Caller, tool: string, args: Arguments): Action[] {
  if (typesIntoProcess(tool, args)) return [{ kind: 'input', text: typedSoFar(asking, args) }];
  const path = textIn(args.path);
  switch (tool) {
    case SHELL_TOOL:
      return [{ kind: 'shell', text: textIn(args.command) }];
    case CODE_TOOL: {
      const text = textIn(args.code);
      const earlier = args.reset === true ? '' : earlierCode(asking, caller.subagent, text);
      return [{ kind: 'code', language: 'python', text, earlier }];
    }
    case 'browser_exec':
      return [{ kind: 'code', language: 'python', text: textIn(args.code) }];
    case 'write_file':
      return path ? [{ kind: 'write', path, text: textIn(args.content) }] : [];
    case 'patch':
      return patchActions(path, args);
    case 'cronjob':
    case 'cronjob_manage':
      return cronActions(args);
    case 'skill_manage':
      return skillActions(asking, caller, args);
    case 'memory':
      return memoryActions(args, caller);
    default:
      return [];
  }
}

/** Notes what a call leaves behind in a program that goes on running. */
export function noteLetThrough(asking: Asking, caller: Caller, tool: string, args: Arguments): void {
  noteTyped(asking, tool, args);
  if (tool !== CODE_TOOL || asking.settings.reach === 'classic') return;
  noteCode(asking, caller.subagent, textIn(args.code), args.reset === true);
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

function skillActions({ home }: Asking, caller: Caller, args: Arguments): Action[] {
  const folders = new Map(Object.entries(caller.skill_folders ?? {}));
  const actions: Action[] = [];
  for (const step of stepsOf(args)) {
    const name = textIn(step.name ?? args.name);
    // An earlier step may have made the skill, in a category.
    const folder = folders.get(name) ?? join(home.path, 'skills', textIn(step.category), name);
    folders.set(name, folder);
    if (!textIn(step.file_path)) continue;
    const path = join(folder, textIn(step.file_path));
    if (step.action === 'write_file') actions.push({ kind: 'write', path, text: textIn(step.file_content) });
    if (step.action === 'patch') actions.push(...patchActions(path, step));
  }
  return actions;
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

function memoryActions(args: Arguments, { memory_edit }: Caller): Action[] {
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
