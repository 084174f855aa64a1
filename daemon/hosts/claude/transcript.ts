import type { Answer, Moment, TranscriptFormat, TranscriptReader } from '../../actions/flow/events.js';
import { objectIn, textIn, type Arguments } from '../../common/text.js';

// How Claude Code writes a No down. Only the `declined-call` row of the newest versions proves that a person gave it.

const REFUSAL = "The user doesn't want to proceed with this tool use.";
/** By then, the row that would tell a stopped run from a refused card has been written. */
const NEXT_ROW_MS = 700;

function commentIn(message: unknown): string | undefined {
  return textIn(message).split(/the user said:\n(.*)/s)[1];
}

/** A No with a comment, which lets the turn go on. */
export function refusalIn(id: string, result: unknown): Answer | undefined {
  const comment = textIn(result).startsWith(REFUSAL) ? commentIn(result) : undefined;
  return comment === undefined ? undefined : { call: { id }, said: 'no', isGuess: true, comment };
}

class RefusalReader implements TranscriptReader {
  /** Older versions write the same row for a No, and for a Yes and then Esc during the run. */
  private unclear: { answer: Answer; readAt: number }[] = [];

  answersIn(row: Arguments): Answer[] {
    if (row.type === 'declined-call') {
      const { id, message } = objectIn(row.call);
      return [{ call: { id: textIn(id) }, said: 'no', comment: commentIn(message) }];
    }
    if (row.type !== 'user') return [];
    if (row.interruptedMessageId) return this.unclear.splice(0).map(({ answer: { call } }) => ({ call, said: 'yes' }));
    const parts = [objectIn(row.message).content].flat().map(objectIn);
    return parts.filter(({ is_error }) => is_error).flatMap((result) => this.answerIn(row, result) ?? []);
  }

  answersAt(moment: Moment): Answer[] {
    const due = this.unclear.filter(({ readAt }) => moment === 'event' || Date.now() - readAt > NEXT_ROW_MS);
    this.unclear = this.unclear.filter((each) => !due.includes(each));
    return due.map(({ answer }) => answer);
  }

  private answerIn(row: Arguments, { tool_use_id, content }: Arguments): Answer | undefined {
    const call = { id: textIn(tool_use_id) };
    const { toolDenialKind: kind, toolCallEnded } = row;
    const answer: Answer = {
      call,
      said: 'no',
      isGuess: true,
      comment: commentIn(content) ?? (textIn(row.userFeedback) || undefined),
    };
    if (toolCallEnded === 'stopped_during_run') return { call, said: 'yes' };
    if (row.entrypoint === 'sdk-cli') return undefined;
    // An editor's deny has the kind of a rule's.
    if (objectIn(row.permissionDecision).source === 'user_reject') return answer;
    if (kind === undefined ? !textIn(content).startsWith(REFUSAL) : kind !== 'user-rejected') {
      return kind === undefined ? undefined : { call, said: 'nothing' };
    }
    if (row.toolDenialBeforeRun || answer.comment) return answer;
    this.unclear.push({ answer, readAt: Date.now() });
    return undefined;
  }
}

export const CLAUDE_TRANSCRIPT: TranscriptFormat = {
  telltale: /"declined-call"|"is_error": ?true|"interruptedMessageId"/,
  newReader: () => new RefusalReader(),
};
