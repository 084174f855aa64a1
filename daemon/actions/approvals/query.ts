import { count } from '../../common/text.js';
import { secondsIn } from '../../common/time.js';
import type { ApprovalRow } from '../../state/approval-log.js';

const GROUPINGS = { patterns: 'pattern', surfaces: 'surface', days: 'day' } as const;
const SPAN = /^(?!0+[hd])\d{1,4}[hd]$/;

export type Grouping = (typeof GROUPINGS)[keyof typeof GROUPINGS];

export interface Query {
  title: string;
  view: Grouping | 'recent';
  select(rows: ApprovalRow[], now: number): ApprovalRow[];
}

const isGrouping = (word: string): word is keyof typeof GROUPINGS => Object.hasOwn(GROUPINGS, word);

export function isKnownWord(word: string): boolean {
  return ['session', 'all', 'day', 'clear', 'recent'].includes(word) || isGrouping(word) || SPAN.test(word);
}

export function parseQuery(words: string[]): Query {
  const view = words.includes('recent') ? 'recent' : GROUPINGS[words.find(isGrouping) ?? 'patterns'];
  if (words.includes('session')) return { title: 'latest session', view, select: latestSession };
  if (words.includes('all')) return { title: 'all recorded', view, select: (rows) => rows };
  const span = words.find((word) => SPAN.test(word)) ?? '24h';
  return {
    title: `last ${count(parseInt(span, 10), span.endsWith('h') ? 'hour' : 'day')}`,
    view,
    select: (rows, now) => rows.filter(({ ts }) => ts !== null && ts >= now - secondsIn(span)),
  };
}

function latestSession(rows: ApprovalRow[]): ApprovalRow[] {
  const latest = rows.findLast(({ session_id }) => session_id)?.session_id;
  return rows.filter(({ session_id }) => session_id === latest);
}
