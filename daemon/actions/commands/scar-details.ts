import { count, oneLine } from '../../common/text.js';
import type { Caller } from '../../engine/caller.js';
import { asStored, identityOf, receipt } from '../../state/scars/receipt.js';
import { guardsOnlyPlaces, isFresh, isWhole, pathPlace, pathsAmong, type Scar } from '../../state/scars/scar.js';
import { stopsForOutsider } from '../outsiders.js';
import type { Services } from '../services.js';
import {
  localTime,
  originInWords,
  pathFor,
  placesInWords,
  seenFrom,
  sparingInWords,
  stopsInWords,
} from '../wording.js';

// All about one scar: the reply to `list <id>`, and each entry of `list` at classic reach.

const LISTED_PLACES = 10;

/** How many calls a scar has stopped, and when the last one was, in Unix seconds. */
export function stopsOf({ sidecar, home }: Services, scar: Scar): { stops: number; lastAt?: number } {
  const block = sidecar.quietly('read the history', () => home.history.lastBlock(scar));
  return block ? { stops: block.stops ?? 1, lastAt: block.ts } : { stops: 0 };
}

/** The targets of its blocks, which it guards until the chat ends. */
function placesForChat({ sidecar, home }: Services, caller: Caller, scar: Scar): string {
  if (!caller.chat) return '';
  const places = Object.values(sidecar.chatNotes(home, caller.chat).places)
    .filter((row) => row.scar === identityOf(scar) && !pathsAmong(scar.places).includes(row.path))
    .map(({ path }) => pathPlace(pathFor(caller, path)));
  return placesInWords(places, LISTED_PLACES);
}

export function detailsOf(services: Services, caller: Caller, scar: Scar): string {
  const { settings } = services;
  if (caller.outsider) return `${receipt(scar)}\n  It ${stopsForOutsider(settings, scar)}.`;
  const isClassic = settings.reach === 'classic';
  const seen = isClassic ? scar : seenFrom(caller, scar);
  const places = !isClassic && !guardsOnlyPlaces(scar) && placesInWords(seen.places, LISTED_PLACES);
  const forChat = !isClassic && placesForChat(services, caller, scar);
  const exceptions = isClassic ? scar.except : scar.except.map((place) => pathFor(caller, place));
  const { stops, lastAt } = stopsOf(services, scar);
  const facts = [
    places && `guards ${places}`,
    forChat && `in this chat also guards ${forChat}`,
    sparingInWords(settings, scar),
    scar.except.length > 0 && `except in ${exceptions.map(oneLine).join(', ')}`,
    isFresh(scar) && 'asks until you say Yes',
    scar.expires && `expires ${asStored(scar.expires)}`,
    isClassic && !isWhole(scar) && 'ignored at classic reach',
    lastAt ? `stopped ${count(stops, 'call')}, last on ${localTime(caller, lastAt)}` : 'has stopped no call yet',
  ];
  return [
    receipt(scar),
    `It ${stopsInWords(settings, seen)}.`,
    `Why: ${originInWords(seen, scar.preview)}`,
    facts.filter(Boolean).join('; '),
  ].join('\n  ');
}
