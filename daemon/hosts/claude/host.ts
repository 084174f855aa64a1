import type { CallOutput } from '../../actions/flow/events.js';
import { numberIn, objectIn, quoteIfNeeded, textIn, type Arguments } from '../../common/text.js';
import { callText, type Action } from '../../engine/call.js';
import { mcpActions } from '../../engine/mcp.js';
import type { FileLines } from '../../guards/hidden/values.js';
import { edit, permissionReply, reading, shell, write } from '../hooked/formats.js';
import { hookedHost, type HookedEvent } from '../hooked/host.js';
import { addNewerEvents, CLAUDE_PLUGIN } from './plugin.js';
import { CLAUDE } from './program.js';
import { CLAUDE_SWITCHES } from './switches.js';
import { CLAUDE_TRANSCRIPT, refusalIn } from './transcript.js';
import { isTooOldToMask } from './version.js';

/** The events whose `systemMessage` the person sees. For the others, Claude Code drops it or gives it to the model. */
const SHOWS_NOTICE = ['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'Stop'];

/** ExitWorktree removes the worktree that the chat is in, and the branch that was made with it. */
function worktreeRemoval({ action, discard_changes }: Arguments, cwd: string): Action[] {
  if (action !== 'remove') return [];
  const [folder = cwd, name] = /^.*\/\.claude\/worktrees\/([^/]+)/s.exec(cwd) ?? [];
  const [force, deletes] = discard_changes === true ? ['--force ', '-D'] : ['', '-d'];
  const branch = name ? ` && git branch ${deletes} ${quoteIfNeeded(`worktree-${name}`)}` : '';
  return shell(`git worktree remove ${force}${quoteIfNeeded(folder)}${branch}`);
}

function actionsOf(tool: string, args: Arguments, cwd: string): Action[] {
  switch (tool) {
    case 'Bash':
    case 'Monitor':
      return shell(args.command);
    case 'PowerShell':
      return [{ kind: 'unread', language: tool, text: textIn(args.command) }];
    case 'ExitWorktree':
      return worktreeRemoval(args, cwd);
    case 'Read':
      return reading(args.file_path);
    case 'Grep':
      return reading(args.path, 'searches');
    case 'Glob':
      return reading(args.path, 'uses');
    case 'Write':
      return write(args.file_path, args.content);
    case 'Edit':
      return edit(args.file_path, args.old_string, args.new_string, args.replace_all);
    case 'NotebookEdit':
      return edit(args.notebook_path, '', args.new_source, false);
    default:
      return mcpActions(tool, args);
  }
}

function linesRead({ file_path, offset, limit }: Arguments): FileLines {
  const first = Math.max(Number(offset) || 1, 1);
  return { path: textIn(file_path), first, last: first + (Number(limit) || Infinity) - 1 };
}

function outputIn(event: Arguments): CallOutput | undefined {
  const { hook_event_name, tool_use_id, tool_response, error, transcript_path } = event;
  const isHostTooOld = (): boolean => isTooOldToMask(textIn(transcript_path));
  const callId = textIn(tool_use_id);
  if (hook_event_name === 'PostToolUse') return { callId, value: tool_response, canBeReplaced: true, isHostTooOld };
  return hook_event_name === 'PostToolUseFailure' ? { callId, value: error, canBeReplaced: false } : undefined;
}

function eventIn(event: Arguments): HookedEvent {
  const [id, tool, args] = [textIn(event.tool_use_id), textIn(event.tool_name), objectIn(event.tool_input)];
  const finish = { kind: 'finish', id, ran: true, ranMs: numberIn(event.duration_ms) } as const;
  switch (event.hook_event_name) {
    case 'PreToolUse':
      return { kind: 'call', id, tool, args, unmaskedRead: tool === 'Read' ? linesRead(args) : undefined };
    case 'PreSkillShellCommand':
      return { kind: 'call', id: '', tool, args };
    case 'PermissionRequest':
      return { kind: 'card', call: { subject: callText(actionsOf(tool, args, textIn(event.cwd))) } };
    case 'PostToolUse': {
      const { stdout, backgroundTaskId } = objectIn(event.tool_response);
      const goesOn = tool === 'Monitor' || args.run_in_background === true || backgroundTaskId !== undefined;
      return { ...finish, exitCode: goesOn ? null : 0, output: textIn(stdout) };
    }
    case 'PostToolUseFailure': {
      const output = textIn(event.error);
      return { ...finish, exitCode: Number(/^Exit code (\d+)/.exec(output)?.[1] ?? 1), output };
    }
    case 'Interrupt':
      return { kind: 'stop', during: event.reason === 'permission_denied' ? 'card' : 'run' };
    case 'PostToolBatch': {
      const calls = [event.tool_calls].flat().map(objectIn);
      const [answer] = calls.flatMap((call) => refusalIn(textIn(call.tool_use_id), call.tool_response) ?? []);
      return answer ? { kind: 'answer', answer } : { kind: 'other' };
    }
    case 'SessionStart':
      return { kind: 'start' };
    case 'UserPromptSubmit':
      return { kind: 'prompt' };
    case 'SessionEnd':
      return { kind: 'end' };
    default:
      return { kind: 'other' };
  }
}

export const CLAUDE_HOST = hookedHost({
  program: CLAUDE,
  plugin: CLAUDE_PLUGIN,
  switches: CLAUDE_SWITCHES,
  hook: {
    variables: { project: 'CLAUDE_PROJECT_DIR', entry: 'CLAUDE_CODE_ENTRYPOINT', agent: 'AI_AGENT' },
    events: { start: ['SessionStart'], prompt: ['UserPromptSubmit'], call: ['PreToolUse', 'PreSkillShellCommand'] },
    shellTools: ['Bash', 'Monitor', 'PowerShell'],
  },
  asks: true,
  eventIn,
  outputIn,
  factsOf: (tool, args, cwd) => ({ actions: actionsOf(tool, args, cwd) }),
  onStart: ({ agent }) => addNewerEvents(/^claude-code_([\d-]{5,20})_/.exec(agent)?.[1]?.replaceAll('-', '.')),
  scratchFolders: ({ event }) => ['claude', 'claude-*', ...[textIn(event.scratchpad_dir) || []].flat()],
  turnOf: (event) => textIn(event.prompt_id),
  isUnattended: ({ event, entry }) => entry === 'sdk-cli' || event.permission_mode === 'dontAsk',
  showsNotice: (event) => !event.agent_id && SHOWS_NOTICE.includes(textIn(event.hook_event_name)),
  encode: (reply, event) =>
    permissionReply(reply, event, reply.masked ? { updatedToolOutput: reply.masked } : undefined),
  transcripts: CLAUDE_TRANSCRIPT,
});
