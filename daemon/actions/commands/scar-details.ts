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

type Fact = string | false | null | undefined;

export function detailsOf(services: Services, caller: Caller, scar: Scar): string {
  const seen = seenFrom(caller, scar);
  const places = !guardsOnlyPlaces(scar) && placesInWords(seen.places, LISTED_PLACES);
  const forChat = placesForChat(services, caller, scar);
  return entryOn(services, caller, scar, seen, [
    places && `guards ${places}`,
    forChat && `in this chat also guards ${forChat}`,
    sparingInWords(services.settings, scar),
    ...termsOf({ ...scar, except: scar.except.map((place) => pathFor(caller, place)) }),
  ]);
}

export function classicDetailsOf(services: Services, caller: Caller, scar: Scar): string {
  return entryOn(services, caller, scar, scar, [...termsOf(scar), !isWhole(scar) && 'ignored at classic reach']);
}

function termsOf(scar: Scar): Fact[] {
  return [
    scar.except.length > 0 && `except in ${scar.except.map(oneLine).join(', ')}`,
    isFresh(scar) && 'asks until you say Yes',
    scar.expires && `expires ${asStored(scar.expires)}`,
  ];
}

/** `seen` is the scar with its paths as they are to be shown. An outsider is told none of the facts. */
function entryOn(services: Services, caller: Caller, scar: Scar, seen: Scar, facts: Fact[]): string {
  const { settings } = services;
  if (caller.outsider) return `${receipt(scar)}\n  It ${stopsForOutsider(settings, scar)}.`;
  const { stops, lastAt } = stopsOf(services, scar);
  const record = lastAt
    ? `stopped ${count(stops, 'call')}, last on ${localTime(caller, lastAt)}`
    : 'has stopped no call yet';
  return [
    receipt(scar),
    `It ${stopsInWords(settings, seen)}.`,
    `Why: ${originInWords(seen, scar.preview)}`,
    [...facts, record].filter(Boolean).join('; '),
  ].join('\n  ');
}
