import { done, type Outcome } from '../../../proto/outcome.js';
import { count, oneLine } from '../../common/text.js';
import { inZone, stamp } from '../../common/time.js';
import type { Caller } from '../../engine/caller.js';
import type { Home } from '../../state/home.js';
import { storedScars } from '../../state/in-force.js';
import { asStored, identityOf, nameOf, receipt } from '../../state/scars/receipt.js';
import { guardsOnlyPlaces, isFresh, isWhole, pathPlace, pathsAmong, type Scar } from '../../state/scars/scar.js';
import { noteOf } from '../../state/scars/stored.js';
import { rowForOutsider, stopsForOutsider } from '../outsiders.js';
import { pausesInWords } from '../pauses.js';
import { rulesFileInWords, rulesFileRow } from '../rules-files/commands.js';
import { rulesFilesAt } from '../rules-files/known.js';
import type { Services } from '../services.js';
import { localTime, originInWords, placesInWords, sparingInWords, stopsInWords, withReceipt } from '../wording.js';

const LISTED_PLACES = 10;

export function absent(home: Home): string {
  return `The ledger file is absent (${home.ledger.path}): nothing has been denied here yet. Say No to a command on an agent's card, or make a rule with \`scar deny\`.`;
}

export async function list(services: Services, caller: Caller, limit = Infinity): Promise<Outcome> {
  const { home, settings } = services;
  const files = await rulesFilesAt(services, caller);
  const ofFiles = files.flatMap((file) => rulesFileInWords(file, caller));
  const rules_files = files.length && !caller.outsider ? files.map((file) => rulesFileRow(file, caller)) : undefined;
  const { state, scars } = home.scars.readable();
  const { scars: inForce, exceptAll } = storedScars(home);
  const ofProfiles = inForce.filter(({ source }) => source.kind === 'profile');
  const stops = caller.outsider ? stopsForOutsider : stopsInWords;
  const remarks = [
    ...pausesInWords(services.home, caller),
    ...(exceptAll.length && !caller.outsider
      ? [`Every scar makes an exception for ${exceptAll.map(oneLine).join(', ')}.`]
      : []),
    ...ofProfiles.map((scar) => `Here too, ${nameOf(scar)} ${stops(settings, scar)}.`),
    ...(home.notes.problem ? [home.notes.problem] : []),
  ];
  if (state === 'absent')
    return done(state, [...(ofFiles.length ? ofFiles : [absent(home)]), ...remarks].join('\n'), {
      scars: [],
      rules_files,
    });

  const rows = scars.slice(-limit).map((scar) => listed(services, caller, scar));
  const part = rows.length < scars.length ? `, the newest ${rows.length} shown` : '';
  const full = scars.length >= settings.max_scars ? ' The ledger is full: no further deny is kept.' : '';
  const lines = [`${count(scars.length, 'scar')}${part}.${full}`, ...remarks, ...rows.map(({ text }) => text)];
  return done(state, [...lines, ...ofFiles].join('\n'), {
    scars: rows.map(({ row }) => row),
    rules_files,
    last: home.scars.last()?.id,
  });
}

function listed(services: Services, caller: Caller, scar: Scar): { row: object; text: string } {
  const { home, sidecar, settings } = services;
  if (caller.outsider) {
    return { row: rowForOutsider(scar), text: `${receipt(scar)}\n  It ${stopsForOutsider(settings, scar)}.` };
  }
  const block = sidecar.quietly('read the history', () => home.history.lastBlock(scar));
  const stops = block ? (block.stops ?? 1) : 0;
  const rows =
    caller.chat && settings.reach === 'deep' ? Object.values(sidecar.chatNotes(home, caller.chat).places) : [];
  const forChat = rows
    .filter((row) => row.scar === identityOf(scar) && !pathsAmong(scar.places).includes(row.path))
    .map(({ path }) => path);
  const places = placesInWords(scar.places, LISTED_PLACES);
  const guardsMore = places && settings.reach === 'deep' && !guardsOnlyPlaces(scar);
  const facts = [
    guardsMore && `guards ${places}`,
    forChat.length > 0 && `in this chat also guards ${placesInWords(forChat.map(pathPlace), LISTED_PLACES)}`,
    sparingInWords(settings, scar),
    scar.except.length > 0 && `except in ${scar.except.map(oneLine).join(', ')}`,
    isFresh(scar) && 'fresh: your Yes ends the questions',
    scar.expires && `expires ${asStored(scar.expires)}`,
    settings.reach === 'classic' && !isWhole(scar) && 'ignored at classic reach',
    block ? `stopped ${count(stops, 'call')}, last on ${localTime(caller, block.ts)}` : 'has stopped no call yet',
  ];
  const last_stop = block ? stamp(inZone(caller.utcOffset, block.ts * 1000)) : null;
  const row = { ...withReceipt(scar), ...noteOf(scar), stops, last_stop };
  const lines = [
    `It ${stopsInWords(settings, scar)}.`,
    `Why: ${originInWords(scar, scar.preview)}`,
    facts.filter(Boolean).join('; '),
  ];
  return { row, text: [row.receipt, ...lines].join('\n  ') };
}
