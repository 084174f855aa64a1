import type { Reach, Settings } from '../../../proto/settings.js';
import { placesFor, placesFrom } from '../wording.js';
import { decisionInWords } from './check.js';
import * as classic from './classic.js';
import { blockForBoth, stopForBoth } from './for-both.js';
import { blockNotice, stopNotice, whyInWords } from './for-person.js';

const DEEP = {
  blockNotice,
  stopNotice,
  whyInWords,
  decisionInWords,
  placesFor,
  labels: { trail: 'started by', scar: 'stopped by' },
  explanation: (decision: string, reading: string[]): string => [decision, ...reading].join('\n'),
};

const FOR_BOTH = { blockForBoth, stopForBoth };

type Messages = typeof DEEP & Partial<typeof FOR_BOTH>;

const MESSAGES: Record<Reach, Messages> = {
  deep: { ...DEEP, ...FOR_BOTH },
  classic: {
    ...classic,
    placesFor: ({ cwd }, places) => placesFrom(cwd, places),
    labels: { trail: 'trail', scar: 'covered by' },
    explanation: (decision, reading) => [...reading, decision].join('\n'),
  },
};

/** The messages that differ between the two reaches. */
export function messagesAt({ reach }: Settings): Messages {
  return MESSAGES[reach];
}
