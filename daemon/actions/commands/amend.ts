import { done, Refusal, type Outcome } from '../../../proto/outcome.js';
import { preview } from '../../common/redact.js';
import { firstWord, inList, oneLine } from '../../common/text.js';
import { inZone, stamp } from '../../common/time.js';
import type { Caller } from '../../engine/caller.js';
import { deletesFiles, isOnCommands } from '../../engine/shapes/match.js';
import type { Home } from '../../state/home.js';
import { asStored } from '../../state/scars/receipt.js';
import { isFresh, type Scar, type StoredScar } from '../../state/scars/scar.js';
import { noteInHistory } from '../history.js';
import { requireDuration } from '../pauses.js';
import type { Services } from '../services.js';
import { placesFor, placesInWords, SPARED, withReceipt } from '../wording.js';

// The owner's changes to one scar.

export function scarNamed(home: Home, word: string): StoredScar {
  if (/^#?\d{1,15}$/.test(word)) return home.scars.find(Number(word.replace('#', '')));
  home.ledger.readable();
  const last = word.toLowerCase() === 'last' ? home.scars.last() : undefined;
  if (last) return last;
  throw new Refusal('bad_argument', 'A scar is named by its number.', 'List the scars to see them.', { field: 'id' });
}

export function changed(services: Services, caller: Caller, message: string, scar?: Scar): Outcome {
  noteInHistory(services, caller, 'changed', preview(message), scar);
  return done('changed', oneLine(message), scar && { scar: withReceipt(scar) });
}

export function changeScar(services: Services, caller: Caller, scar: StoredScar, message: string): Outcome {
  const { home, sidecar, settings } = services;
  home.scars.change(scar);
  sidecar.keepWatch(home, settings);
  return changed(services, caller, message, scar);
}

export function expire(services: Services, caller: Caller, text: string): Outcome {
  const [id, span] = firstWord(text);
  const scar = scarNamed(services.home, id);
  if (span.toLowerCase() === 'never') {
    return changeScar(services, caller, { ...scar, expires: undefined }, `Scar #${scar.id} does not expire.`);
  }
  const seconds = requireDuration(span, ', or `never`');
  const expires = stamp(inZone(caller.utcOffset).plus({ seconds }));
  return changeScar(services, caller, { ...scar, expires }, `Scar #${scar.id} expires on ${asStored(expires)}.`);
}

export function soften(services: Services, caller: Caller, id: string): Outcome {
  const scar = scarNamed(services.home, id);
  const hosts = inList(services.sidecar.finder.hostsWithoutCards);
  const message = `Scar #${scar.id} now asks on a card. It still blocks where nobody can be asked: in a headless run or a scheduled job, in ${hosts}, and under Hermes's yolo.`;
  return changeScar(services, caller, { ...scar, action: 'ask', until: 'forgotten' }, message);
}

export function harden(services: Services, caller: Caller, id: string): Outcome {
  const scar = scarNamed(services.home, id);
  return changeScar(
    services,
    caller,
    { ...scar, action: 'block', until: 'forgotten' },
    `Scar #${scar.id} blocks without asking.`,
  );
}

export function narrow(services: Services, caller: Caller, id: string): Outcome {
  const scar = scarNamed(services.home, id);
  const places = placesInWords(placesFor(caller, scar.places), 10);
  if (!places || !isOnCommands(scar.match)) {
    const error = isOnCommands(scar.match)
      ? `Scar #${scar.id} has no file or name to guard, so it would stop nothing.`
      : `Scar #${scar.id} is only about its places already.`;
    throw new Refusal('bad_argument', error, `\nTo end it: ${caller.scarCommand} forget ${scar.id}`);
  }
  const message = `Scar #${scar.id} now guards only ${places}.`;
  return changeScar(services, caller, { ...scar, where: 'its places' }, message);
}

export function spare(services: Services, caller: Caller, text: string): Outcome {
  const [id, state] = firstWord(text.toLowerCase());
  const scar = scarNamed(services.home, id);
  if (state !== 'on' && state !== 'off') {
    throw new Refusal('bad_argument', 'Say on or off.', `Use: ${caller.scarCommand} spare ${scar.id} on|off`);
  }
  if (!deletesFiles(scar.match)) {
    const next = `${caller.scarCommand} except ${scar.id} <place> lets it ignore some paths or names.`;
    throw new Refusal('bad_argument', `Scar #${scar.id} is not for deleting files, so it has nothing to spare.`, next);
  }
  if (isFresh(scar)) {
    throw new Refusal(
      'bad_argument',
      `Scar #${scar.id} only asks until you say Yes, so it always spares scratch.`,
      `\nTo make it last: ${caller.scarCommand} harden ${scar.id}`,
    );
  }
  if (state === 'off')
    return changeScar(services, caller, { ...scar, sparing: false }, `Scar #${scar.id} spares nothing.`);
  const when = services.settings.reach === 'deep' ? '' : ', once reach is deep';
  return changeScar(services, caller, { ...scar, sparing: true }, `Scar #${scar.id} spares ${SPARED}${when}.`);
}
