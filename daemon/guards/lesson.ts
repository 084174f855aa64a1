import { preview } from '../common/redact.js';
import { textOf } from '../engine/request.js';
import type { Pattern } from '../engine/shapes/pattern.js';
import { workOf } from '../engine/shapes/work.js';
import type { Hearing } from './hearing.js';

/** The most parts of one denied call that its chat remembers. */
const MAX_WORKS = 500;

/** What denying a call would teach. */
export interface Lesson {
  patterns: Pattern[];
  /** Digests of its parts that are not harmless. */
  works: string[];
  preview: string;
  /** Why part of it was not read, worded to follow "the call". */
  limit?: string;
}

/** `typed` is true when the person names a command in words, and false for a Deny on a card. */
export function study({ request, analysis, equipment }: Hearing, { typed }: { typed: boolean }): Lesson {
  const works = new Set(analysis.invocations.flatMap((invocation, at, all) => workOf(invocation, all[at + 1]) ?? []));
  return {
    patterns: equipment.shaper.lessonsIn(analysis, typed),
    works: typed ? [] : [...works].slice(0, MAX_WORKS),
    preview: preview(request.masked ?? textOf(request.actions)),
    limit: analysis.limit,
  };
}
