import type { Invocation } from '../engine/invocation.js';
import type { Limit } from '../engine/limits.js';
import type { Match } from '../engine/shapes/match.js';
import type { Scar } from '../state/scars/scar.js';
import { shown, quotedWords } from './finding.js';
import type { GuardInput } from './input.js';
import type { Comparison, CoveredShape } from './scars.js';

const EXPLAINED = 100;
const WORDS_LENGTH = 200;

export interface ExplainedInvocation {
  words: string;
  trail: string[];
  tokens: string[][];
  /** What a No to this invocation would store. */
  matches: Match[];
  /** The lowest id of a scar that stops the invocation. */
  scar: number | null;
  /** A scar that covers it, and lets it run all the same. */
  lenient?: { scar: Scar; runsBecause: NonNullable<CoveredShape['runsBecause']> };
}

/** How a call was read. */
export interface Explanation {
  invocations: ExplainedInvocation[];
  /** How many further invocations were left out. */
  omitted: number;
  limit?: Limit;
}

export function explanationOf(input: GuardInput, comparison: Comparison): Explanation {
  const { invocations, limit } = input.analysis;
  return {
    invocations: invocations.slice(0, EXPLAINED).map((invocation) => explained(invocation, input, comparison)),
    omitted: Math.max(0, invocations.length - EXPLAINED),
    limit,
  };
}

function explained(invocation: Invocation, input: GuardInput, { covered }: Comparison): ExplainedInvocation {
  const { analysis, shaper } = input;
  const own = analysis.shapes.filter((shape) => shape.invocation === invocation);
  const matches = own.flatMap((shape) => shaper.lessonsIn({ invocations: [invocation], shapes: [shape] }));
  const covering = covered.flatMap(({ scar, shapes }) =>
    shapes.filter((each) => each.shape.invocation === invocation).map(({ runsBecause }) => ({ scar, runsBecause })),
  );
  const stopping = covering.find(({ runsBecause }) => !runsBecause);
  const [lenient] = stopping ? [] : covering;
  return {
    words: quotedWords(invocation, WORDS_LENGTH),
    trail: invocation.trail.map(({ name }) => shown(name, WORDS_LENGTH)),
    tokens: own.map(({ tokens }) => tokens),
    matches,
    scar: stopping?.scar.id ?? null,
    lenient: lenient?.runsBecause && { scar: lenient.scar, runsBecause: lenient.runsBecause },
  };
}
