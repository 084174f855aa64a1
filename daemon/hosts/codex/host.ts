import { fileURLToPath } from 'node:url';
import type { Answer, TranscriptReader } from '../../actions/flow/events.js';
import { objectIn, textIn, type Arguments } from '../../common/text.js';
import { mcpActions } from '../../engine/mcp.js';
import { patch, permissionReply, shell } from '../hooked/formats.js';
import { hookedHost, type HookedEvent, type ToolFacts } from '../hooked/host.js';
import { CODEX_PLUGIN } from './plugin.js';
import { CODEX } from './program.js';
import { CODEX_SWITCHES } from './switches.js';

/** A person's No ends the turn within this time. An automatic review's refusal does not end it. */
const ABORTS_WITHIN_MS = 2000;
const MAX_CARDS = 100;

function factsOf(tool: string, args: Arguments): ToolFacts {
  const { command } = args;
  // The hook is not told a command's `workdir`.
  if (tool === 'Bash') return { actions: shell(command), cwdIsGuess: true };
  return { actions: tool === 'apply_patch' ? patch(command) : mcpActions(tool, args) };
}

function eventIn(event: Arguments): HookedEvent {
  const [id, args] = [textIn(event.tool_use_id), objectIn(event.tool_input)];
  switch (event.hook_event_name) {
    case 'PreToolUse':
      return { kind: 'call', id, tool: textIn(event.tool_name), args, remote: event.tool_target_is_remote === true };
    case 'PermissionRequest':
      return { kind: 'card', call: { subject: textIn(args.command) } };
    case 'PostToolUse':
      return { kind: 'finish', id, ran: true, exitCode: null, output: textIn(event.tool_response) };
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
    return [{ call: { id: textIn(id) }, said: 'no', closesOthers: true, cwd: pathIn(textIn(cwd)) }];
  }
}

export const CODEX_HOST = hookedHost({
  program: CODEX,
  plugin: CODEX_PLUGIN,
  switches: CODEX_SWITCHES,
  // Codex takes "ask" for a failed hook, and runs the call.
  asks: false,
  eventIn,
  factsOf,
  turnOf: (event) => textIn(event.turn_id),
  showsNotice: (event) => !event.agent_id,
  encode: permissionReply,
  transcripts: { telltale: /"declined"|"turn_aborted"/, newReader: () => new DeclineReader() },
});
