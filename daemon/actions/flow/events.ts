import type { Arguments } from '../../common/text.js';
import type { Caller } from '../../engine/caller.js';
import type { Call } from '../../engine/call.js';
import type { Decision } from '../../guards/decide.js';
import type { Finding } from '../../guards/finding.js';
import type { Ending } from '../../guards/finish.js';
import type { FileLines } from '../../guards/hidden/values.js';
import type { AnsweredCard } from '../../state/approval-log.js';
import type { CallName } from '../../state/open-calls.js';
import type { BareRm, Taught } from '../learn.js';

// What a host tells scar and what scar replies, in no host's words.

/** What became of a card. */
export interface Answer {
  call: CallName;
  /** `nothing` is a card that closed without the person's word: it ran out, or a rule answered it. */
  said: 'yes' | 'no' | 'nothing';
  /** A rule or a model has said Yes in the person's place. */
  isAutomatic?: boolean;
  /** The host shows only that the call was refused, and not that a person did it. */
  isGuess?: boolean;
  /** What the person wrote with a No. */
  comment?: string;
  /** When it was given, in Unix milliseconds, if the host says. */
  at?: number;
  /** When its row was first written, where rows are repeated. */
  writtenAt?: number;
  /** The host closes this agent's other cards with it, and nobody said No to those. */
  closesOthers?: boolean;
  /** The call's folder, where the hook did not give it. */
  cwd?: string;
  /** From a host that reports its cards only once they are answered. */
  card?: ReportedCard;
}

export interface ReportedCard {
  /** The same on every attempt to deliver the answer. */
  deliveryId: string;
  /** The call that was refused, if a No on this card can teach anything. */
  refused?: Call;
  bareRm: BareRm;
  /** The call may go on, or has run up to the card. The host will report its end. */
  goesOn: boolean;
  /** In the host's own terms, which count a refusal by a rule as denied. */
  outcome: string;
  /** Absent if an earlier attempt has reached the approval log. */
  forLog?: AnsweredCard;
}

/** What a host says when a call ends. */
export interface Finish extends Ending {
  output: string;
  /** How long it ran, without the time on a card. */
  ranMs?: number;
  /** The call may still be running. That is assumed for a call that ran and has no exit code. */
  goesOn?: boolean;
}

/** What the model is about to get from a call. */
export interface CallOutput {
  callId: string;
  /** Any JSON value. */
  value: unknown;
  canBeReplaced: boolean;
  /** Whether this version of the host ignores the replacement. It is asked only of an output that holds a value. */
  isHostTooOld?: () => boolean;
}

export type HostEvent =
  /**
   * `onLetThrough` records what the call leaves in a running program of the host's, such as an interpreter.
   * `unmaskedRead` is what the call reads, if no hook will see its output.
   */
  | { kind: 'call'; call: Call; idInHost?: string; onLetThrough?(): void; unmaskedRead?: FileLines }
  /** The doctor's call, which gets a real decision and leaves no record. */
  | { kind: 'probe'; call: Call }
  /** The agent wants to forget a scar. */
  | { kind: 'forget'; call: Call; id: number }
  | { kind: 'card'; call: CallName; at?: number }
  | { kind: 'answer'; answer: Answer }
  | ({ kind: 'finish'; id: string; comment?: string } & Finish)
  /** What the person wrote with their latest No. */
  | { kind: 'comment'; text: string }
  /** The person speaks. */
  | { kind: 'prompt'; turn?: string }
  /**
   * The person has ended the turn, often just before a No is written down. Some hosts say whether that was at a card or
   * during a run.
   */
  | { kind: 'stop'; during?: 'card' | 'run' }
  | { kind: 'start' | 'end' | 'other' };

/** How one host writes a No down. */
export interface TranscriptFormat {
  /** Only the lines that match are parsed. */
  telltale: RegExp;
  /** The files that may hold the answer to a card whose event named this one. */
  filesFor?(transcript: string, session: string): Promise<string[]>;
  /** `head` is how the file starts. */
  newReader(head: string): TranscriptReader;
  /** The folder that a row gives a call, `.` if it names none. Undefined if the row is not that call's. */
  folderIn?(row: Arguments, id: string): string | undefined;
}

/** Is given the rows of one file, in order. */
export interface TranscriptReader {
  answersIn(row: Arguments): Answer[];
  /** The answers that follow from all the rows so far, for a host in which no single row decides. */
  answersAt?(moment: Moment): Answer[];
}

/** Why a transcript is read: time has passed, the chat has gone on, or the person has stopped the turn. */
export type Moment = 'look' | 'event' | 'stop';

/** Where a host writes down the answers that fire no hook. */
export interface Transcript {
  file: string;
  session: string;
  /** The host's own folders. Nothing outside them is read. */
  folders: string[];
  format: TranscriptFormat;
}

/** One event, with all that came with it. */
export interface HookRequest {
  event: HostEvent;
  output?: CallOutput;
  caller: Caller;
  /** Empty for the chat's main agent. */
  agent: string;
  /** The person would see a line in the reply. */
  showsNotice: boolean;
  /** The person would also see all that a blocked call tells the model. */
  showsBlock?: boolean;
  /** The host reports every card, end and prompt without being asked, and its ids are unique only in their chat. */
  reportsAll: boolean;
  transcript?: Transcript;
  /** Why scar cannot guard this chat, for the person. */
  gap?: string;
  /** For a host that does not say whether anybody is there. It is a guess, and takes a look at the host's process. */
  seemsHeadless?(): boolean;
}

export interface Reply {
  verdict: Decision['verdict'];
  /** For the model, or for the card. */
  message: string;
  /** For the person. */
  notice?: string;
  /** A block in words that do for the person and the model. */
  forBoth?: string;
  /** What an "always" on the card would cover. */
  cardKey?: string;
  guard?: Finding['guard'];
  /** The host should report the call's end. */
  wantsFinish?: boolean;
  /** The host should also send the call's output, before the model gets it. */
  wantsOutput?: boolean;
  /** The output with the hidden values masked, in the same shape. Absent if it held none. */
  masked?: unknown;
  /** For the model, as a chat or a turn starts, or as a call ends or is blocked. */
  context?: string;
  /** What scar has learned, if the event was an answer. */
  taught?: Taught;
}

export const ALLOW: Reply = { verdict: 'allow', message: '' };

/** What a probe that would be stopped is told. */
export const PROBE_BLOCKED = 'blocked by the daemon';

/** The id of a call in its home, from a host whose ids are unique only in their chat. */
export function idInChat(chat: string, id: string): string {
  return id && `${chat} ${id}`;
}
