import { fileURLToPath } from 'node:url';
import type { Arguments, Asking, Decoded } from '../../actions/asking.js';
import { textIn } from '../../common/text.js';
import { objectIn, type Adapter, type Answer, type Happening, type TranscriptReader } from '../hooked/adapter.js';
import { commonFields, localCall, patch, permissionReply, shell } from '../hooked/formats.js';
import { CODEX } from './program.js';

/** A person's No ends the turn within this time. An automatic review's refusal does not end it. */
const ABORTS_WITHIN_MS = 2000;
const MAX_CARDS = 100;

function decode(asking: Asking, tool: string, { command }: Arguments): Decoded {
  // The hook is not told a command's `workdir`.
  if (tool === 'Bash') return { ...localCall(asking, shell(command)), cwdIsGuess: true };
  return localCall(asking, tool === 'apply_patch' ? patch(command) : []);
}

function happeningOf(event: Arguments): Happening {
  const [id, args] = [textIn(event.tool_use_id), objectIn(event.tool_input)];
  switch (event.hook_event_name) {
    case 'PreToolUse':
      return { kind: 'call', id, tool: textIn(event.tool_name), args, remote: event.tool_target_is_remote === true };
    case 'PermissionRequest':
      return { kind: 'card', call: { subject: textIn(args.command) } };
    case 'PostToolUse':
      return { kind: 'finish', callId: id, exitCode: null, output: textIn(event.tool_response) };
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

function pathIn(url: string): string | undefined {
  return url.startsWith('file:///') ? fileURLToPath(url) : undefined;
}

/** One No declines every open card, and then ends the turn. The first card to be declined is the person's. */
class DeclineReader implements TranscriptReader {
  private declined: { turn: unknown; at: number; item: Arguments }[] = [];

  answersIn(row: Arguments): Answer[] {
    const { type, turn_id: turn, item } = objectIn(row.payload);
    const at = Date.parse(textIn(row.timestamp)) || Date.now();
    this.declined = this.declined.filter((each) => each.turn === turn);
    if (type === 'item_completed' && objectIn(item).status === 'declined') {
      this.declined = [...this.declined, { turn, at, item: objectIn(item) }].slice(-MAX_CARDS);
    }
    return type === 'turn_aborted' ? this.answersAtStop(at) : [];
  }

  /** The main agent's `turn_aborted` is written only after its hook has returned. A subagent's has no hook. */
  answersAtStop(stoppedAt = Date.now()): Answer[] {
    const first = this.declined.splice(0).find(({ at }) => stoppedAt - at < ABORTS_WITHIN_MS);
    if (!first) return [];
    const { id, cwd } = first.item;
    return [{ call: { id: textIn(id) }, approved: false, closesOthers: true, cwd: pathIn(textIn(cwd)) }];
  }
}

export const CODEX_ADAPTER: Adapter = {
  program: CODEX,
  // Codex takes "ask" for a failed hook, and runs the call.
  asks: false,
  shellCall: (command) => ({ tool: 'Bash', args: { command } }),
  decode,
  read(event) {
    const common = commonFields(event);
    const turn = textIn(event.turn_id) || undefined;
    return { ...common, happening: happeningOf(event), turn, unattended: false, showsNotice: !common.agent };
  },
  reply: permissionReply,
  transcripts: { telltale: /"declined"|"turn_aborted"/, newReader: () => new DeclineReader() },
};
