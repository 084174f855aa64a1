import type { Invocation } from '../engine/invocation.js';
import { describe } from '../engine/shapes/match.js';
import { nameOf } from '../state/scars/receipt.js';
import { shown, quotedWords } from './finding.js';
import type { GuardInput } from './input.js';
import type { Comparison } from './scars.js';

const EXPLAINED = 100;
const WORDS_LENGTH = 200;

export interface ExplainedInvocation {
  words: string;
  trail: string[];
  tokens: string[][];
  /** The same shapes in plain words. */
  shapes: string[];
  /** The lowest id that stops it. */
  scar: number | null;
  /** Why a scar that covers it lets it run. */
  remark?: string;
}

/** How a call was read. */
export interface Explanation {
  invocations: ExplainedInvocation[];
  /** How many more there are. */
  omitted: number;
  limit?: string;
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
  const { analysis, settings, shaper } = input;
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
    shapes: matches.map((match) => describe(match, settings.families)),
    scar: stopping?.scar.id ?? null,
    remark: lenient && `${nameOf(lenient.scar)} lets it run: ${lenient.runsBecause}`,
  };
}
