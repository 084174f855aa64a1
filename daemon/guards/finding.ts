import type { NotKept } from '../../proto/journal.js';
import { preview } from '../common/redact.js';
import { showUnknown } from '../common/unknown.js';
import type { Invocation } from '../engine/invocation.js';
import type { Limit } from '../engine/limits.js';
import type { LossKind } from '../engine/shapes/family-row.js';
import type { Match } from '../engine/shapes/match.js';
import type { NotSpared } from '../scratch/sparing.js';
import type { Place, Scar } from '../state/scars/scar.js';
import type { Assessment } from './memory/shield.js';
import type { WeakenedFile } from './rules-files/weakening.js';
import type { Threat } from './self/threat.js';

// What the guards find is plain data. actions/messages/ puts it into words.

export type Strength = 'block' | 'ask';

/** The part of a call that a guard objects to, redacted. */
export interface Cause {
  quote: string;
  /** The function that amounts to that command, such as `shutil.rmtree`. */
  through?: string;
  /** For the person: the line of the call that holds it, if that is short. */
  written: string;
  /** The call is to a host's read tool, and `written` is only the file's name. */
  isRead?: boolean;
  /** The file that a host's edit tool would change. */
  edited?: string;
  /** Given when the text has several lines. */
  line?: number;
  /** The agent's script that holds it. */
  file?: string;
  target?: string;
}

/** What is stopped while the ledger cannot be read. */
export type Suspect = { is: 'command' | 'name'; words: string[] } | { is: 'tool' };

export type StopReason =
  | { reason: 'threat'; threat: Threat }
  /** `words` follow `scar`. */
  | { reason: 'owners-command'; words: string[] }
  | { reason: 'shows-records' }
  | { reason: 'weakens-rules'; file: WeakenedFile }
  | { reason: 'ledger-unreadable'; problem: string; suspect: Suspect }
  | { reason: 'unread-language'; language: string; words: string[] }
  | { reason: 'memory'; violations: [Assessment, ...Assessment[]] }
  | { reason: 'no-snapshot'; target: Assessment['target']; cause: string }
  | Unchecked;

/** An objection that no pass or pause lifts. */
export interface Stop {
  guard: 'memory' | 'self' | 'ledger' | 'limit';
  strength: Strength;
  why: StopReason;
  /** For a card: what an "always" on it would cover, less the call's fingerprint. */
  ruleKey?: string;
  /** The objection holds only while some home has a scar. */
  onlyWithScars?: boolean;
}

/** The fields of every finding that the owner can lift. */
interface Stopping {
  cause: Cause;
  /** A key for each invocation that the finding stops. A pass covers a call with the same keys. */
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
  /** Why the deletion was not spared, if the scar spares scratch. */
  notSpared?: NotSpared;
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
  subject: DeniedSubject;
}

/** What was denied: a program with its subcommands, or one use of a file. */
export interface DeniedSubject {
  does: 'run' | 'write' | 'read' | 'change';
  name: string;
}

/** What a call would lose for good. */
export type LossForGood = LossKind | 'unknown folder' | 'files not kept';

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
  /** What the question is about: a shape, or a loss that cannot be undone. */
  pattern?: Match;
  loss?: LossForGood;
  /** For a loss of files: the largest that are not kept, how many such there are, and how many others are kept. */
  notKept?: { first: LeftOut[]; count: number; kept: number };
  /** What `except all` would have to be given to let the call run. Absent if nothing would do. */
  exceptions?: string[];
}

/** Why the guards have not seen all of a call. */
export type Unchecked = { reason: 'late' } | { reason: 'past-limit'; limit: Limit };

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
    quote: words,
    through: effect && shown(effect.name, 40),
    line: file !== undefined || callText.trim().includes('\n') ? line : undefined,
    file: file && shown(file),
    target: target && shown(target),
  };
}
