import type { CallOutput } from '../../actions/flow/events.js';
import { numberIn, objectIn, textIn, type Arguments } from '../../common/text.js';
import { mcpActions } from '../../engine/mcp.js';
import { decisionReply, edit, patch, reading, shell, write } from '../hooked/formats.js';
import { hookedHost, type HookedEvent, type ToolFacts } from '../hooked/host.js';
import { OPENCODE_PLUGIN } from './plugin.js';
import { OPENCODE } from './program.js';
import { OPENCODE_SWITCHES } from './switches.js';

// The events come from shim/hosts/opencode.js.

function factsOf(tool: string, args: Arguments): ToolFacts {
  switch (tool) {
    case 'bash':
      return { actions: shell(args.command), folder: args.workdir };
    case 'write':
      return { actions: write(args.filePath, args.content) };
    case 'edit':
      return { actions: edit(args.filePath, args.oldString, args.newString, args.replaceAll) };
    case 'apply_patch':
      return { actions: patch(args.patchText) };
    case 'read':
      return { actions: reading(args.filePath) };
    case 'grep':
      return { actions: reading(args.path, 'searches') };
    case 'glob':
    case 'list':
      return { actions: reading(args.path, 'uses') };
    default:
      // Nothing marks an MCP tool here, but none of OpenCode's own has a `_` in its name, save those above.
      return { actions: tool.includes('_') ? mcpActions(`mcp_${tool}`, args) : [] };
  }
}

function eventIn(event: Arguments): HookedEvent {
  const [id, permission, at] = [textIn(event.call_id), objectIn(event.permission), numberIn(event.at)];
  switch (event.hook_event_name) {
    case 'tool.execute.before':
      return { kind: 'call', id, tool: textIn(event.tool_name), args: objectIn(event.tool_input) };
    case 'permission.asked':
      return { kind: 'card', call: { id: textIn(objectIn(permission.tool).callID), card: textIn(permission.id) }, at };
    case 'permission.replied': {
      const said = permission.reply === 'reject' ? 'no' : 'yes';
      const call = { card: textIn(permission.requestID) };
      return { kind: 'answer', answer: { call, said, at, closesOthers: said === 'no' } };
    }
    case 'tool.execute.after':
      return {
        kind: 'finish',
        id,
        ran: true,
        exitCode: numberIn(event.exit) ?? null,
        goesOn: false,
        output: textIn(event.output),
      };
    case 'comment':
      return { kind: 'comment', text: textIn(event.comment) };
    case 'session.start':
      return { kind: 'start' };
    case 'chat.message':
      return { kind: event.synthetic === true ? 'other' : 'prompt' };
    default:
      return { kind: 'other' };
  }
}

/** The plugin sends a call's whole result only if it was asked to. */
function outputIn({ call_id, result }: Arguments): CallOutput | undefined {
  return result === undefined ? undefined : { callId: textIn(call_id), value: result, canBeReplaced: true };
}

/** `opencode run` rejects every card by itself. Attached to a server, it shows only in a rule of the chat that it made. */
function isHeadless({ subcommand, session_rules: rules }: Arguments): boolean {
  const forbidsQuestions = ({ permission, action }: Arguments): boolean =>
    permission === 'question' && action === 'deny';
  return subcommand === 'run' || (Array.isArray(rules) && rules.map(objectIn).some(forbidsQuestions));
}

export const OPENCODE_HOST = hookedHost({
  program: OPENCODE,
  plugin: OPENCODE_PLUGIN,
  switches: OPENCODE_SWITCHES,
  hook: {
    events: { start: ['session.start'], prompt: ['chat.message'], call: ['tool.execute.before'] },
    shellTools: ['bash'],
    ownToolsWithUnderscore: ['apply_patch'],
  },
  asks: false,
  eventIn,
  factsOf,
  outputIn,
  scratchFolders: () => ['opencode'],
  isUnattended: ({ event }) => isHeadless(event),
  showsNotice: () => true,
  encode: (reply, event) => ({
    ...decisionReply(reply, event),
    wantsOutput: reply.wantsOutput || undefined,
    masked: reply.masked,
  }),
});
