import type { Reach } from '../../proto/settings.js';
import type { Arguments } from '../common/text.js';
import type { Caller } from './caller.js';
import type { Language } from './code/effect.js';

export const MEMORY_TARGETS = ['user', 'memory'] as const;

/** The owner's profile, or the agent's own notes. */
export type MemoryTarget = (typeof MEMORY_TARGETS)[number];

export interface MemoryEdit {
  /** `replace` swaps a whole entry, and `patch` one span of it. */
  verb: 'add' | 'remove' | 'replace' | 'patch' | 'unknown';
  /** Text that picks out the entry. */
  named: string;
  content: string;
}

export interface CodeAction {
  kind: 'code';
  language: Language;
  text: string;
  /** Code that the same interpreter has already run, and whose definitions may still be there. */
  earlier?: string;
}

/** A file that a scheduler will run later, when no hook fires. See `HostRules.scheduledScripts`. */
export interface ScriptAction {
  kind: 'script';
  path: string;
  language: Language | 'shell';
  cwd: string;
  text: string;
  /** The script's text before this call. What that text already ran does not count. */
  before?: string;
}

/** Makes, changes or starts a scheduled job. Only the host's rules can find the scripts behind it. */
export interface JobAction {
  kind: 'job';
  /** The job's id or name; empty for a new one. */
  job: string;
  /** The scripts as the call names them. If there are none, the job keeps those that it has. */
  scripts: string[];
  cwd: string;
}

/** A call to an MCP tool, under the name that its host gives it. */
export interface ToolAction {
  kind: 'tool';
  name: string;
  args: Arguments;
}

export type RunAction =
  | { kind: 'shell'; text: string }
  | CodeAction
  | ScriptAction
  | ToolAction
  /** Typed into a process that is already running, in a folder that is not known. */
  | { kind: 'input'; text: string };

/** `isLoose` says that the host corrects a path that leads nowhere: see loose-paths.ts. */
export type FileAction =
  | { kind: 'write'; path: string; text: string; isLoose?: boolean }
  | { kind: 'edit'; path: string; old: string; replacement: string; everywhere: boolean; isLoose?: boolean }
  /** In the `*** Begin Patch` form. */
  | { kind: 'patch'; text: string };

/** A tool shows or searches a file or folder. For a tool that only lists names, the kind is `uses`. */
export interface ReadAction {
  kind: 'read';
  path: string;
  use: 'shows' | 'searches' | 'uses';
}

export interface MemoryAction {
  kind: 'memory';
  target: MemoryTarget;
  edits: MemoryEdit[];
  /** The one verb by which this host changes an entry, if that is known. */
  editVerb?: 'replace' | 'patch';
}

/** What a tool call would do, in no host's words. */
export type Action =
  | RunAction
  | FileAction
  | JobAction
  | MemoryAction
  | ReadAction
  /** A command in a language that scar does not read. */
  | { kind: 'unread'; language: string; text: string };

/** One tool call, as plain data. */
export interface Call {
  /** The host's name for the tool. It is only shown, and compared with a ledger row's. */
  tool: string;
  actions: Action[];
  /** The folder that the call starts in; UNKNOWN if the host does not say. */
  cwd: string;
  /** The host does not pass on a folder that the call names, so `cwd` is only the usual one. */
  cwdIsGuess?: boolean;
  /** The folder that the chat works in. */
  workspace: string;
  userHome: string;
  /** The environment that its commands are known to have. */
  variables: Record<string, string>;
  /** The call's paths are those of a container or another machine. */
  remote: boolean;
  /** Changes each time the person speaks. Empty if the host cannot tell, as in a subagent. */
  turn: string;
  /** Empty for a call that is only checked, or whose end will not be reported. */
  callId: string;
  /** Code that is still running made this call. */
  nested: boolean;
  caller: Caller;
  /** The call's text after the host's own redactor, if the host has one. Whatever scar stores is taken from this. */
  masked?: string;
  /** The text of the arguments that hand-written ledger rows name. */
  fields: Record<string, string>;
  /** All the text in its arguments. It is given only while the ledger cannot be read. */
  argumentText?: string;
}

export function runsSomething(action: Action): action is RunAction {
  return ['shell', 'code', 'input', 'script', 'tool'].includes(action.kind);
}

export function editsFile(action: Action): action is FileAction {
  return ['write', 'edit', 'patch'].includes(action.kind);
}

/** The actions that a scar on the shell applies to. */
export function comparedActions({ actions }: Call, reach: Reach): Action[] {
  return actions.filter((action) => (reach === 'deep' ? runsSomething(action) : action.kind === 'shell'));
}

function textOfAction(action: Action): string {
  if ('path' in action) return action.path;
  if (action.kind === 'job') return [action.job, ...action.scripts].join(' ').trim();
  if (action.kind === 'tool') return `${action.name} ${JSON.stringify(action.args)}`;
  if (action.kind !== 'memory') return action.text;
  return action.edits
    .map(({ verb, named, content }) => `${verb}: ${verb === 'remove' ? named : content || named}`)
    .join(' | ');
}

/** The command, code, path or memory edit that a preview is made from. */
export function callText(actions: Action[]): string {
  return actions.map(textOfAction).join('\n');
}
