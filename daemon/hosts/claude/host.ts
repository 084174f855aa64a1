import type { Answer } from '../../actions/flow/events.js';
import { numberIn, objectIn, textIn, type Arguments } from '../../common/text.js';
import { callText, type Action } from '../../engine/call.js';
import { mcpActions } from '../../engine/mcp.js';
import { edit, permissionReply, shell, write } from '../hooked/formats.js';
import { hookedHost, type HookedEvent } from '../hooked/host.js';
import { CLAUDE_PLUGIN } from './plugin.js';
import { CLAUDE } from './program.js';
import { CLAUDE_SWITCHES } from './switches.js';

/** Claude Code drops a `systemMessage` from the others, or shows it only with a subagent's work. */
const SHOWS_NOTICE = ['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'PostToolBatch', 'Stop'];

function actionsOf(tool: string, args: Arguments): Action[] {
  switch (tool) {
    case 'Bash':
    case 'Monitor':
      return shell(args.command);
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

function eventIn(event: Arguments): HookedEvent {
  const [id, tool, args] = [textIn(event.tool_use_id), textIn(event.tool_name), objectIn(event.tool_input)];
  const finish = { kind: 'finish', id, ran: true, ranMs: numberIn(event.duration_ms) } as const;
  switch (event.hook_event_name) {
    case 'PreToolUse':
      return { kind: 'call', id, tool, args };
    case 'PreSkillShellCommand':
      return { kind: 'call', id: '', tool, args };
    case 'PermissionRequest':
      return { kind: 'card', call: { subject: callText(actionsOf(tool, args)) } };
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
      return { kind: event.reason === 'permission_denied' ? 'stop' : 'other' };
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

/** Only a person's No leaves this row. A result row's `user-rejected` is also set by `-p`, and by Esc during a run. */
function answersIn(row: Arguments): Answer[] {
  const call = objectIn(row.call);
  const [, comment] = textIn(call.message).split(/the user said:\n(.*)/s);
  return row.type === 'declined-call' ? [{ call: { id: textIn(call.id) }, said: 'no', comment }] : [];
}

export const CLAUDE_HOST = hookedHost({
  program: CLAUDE,
  plugin: CLAUDE_PLUGIN,
  switches: CLAUDE_SWITCHES,
  asks: true,
  eventIn,
  factsOf: (tool, args) => ({ actions: actionsOf(tool, args) }),
  turnOf: (event) => textIn(event.prompt_id),
  isUnattended: ({ event, entry }) => entry === 'sdk-cli' || event.permission_mode === 'dontAsk',
  showsNotice: (event) => !event.agent_id && SHOWS_NOTICE.includes(textIn(event.hook_event_name)),
  encode: permissionReply,
  transcripts: { telltale: /"declined-call"/, newReader: () => ({ answersIn }) },
});
