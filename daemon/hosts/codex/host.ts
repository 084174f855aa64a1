import type { CallOutput, Reply } from '../../actions/flow/events.js';
import { MASKED_NOTE } from '../../actions/hidden/wording.js';
import { objectIn, textIn, type Arguments } from '../../common/text.js';
import { callText } from '../../engine/call.js';
import { mcpActions } from '../../engine/mcp.js';
import { patch, permissionReply, shell } from '../hooked/formats.js';
import { hookedHost, type HookedEvent, type ToolFacts } from '../hooked/host.js';
import { CODEX_PLUGIN } from './plugin.js';
import { CODEX } from './program.js';
import { CODEX_SWITCHES } from './switches.js';
import { CODEX_TRANSCRIPT } from './transcript.js';

function factsOf(tool: string, args: Arguments): ToolFacts {
  const { command } = args;
  // The hook is not told a command's `workdir`. The transcript may have it.
  if (tool === 'Bash') return { actions: shell(command), cwdIsGuess: true };
  return { actions: tool === 'apply_patch' ? patch(command) : mcpActions(tool, args) };
}

function eventIn(event: Arguments): HookedEvent {
  const [id, args] = [textIn(event.tool_use_id), objectIn(event.tool_input)];
  switch (event.hook_event_name) {
    case 'PreToolUse':
      return { kind: 'call', id, tool: textIn(event.tool_name), args, remote: event.tool_target_is_remote === true };
    case 'PermissionRequest':
      return { kind: 'card', call: { subject: callText(factsOf(textIn(event.tool_name) || 'Bash', args).actions) } };
    case 'PostToolUse':
      return { kind: 'finish', id, ran: true, exitCode: null, goesOn: false, output: textIn(event.tool_response) };
    case 'Interrupt':
      return { kind: 'stop' };
    case 'SessionStart':
      return { kind: 'start' };
    case 'UserPromptSubmit':
      return { kind: 'prompt' };
    default:
      return { kind: 'other' };
  }
}

function outputIn({ hook_event_name, tool_use_id, tool_response }: Arguments): CallOutput | undefined {
  if (hook_event_name !== 'PostToolUse') return undefined;
  return { callId: textIn(tool_use_id), value: tool_response, canBeReplaced: true };
}

/** Only a block replaces the output, in code mode too. The model then gets the reason, with no exit code. */
function encode(reply: Reply, event: Arguments): object {
  const { masked } = reply;
  if (masked === undefined) return permissionReply(reply, event);
  const reason = `${MASKED_NOTE}\n${textIn(masked) || JSON.stringify(masked)}`;
  return { ...permissionReply(reply, event), decision: 'block', reason };
}

export const CODEX_HOST = hookedHost({
  program: CODEX,
  plugin: CODEX_PLUGIN,
  switches: CODEX_SWITCHES,
  hook: {
    variables: { entry: 'PPID' },
    events: { start: ['SessionStart'], prompt: ['UserPromptSubmit'], call: ['PreToolUse'] },
    shellTools: ['Bash'],
  },
  // Codex takes "ask" for a failed hook, and runs the call.
  asks: false,
  eventIn,
  factsOf,
  outputIn,
  turnOf: (event) => textIn(event.turn_id),
  showsNotice: (event) => !event.agent_id,
  showsBlock: true,
  encode,
  transcripts: CODEX_TRANSCRIPT,
});
