import { preview } from '../common/redact.js';
import { showUnknown } from '../common/unknown.js';
import type { Invocation } from '../engine/invocation.js';
import type { Pattern } from '../engine/shapes/pattern.js';
import type { NotedScar } from '../state/home.js';

export type Strength = 'block' | 'ask';

/** The part of a call that a guard objects to, redacted. */
export interface Cause {
  quote: string;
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
  /** It stands only while some home has a scar or the shield is on. */
  onlyWithScars?: boolean;
}

/** A scar's objection: to a shape, or to the loss of a place that it guards. */
export interface ScarFinding {
  guard: 'scar' | 'place';
  strength: Strength;
  scar: NotedScar;
  cause: Cause;
  /** Why a scar that spares did not, worded to follow the cause's target, or "it". */
  notSpared?: string;
  /** Switching sparing on would let the call run. */
  isSparable?: boolean;
  /** Exceptions that would let the call run. Absent if none would. */
  exceptions?: string[];
}

/** The person denied this work earlier in the chat. */
export interface DeniedFinding {
  guard: 'denied';
  strength: Strength;
  cause: Cause;
  /** Unix seconds. */
  deniedAt: number;
  fingerprints: string[];
}

/** The `ask_first` setting's question. */
export interface FirstFinding {
  guard: 'first';
  strength: 'ask';
  cause: Cause;
  pattern: Pattern;
}

/** What the owner can lift with a pass or a pause. */
export type Liftable = ScarFinding | DeniedFinding | FirstFinding;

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
  return {
    quote: effect ? `${words} (through ${shown(effect.name, 40)})` : words,
    line: file !== undefined || callText.trim().includes('\n') ? line : undefined,
    file: file && shown(file),
    target: target && shown(target),
  };
}
