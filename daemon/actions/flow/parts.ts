import type { Reach } from '../../../proto/settings.js';
import { endTurn, finishCall, lookAhead, lookNow, lookWhileOnCard, noteUnknownCard } from '../journal.js';
import { hintForAgent } from '../messages/for-model.js';
import type { Services } from '../services.js';
import { noteTurn } from '../undo/choose.js';
import { ledgerNotice, reportIfUnattended } from './notices.js';

/** What the flow does besides judging calls and learning from cards: it keeps the journal, and speaks unasked. */
const DEEP = {
  lookAhead,
  lookNow,
  noteTurn,
  endTurn,
  lookWhileOnCard,
  noteUnknownCard,
  finishCall,
  hintForAgent,
  ledgerNotice,
  reportIfUnattended,
};

type Parts = Partial<typeof DEEP>;

const PARTS: Record<Reach, Parts> = { classic: {}, deep: DEEP };

export function partsOf({ settings }: Services): Parts {
  return PARTS[settings.reach];
}
