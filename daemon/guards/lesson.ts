import { preview } from '../common/redact.js';
import { callText } from '../engine/call.js';
import { fingerprintOf } from '../engine/shapes/fingerprint.js';
import { deletesFiles, keyOf, patternOf, type Pattern } from '../engine/shapes/pattern.js';
import { isDisposable } from '../scratch/ownership.js';
import { isSpared, sparingOf } from '../scratch/sparing.js';
import type { GuardInput } from './input.js';
import { deletionTargets } from './places/deletion-targets.js';

/** The most parts of one denied call that its chat remembers. */
const MAX_WORKS = 500;

/** What denying a call would teach. */
export interface Lesson {
  patterns: Pattern[];
  /** The existing places that it would have deleted, by the key of the pattern that is to guard them. */
  places: Record<string, string[]>;
  /** The keys of those that stand only for deletions which a scar would have spared. */
  unsparing?: string[];
  /** Digests of its parts that are not harmless. */
  fingerprints: string[];
  preview: string;
  /** Why part of it was not read, worded to follow "the call". */
  limit?: string;
}

/** `typed` is true when the person names a command in words, and false for a Deny on a card. */
export function study(input: GuardInput, { typed }: { typed: boolean }): Lesson {
  const { call, analysis, shaper } = input;
  const patterns = shaper.lessonsIn(analysis, typed);
  const fingerprints = new Set(
    analysis.invocations.flatMap((invocation, at, all) => fingerprintOf(invocation, all[at + 1]) ?? []),
  );
  return {
    patterns,
    places: placesFor(patterns, input),
    unsparing: patterns.filter((pattern) => wouldHaveSpared(pattern, input)).map(keyOf),
    fingerprints: typed ? [] : [...fingerprints].slice(0, MAX_WORKS),
    preview: preview(call.masked ?? callText(call.actions)),
    limit: analysis.limit,
  };
}

function placesFor(patterns: Pattern[], input: GuardInput): Lesson['places'] {
  const { analysis, shaper } = input;
  // A bare rm beside another shape leaves no scar, so the first scar guards its targets.
  const orphans = new Set(
    analysis.shapes.filter((shape) => deletesFiles(patternOf(shape))).map((shape) => shape.invocation),
  );
  const entries = patterns.map((pattern): [string, string[]] => {
    const own = new Set(shaper.coveredBy(pattern, analysis).map(({ invocation }) => invocation));
    for (const invocation of own) orphans.delete(invocation);
    return [keyOf(pattern), deletionTargets(own, input)];
  });
  entries[0]?.[1].push(...deletionTargets(orphans, input).filter((path) => !isDisposable(path, input)));
  return Object.fromEntries(entries);
}

function wouldHaveSpared(pattern: Pattern, input: GuardInput): boolean {
  const shapes = input.shaper.coveredBy(pattern, input.analysis);
  return shapes.length > 0 && shapes.every((shape) => isSpared(sparingOf(shape, input)));
}
