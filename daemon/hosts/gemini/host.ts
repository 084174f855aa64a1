import { readdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { Answer, CallOutput, Reply } from '../../actions/flow/events.js';
import { MASKED_NOTE } from '../../actions/hidden/wording.js';
import { digestOf } from '../../common/digest.js';
import { commandOfProcess } from '../../common/processes.js';
import { numberIn, objectIn, textIn, type Arguments } from '../../common/text.js';
import type { Action } from '../../engine/call.js';
import { mcpActions } from '../../engine/mcp.js';
import type { FileLines } from '../../guards/hidden/values.js';
import { isMcpName } from '../../programs/mcp.js';
import type { CallName } from '../../state/open-calls.js';
import { decisionReply, edit, reading, shell, write } from '../hooked/formats.js';
import { hookedHost, type HookedEvent, type HookPost, type ToolFacts } from '../hooked/host.js';
import { folderOf } from '../hooked/program.js';
import { GEMINI_PLUGIN, GEMINI_TOOLS } from './plugin.js';
import { GEMINI } from './program.js';
import { GEMINI_SWITCHES } from './switches.js';

const SHELL_TOOL = 'run_shell_command';
const SHOWS_NOTICE = ['SessionStart', 'BeforeAgent', 'BeforeTool', 'AfterTool', 'AfterAgent'];
const MAX_SUBAGENTS = 200;
/** How much of a long output to keep: as much as Gemini CLI itself would. It does not cut a hook's reason. */
const KEPT = { head: 8000, tail: 32_000 };

const loosely = (actions: Action[]): Action[] => actions.map((action) => ({ ...action, isLoose: true }));

function factsOf(tool: string, args: Arguments): ToolFacts {
  switch (tool) {
    case SHELL_TOOL:
      return { actions: shell(args.command), folder: args.dir_path };
    case 'write_file':
      return { actions: loosely(write(args.file_path, args.content)) };
    case 'replace':
      return { actions: loosely(edit(args.file_path, args.old_string, args.new_string, args.allow_multiple)) };
    case 'read_file':
      // Gemini CLI takes `@a` for `a`.
      return { actions: reading(textIn(args.file_path).replace(/^@(?![^/]{0,200}\/)/, '')) };
    case 'grep_search':
      return { actions: reading(args.dir_path, 'searches') };
    case 'list_directory':
      return { actions: reading(args.dir_path, 'uses') };
    default:
      return { actions: mcpActions(tool, args) };
  }
}

/** The hooks give a call no id. A path is made absolute between them, so only its last name is the same in both. */
function idOf(tool: string, args: Arguments): string {
  if (isMcpName(tool)) return digestOf(JSON.stringify([tool, args]));
  return digestOf(JSON.stringify([args.command, args.dir_path, basename(textIn(args.file_path).replace(/^@/, ''))]));
}

/** A card gives a command without its folder. */
function nameOf(tool: string, args: Arguments): CallName {
  const isShell = args.command !== undefined && !isMcpName(tool);
  return isShell ? { subject: textIn(args.command) } : { id: idOf(tool, args) };
}

function linesRead({ file_path, start_line, end_line }: Arguments): FileLines {
  return { path: textIn(file_path).replace(/^@/, ''), first: numberIn(start_line), last: numberIn(end_line) };
}

function outputIn({ hook_event_name, tool_name, tool_input, tool_response }: Arguments): CallOutput | undefined {
  if (hook_event_name !== 'AfterTool') return undefined;
  const { llmContent, error } = objectIn(tool_response);
  // The output is a text, or a list of parts. Of a call that has failed, the model may get the error instead.
  const parts = [llmContent, objectIn(error).message].flat().map((part) => textIn(part) || textIn(objectIn(part).text));
  const value = [...new Set(parts)].filter(Boolean).join('\n');
  return { callId: idOf(textIn(tool_name), objectIn(tool_input)), value, canBeReplaced: true };
}

function shortened(output: string): string {
  const omitted = output.length - KEPT.head - KEPT.tail;
  if (omitted <= 0) return output;
  return `${output.slice(0, KEPT.head)}\n... [${omitted} characters omitted] ...\n${output.slice(-KEPT.tail)}`;
}

/** Only a refusal replaces the output. The exit code is part of its text. */
function encode(reply: Reply, event: Arguments): object {
  if (reply.masked === undefined) return decisionReply(reply, event);
  const reason = [MASKED_NOTE, shortened(textIn(reply.masked)), reply.context ?? ''].join('\n').trim();
  return decisionReply({ ...reply, verdict: 'block', message: reason }, event);
}

function eventIn(event: Arguments): HookedEvent {
  const [tool, args] = [textIn(event.tool_name), objectIn(event.tool_input)];
  switch (event.hook_event_name) {
    case 'BeforeTool':
      return {
        kind: 'call',
        id: idOf(tool, args),
        tool,
        args,
        unmaskedRead: tool === 'read_file' ? linesRead(args) : undefined,
      };
    case 'Notification': {
      const { type, command, filePath, serverName, toolName } =
        event.notification_type === 'ToolPermission' ? objectIn(event.details) : {};
      if (type === 'mcp') return { kind: 'card', call: { tool: `mcp_${textIn(serverName)}_${textIn(toolName)}` } };
      const isCard = type === 'exec' || type === 'edit';
      return isCard ? { kind: 'card', call: nameOf('', { command, file_path: filePath }) } : { kind: 'other' };
    }
    case 'AfterTool': {
      // A read of the same file would be taken for the end of its edit.
      if (!GEMINI_TOOLS.test(tool)) return { kind: 'other' };
      const { llmContent, error } = objectIn(event.tool_response);
      const output = textIn(llmContent);
      const exitCode = Number(/^Exit Code: (\d+)$/m.exec(output)?.[1] ?? (error ? 1 : 0));
      return {
        kind: 'finish',
        id: idOf(tool, args),
        ran: true,
        exitCode: args.is_background ? null : exitCode,
        output,
      };
    }
    case 'SessionStart':
      return { kind: 'start' };
    case 'BeforeAgent':
      return { kind: 'prompt' };
    case 'SessionEnd':
      return { kind: 'end' };
    default:
      return { kind: 'other' };
  }
}

function isDenied({ status, result }: Arguments): boolean {
  const errors = [result].flat().map((part) => objectIn(objectIn(objectIn(part).functionResponse).response).error);
  const saysSo = errors.some((error) => textIn(error).endsWith('User denied execution.'));
  return status === 'cancelled' && saysSo;
}

/** A message is written again whenever it changes, so a call's time tells an old Deny from this card's. */
function answersIn({ type, toolCalls }: Arguments): Answer[] {
  const denied = type === 'gemini' && Array.isArray(toolCalls) ? toolCalls.map(objectIn).filter(isDenied) : [];
  return denied.map(({ name, args, timestamp }) => ({
    call: nameOf(textIn(name), objectIn(args)),
    said: 'no',
    writtenAt: Date.parse(textIn(timestamp)) || undefined,
  }));
}

/** A subagent's rows are in a folder beside its parent's file, which no hook names. */
async function filesFor(transcript: string, session: string): Promise<string[]> {
  const folder = join(dirname(transcript), basename(session));
  const names = await readdir(folder).catch(() => []);
  return [transcript, ...names.slice(0, MAX_SUBAGENTS).map((name) => join(folder, name))];
}

/** The hook gives Gemini CLI's process id, since nothing in an event tells how it was started. */
function gapIn({ entry }: HookPost): string | undefined {
  const isInEditor = /^\d{1,9}$/.test(entry) && / --(experimental-)?acp\b/.test(commandOfProcess(Number(entry)));
  return isInEditor
    ? 'scar cannot guard this chat, because Gemini CLI in an editor (--acp) tells it of no tool call.'
    : undefined;
}

export const GEMINI_HOST = hookedHost({
  program: GEMINI,
  plugin: GEMINI_PLUGIN,
  switches: GEMINI_SWITCHES,
  hook: {
    variables: { entry: 'PPID' },
    events: { start: ['SessionStart'], prompt: ['BeforeAgent'], call: ['BeforeTool'] },
    shellTools: [SHELL_TOOL],
  },
  // "ask" hangs a headless run, and a hook cannot tell that it is in one.
  asks: false,
  eventIn,
  factsOf,
  outputIn,
  gapIn,
  scratchFolders: ({ userHome, variables }) => [join(folderOf(GEMINI, userHome, variables), 'tmp')],
  showsNotice: (event) => SHOWS_NOTICE.includes(textIn(event.hook_event_name)),
  encode,
  transcripts: { telltale: /User denied execution\./, filesFor, newReader: () => ({ answersIn }) },
});
