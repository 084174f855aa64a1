import type { NotKept } from '../../proto/journal.js';
import { preview } from '../common/redact.js';
import { showUnknown } from '../common/unknown.js';
import type { Invocation } from '../engine/invocation.js';
import type { Match } from '../engine/shapes/match.js';
import type { Place, Scar } from '../state/scars/scar.js';

export type Strength = 'block' | 'ask';

/** The part of a call that a guard objects to, redacted. */
export interface Cause {
  quote: string;
  /** For the person: the line of the call that holds it, if that is short. */
  written: string;
  /** Given when the text has several lines. */
  line?: number;
  /** The agent's script that holds it. */
  file?: string;
  target?: string;
}

/** An objection that no pass or pause lifts. */
export interface Stop {
  guard: 'memory' | 'self' | 'ledger' | 'limit';
  strength: Strength;
  /** For the model. */
  message: string;
  /** For the person, worded to follow "blocked:". */
  reason: string;
  /** For a card: what an "always" on it would cover, less the call's fingerprint. */
  ruleKey?: string;
  /** It stands only while some home has a scar. */
  onlyWithScars?: boolean;
}

/** What every finding that the owner can lift has. */
interface Stopping {
  cause: Cause;
  /** A key for each invocation that it stops. A pass covers a call with the same keys. */
  stops: string[];
}

/** A scar's objection: to a shape, or to the loss of a place that it guards. */
export interface ScarFinding extends Stopping {
  guard: 'scar' | 'place';
  strength: Strength;
  scar: Scar;
  /** The scar's own places that the call would harm. */
  places?: Place[];
  /** The place is guarded in this chat only, since the scar has blocked a call that would have deleted it. */
  forChat?: boolean;
  /** Why a scar that spares did not, worded to follow the cause's target, or "it". */
  notSpared?: string;
  /** The scar has places, and the call has its shape but is about none of them. */
  isByShapeAlone?: boolean;
  /** The names of the keys in the hidden file that the call would read. */
  keys?: string[];
  /** Switching sparing on would let the call run. */
  isSparable?: boolean;
  /** Exceptions that would let the call run. Absent if none would. */
  exceptions?: string[];
}

/** The person denied this work earlier in the chat. */
export interface DeniedFinding extends Stopping {
  guard: 'denied';
  strength: Strength;
  /** Unix seconds. */
  deniedAt: number;
  /** What was denied, in a few words. */
  subject: string;
}

/** A file that a call would take, and that the journal does not keep. */
export interface LeftOut {
  path: string;
  size: number;
  isFolder: boolean;
  notKept: NotKept;
}

/** The `ask_first` setting's question. */
export interface FirstFinding extends Stopping {
  guard: 'first';
  strength: 'ask';
  /** What it asks about: a shape, or a loss that cannot be undone, worded to follow "this". */
  pattern?: Match;
  loss?: string;
  /** For a loss of files: the largest that are not kept, how many such there are, and how many others are kept. */
  notKept?: { first: LeftOut[]; count: number; kept: number };
  /** What `except all` would have to be given to let the call run. Absent if nothing would do. */
  exceptions?: string[];
}

/** Why the guards have not seen all of a call. */
export type Unchecked = { reason: 'late' } | { reason: 'past-limit'; limit: string };

/** A call that could do anything, since it was not checked. */
export interface UncheckedFinding extends Stopping {
  guard: 'unchecked';
  strength: Strength;
  why: Unchecked;
}

/** What the owner can lift with a pass or a pause. */
export type Liftable = ScarFinding | DeniedFinding | FirstFinding | UncheckedFinding;

/** One guard's objection to a call. */
export type Finding = Stop | Liftable;

export function isLiftable(finding: Finding): finding is Liftable {
  return 'cause' in finding;
}

export function isScarFinding(finding: Finding): finding is ScarFinding {
  return 'scar' in finding;
}

const QUOTED_WORDS = 60;
const QUOTE_LENGTH = 160;
const WRITTEN_LENGTH = 100;

/** Text from a call, as it may be shown. */
export function shown(text: string, length = QUOTE_LENGTH): string {
  return preview(showUnknown(text), length);
}

export function quotedWords({ program, args }: Invocation, length = QUOTE_LENGTH): string {
  const words = args.slice(0, QUOTED_WORDS).map((word) => (/\s/.test(word) ? `'${word}'` : word));
  return shown([program, ...words].join(' '), length);
}

export function causeFrom(invocation: Invocation, callText: string, target?: string): Cause {
  const { line, file, trail } = invocation;
  const effect = trail.findLast(({ kind }) => kind === 'effect');
  const words = quotedWords(invocation);
  const ownLine = file === undefined ? (callText.split('\n', line).at(-1) ?? '') : callText;
  return {
    written: ownLine.length <= WRITTEN_LENGTH && !ownLine.trim().includes('\n') ? shown(ownLine) : words,
    quote: effect ? `${words} (through ${shown(effect.name, 40)})` : words,
    line: file !== undefined || callText.trim().includes('\n') ? line : undefined,
    file: file && shown(file),
    target: target && shown(target),
  };
}
