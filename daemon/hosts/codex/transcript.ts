import { fileURLToPath } from 'node:url';
import type { Answer, Moment, TranscriptFormat, TranscriptReader } from '../../actions/flow/events.js';
import { objectIn, textIn, type Arguments } from '../../common/text.js';
import { isOlder } from '../hooked/program.js';
import { jsonIn } from '../hooked/settings.js';

// How Codex writes down a No, and the folder of a call.

/** A person's No ends the turn within this time. An automatic review's refusal does not end it. */
const ABORTS_WITHIN_MS = 2000;
const MAX_CARDS = 100;
/** Older versions write the same for a No, and for a Yes and then Esc during the run. */
const FIRST_TO_WRITE_DECLINED = '0.177.0';
const ABORTED = /^(?:Wall time: .{1,30}\n)?aborted by user(?: after .{1,20})?$/;
const REJECTED_IN_EDITOR = /^.{0,100}rejected by user/;

function pathIn(url: string): string | undefined {
  return url.startsWith('file:///') ? fileURLToPath(url) : undefined;
}

function noOn({ id, cwd }: Arguments, more: Partial<Answer>): Answer {
  return { call: { id: textIn(id) }, said: 'no', cwd: pathIn(textIn(cwd)), ...more };
}

/** In the terminal one No declines every open card, and then ends the turn. The first card to be declined is the person's. */
class DeclineReader implements TranscriptReader {
  private declined: { turn: unknown; at: number; item: Arguments }[] = [];

  constructor(private readonly writesDeclined: boolean) {}

  answersIn(row: Arguments): Answer[] {
    const payload = objectIn(row.payload);
    const { type, turn_id: turn } = payload;
    const at = Date.parse(textIn(row.timestamp)) || Date.now();
    if (type === 'function_call_output' || type === 'custom_tool_call_output') return this.answersInOutput(payload);
    if (type !== 'item_completed' && type !== 'turn_aborted') return [];

    this.declined = this.declined.filter((each) => each.turn === turn);
    const item = objectIn(payload.item);
    if (item.status === 'declined') this.declined = [...this.declined, { turn, at, item }].slice(-MAX_CARDS);
    if (objectIn(item.error).message === 'user cancelled MCP tool call') return [noOn(item, { isGuess: true, at })];
    return type === 'turn_aborted' ? this.firstDeclined(at) : [];
  }

  /** The main agent's `turn_aborted` is written only after its hook has returned. A subagent's has no hook. */
  answersAt(moment: Moment): Answer[] {
    return moment === 'stop' ? this.firstDeclined(Date.now()) : [];
  }

  private firstDeclined(stoppedAt: number): Answer[] {
    const first = this.declined.splice(0).find(({ at }) => stoppedAt - at < ABORTS_WITHIN_MS);
    return first ? [noOn(first.item, { closesOthers: true })] : [];
  }

  private answersInOutput({ type, call_id: id, output }: Arguments): Answer[] {
    if (REJECTED_IN_EDITOR.test(textIn(output))) {
      const item = this.declined.find((each) => each.item.id === id)?.item ?? { id };
      return [noOn(item, { isGuess: true })];
    }
    // A patch takes no time to run, so one that is aborted was on its card.
    const wasOnCard = type === 'custom_tool_call_output' || !this.writesDeclined;
    const isNo = wasOnCard && !this.declined.length && ABORTED.test(textIn(output));
    return isNo ? [noOn({ id }, { isGuess: true, closesOthers: true })] : [];
  }
}

export const CODEX_TRANSCRIPT: TranscriptFormat = {
  telltale: /"declined"|"turn_aborted"|(?:aborted|rejected) by user|user cancelled MCP/,
  newReader(head) {
    const [, version = FIRST_TO_WRITE_DECLINED] = /"cli_version": ?"([^"]{1,40})"/.exec(head) ?? [];
    return new DeclineReader(!isOlder(version, FIRST_TO_WRITE_DECLINED));
  },
  folderIn(row, id) {
    const { type, call_id, arguments: text } = objectIn(row.payload);
    const args = type === 'function_call' && call_id === id ? jsonIn(textIn(text)) : undefined;
    return args === undefined ? undefined : textIn(objectIn(args).workdir) || '.';
  },
};
