import type { Arguments, Asking, Decoded } from '../../actions/asking.js';
import { textIn } from '../../common/text.js';
import { numberIn, objectIn, type Adapter, type Happening } from '../hooked/adapter.js';
import { commonFields, decisionReply, edit, localCall, patch, shell, write } from '../hooked/formats.js';
import { OPENCODE } from './program.js';

// The events come from shim/hosts/opencode.js.

function decode(asking: Asking, tool: string, args: Arguments): Decoded {
  switch (tool) {
    case 'bash':
      return localCall(asking, shell(args.command), args.workdir);
    case 'write':
      return localCall(asking, write(args.filePath, args.content));
    case 'edit':
      return localCall(asking, edit(args.filePath, args.oldString, args.newString, args.replaceAll));
    case 'apply_patch':
      return localCall(asking, patch(args.patchText));
    default:
      return localCall(asking, []);
  }
}

function happeningOf(event: Arguments): Happening {
  const [id, permission, at] = [textIn(event.call_id), objectIn(event.permission), numberIn(event.at)];
  switch (event.hook_event_name) {
    case 'tool.execute.before':
      return { kind: 'call', id, tool: textIn(event.tool_name), args: objectIn(event.tool_input) };
    case 'permission.asked':
      return { kind: 'card', call: { id: textIn(objectIn(permission.tool).callID), card: textIn(permission.id) }, at };
    case 'permission.replied': {
      const approved = permission.reply !== 'reject';
      const call = { card: textIn(permission.requestID) };
      return { kind: 'answer', answer: { call, approved, at, closesOthers: !approved } };
    }
    case 'tool.execute.after':
      return { kind: 'finish', callId: id, exitCode: numberIn(event.exit) ?? null, output: textIn(event.output) };
    case 'chat.message':
      return { kind: event.synthetic === true ? 'other' : 'prompt' };
    default:
      return { kind: 'other' };
  }
}

/** `opencode run` rejects every card by itself. Attached to a server, it shows only in a rule of the chat that it made. */
function isHeadless({ subcommand, session_rules: rules }: Arguments): boolean {
  const forbidsQuestions = ({ permission, action }: Arguments): boolean =>
    permission === 'question' && action === 'deny';
  return subcommand === 'run' || (Array.isArray(rules) && rules.map(objectIn).some(forbidsQuestions));
}

export const OPENCODE_ADAPTER: Adapter = {
  program: OPENCODE,
  asks: false,
  shellCall: (command) => ({ tool: 'bash', args: { command } }),
  decode,
  read: (event) => ({
    ...commonFields(event),
    happening: happeningOf(event),
    unattended: isHeadless(event),
    showsNotice: true,
  }),
  reply: decisionReply,
};
