import type { Reach, Settings } from '../../../proto/settings.js';
import type { Caller } from '../../engine/caller.js';
import { receipt } from '../../state/scars/receipt.js';
import type { Scar, StoredScar } from '../../state/scars/scar.js';
import type { Services } from '../services.js';
import { seenFrom, stopsInWords } from '../wording.js';
import { classicKeptInWords, keptInWords, type Kept } from './kept.js';
import { classicDetailsOf, detailsOf } from './scar-details.js';
import { scarLines } from './scar-lines.js';

interface Replies {
  noScarsYet(services: Services, caller: Caller): string;
  /** What follows the count of scars in the heading of `list`. */
  listHint(caller: Caller, first: StoredScar): string;
  list(services: Services, caller: Caller, scars: Scar[]): string[];
  details(services: Services, caller: Caller, scar: Scar): string;
  kept(settings: Settings, caller: Caller, kept: Kept): string;
  forgotten(settings: Settings, caller: Caller, scar: StoredScar): string;
}

const DEEP: Replies = {
  noScarsYet: (_, { scarCommand }) =>
    `You have no scars yet, and their file is absent until you keep one. Say No to an agent, or type: ${scarCommand} deny <command>`,
  listHint: ({ scarCommand }, { id }) => ` For all about one: ${scarCommand} list ${id}`,
  list: ({ settings }, caller, scars) => scarLines(settings, caller, scars),
  details: detailsOf,
  kept: keptInWords,
  forgotten: (settings, caller, scar) =>
    `Forgot scar #${scar.id}. It no longer ${stopsInWords(settings, seenFrom(caller, scar))}.`,
};

const CLASSIC: Replies = {
  noScarsYet: ({ home }) =>
    `The ledger file is absent (${home.ledger.path}): nothing has been denied here yet. Say No to a command on an agent's card, or make a rule with \`scar deny\`.`,
  listHint: () => '',
  list: (services, caller, scars) => scars.map((scar) => classicDetailsOf(services, caller, scar)),
  details: classicDetailsOf,
  kept: (settings, _, kept) => classicKeptInWords(settings, kept),
  forgotten: (settings, _, scar) => `Forgot ${receipt(scar)}. It no longer ${stopsInWords(settings, scar)}.`,
};

const REPLIES: Record<Reach, Replies> = { classic: CLASSIC, deep: DEEP };

/** The replies to typed commands that differ between the two reaches. */
export function repliesAt({ reach }: Settings): Replies {
  return REPLIES[reach];
}
