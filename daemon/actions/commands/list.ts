import { done, type Outcome } from '../../../proto/outcome.js';
import { count, oneLine } from '../../common/text.js';
import { inZone, stamp } from '../../common/time.js';
import type { Caller } from '../../engine/caller.js';
import { isWhole, type Home, type NotedScar } from '../../state/home.js';
import { asStored, identityOf, receipt } from '../../state/scars/receipt.js';
import { rowForOutsider, stopsForOutsider } from '../outsiders.js';
import { pausesInWords } from '../pauses.js';
import type { Services } from '../services.js';
import {
  guardsOnlyPlaces,
  localTime,
  originInWords,
  placesInWords,
  sparingInWords,
  stopsInWords,
  withReceipt,
} from '../wording.js';

const LISTED_PLACES = 10;

export function absent(home: Home): string {
  return `The ledger file is absent (${home.ledger.path}): nothing has been denied here yet. Say No to a command on an agent's card, or make a rule with \`scar deny\`.`;
}

export function list(services: Services, caller: Caller, limit = Infinity): Outcome {
  const { home, settings } = services;
  const { state } = home.ledger.readable();
  const { scars, exceptAll } = home.activeScars();
  const remarks = [
    ...pausesInWords(services.home, caller),
    ...(exceptAll.length && !caller.outsider
      ? [`Every scar makes an exception for ${exceptAll.map(oneLine).join(', ')}.`]
      : []),
    ...(home.notes.problem ? [home.notes.problem] : []),
  ];
  if (state === 'absent') return done(state, [absent(services.home), ...remarks].join('\n'), { scars: [] });

  const rows = scars.slice(-limit).map((scar) => listed(services, caller, scar));
  const part = rows.length < scars.length ? `, the newest ${rows.length} shown` : '';
  const full = scars.length >= settings.max_scars ? ' The ledger is full: no further deny is kept.' : '';
  const lines = [`${count(scars.length, 'scar')}${part}.${full}`, ...remarks, ...rows.map(({ text }) => text)];
  return done(state, lines.join('\n'), { scars: rows.map(({ row }) => row), last: home.lastScar()?.id });
}

function listed(services: Services, caller: Caller, scar: NotedScar): { row: object; text: string } {
  const { home, sidecar, settings } = services;
  if (caller.outsider) {
    return { row: rowForOutsider(scar), text: `${receipt(scar)}\n  It ${stopsForOutsider(settings, scar)}.` };
  }
  const block = sidecar.quietly('read the history', () => home.journal.lastBlock(scar));
  const stops = block ? (block.stops ?? 1) : 0;
  const rows =
    caller.chat && settings.reach === 'deep' ? Object.values(sidecar.chatNotes(home, caller.chat).places) : [];
  const forChat = rows
    .filter((row) => row.scar === identityOf(scar) && !scar.note.places?.includes(row.path))
    .map(({ path }) => path);
  const places = placesInWords(scar.note, LISTED_PLACES);
  const guardsMore = places && settings.reach === 'deep' && !guardsOnlyPlaces(scar);
  const facts = [
    guardsMore && `guards ${places}`,
    forChat.length > 0 && `in this chat also guards ${placesInWords({ places: forChat }, LISTED_PLACES)}`,
    sparingInWords(settings, scar),
    scar.exceptions && `except in ${scar.exceptions.map(oneLine).join(', ')}`,
    scar.fresh && 'fresh: your Yes ends the questions',
    scar.expires_at && `expires ${asStored(scar.expires_at)}`,
    settings.reach === 'classic' && !isWhole(scar) && 'ignored at classic reach',
    block ? `stopped ${count(stops, 'call')}, last on ${localTime(caller, block.ts)}` : 'has stopped no call yet',
  ];
  const last_stop = block ? stamp(inZone(caller.utcOffset, block.ts * 1000)) : null;
  const row = Object.assign(withReceipt(scar), scar.note, { stops, last_stop });
  const lines = [
    `It ${stopsInWords(settings, scar)}.`,
    `Why: ${originInWords(scar, scar.preview)}`,
    facts.filter(Boolean).join('; '),
  ];
  return { row, text: [row.receipt, ...lines].join('\n  ') };
}
