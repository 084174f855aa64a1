import type { Arguments, Host } from '../../actions/asking.js';
import type { Decision, Finish } from '../../actions/hook.js';
import type { Program } from './program.js';

/** What a hook says about its surroundings, beside the event. */
export interface Surroundings {
  home: string;
  userHome: string;
  /** The variables of the host that scar has a use for. */
  variables: Record<string, string>;
  /** The folder that the chat began in, if the event's own follows the shell. */
  project: string;
  /** How the host was started, in its own words. */
  entry: string;
}

/** Hosts name a call by its id, or by the command or the path in it, or by the id of its card. */
export interface CallName {
  id?: string;
  subject?: string;
  card?: string;
}

/** What became of a card. */
export interface Answer {
  call: CallName;
  approved: boolean;
  /** When it was given, in Unix milliseconds, if the host says. */
  at?: number;
  /** When its row was first written, where rows are repeated. */
  writtenAt?: number;
  /** The host closes this agent's other cards with it, and nobody said No to those. */
  closesOthers?: boolean;
  /** The call's folder, where the hook did not give it. */
  cwd?: string;
}

export type Happening =
  | { kind: 'call'; id: string; tool: string; args: Arguments; remote?: boolean }
  | { kind: 'card'; call: CallName; at?: number }
  | { kind: 'answer'; answer: Answer }
  /** `ranMs` is how long it ran, without the time on a card. */
  | ({ kind: 'finish'; ranMs?: number } & Omit<Finish, 'ran'>)
  /** `stop` often comes just before a Deny is written down. */
  | { kind: 'start' | 'prompt' | 'stop' | 'end' | 'other' };

/** One hook event, in no host's words. */
export interface HostEvent {
  /** The host's name for the event. */
  name: string;
  happening: Happening;
  /** A subagent has its parent's. */
  session: string;
  /** Empty for the main agent. */
  agent: string;
  cwd: string;
  /** Absent if the host has no id for a turn. */
  turn?: string;
  transcript: string;
  /** Nobody can answer a card. */
  unattended: boolean;
  /** The person would see a line in the reply. */
  showsNotice: boolean;
}

/** How one host writes a Deny down. */
export interface TranscriptFormat {
  /** Only the lines that match are parsed. */
  telltale: RegExp;
  /** The files that may hold the answer to a card whose event named this one. */
  filesFor?(transcript: string, session: string): Promise<string[]>;
  newReader(): TranscriptReader;
}

/** Is given the rows of one file, in order. */
export interface TranscriptReader {
  answersIn(row: Arguments): Answer[];
  /** What the rows so far come to, now that a hook says that the person has stopped the turn. */
  answersAtStop?(): Answer[];
}

/** All that differs between the hooked hosts while they run. */
export interface Adapter extends Pick<Host, 'shellCall' | 'decode'> {
  program: Program;
  /** A hook can raise a card, and the call does not run unless a person approves it. */
  asks: boolean;
  read(event: Arguments, surroundings: Surroundings): HostEvent;
  reply(event: HostEvent, decision: Decision): object;
  transcripts?: TranscriptFormat;
}

/** A field that should hold an object. Events and transcripts are read leniently, since hosts change them often. */
export function objectIn(value: unknown): Arguments {
  return typeof value === 'object' && value !== null ? (value as Arguments) : {};
}

export function numberIn(value: unknown): number | undefined {
  return typeof value === 'number' ? value : undefined;
}
