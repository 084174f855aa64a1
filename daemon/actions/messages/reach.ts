import type { Reach, Settings } from '../../../proto/settings.js';
import { placesFor, placesFrom } from '../wording.js';
import { decisionInWords } from './check.js';
import * as classic from './classic.js';
import { blockNotice, stopNotice, whyInWords } from './for-person.js';

const DEEP = {
  blockNotice,
  stopNotice,
  whyInWords,
  decisionInWords,
  placesFor,
  explanation: (decision: string, reading: string[]): string => [decision, ...reading].join('\n'),
};

const MESSAGES: Record<Reach, typeof DEEP> = {
  deep: DEEP,
  classic: {
    ...classic,
    placesFor: ({ cwd }, places) => placesFrom(cwd, places),
    explanation: (decision, reading) => [...reading, decision].join('\n'),
  },
};

/** The messages that differ between the two reaches. */
export function messagesAt({ reach }: Settings): typeof DEEP {
  return MESSAGES[reach];
}
