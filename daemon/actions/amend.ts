import type { Scar } from '../../proto/ledger.js';
import type { ScarNote } from '../../proto/notes.js';
import { done, Refusal, type Outcome } from '../../proto/outcome.js';
import { preview } from '../common/redact.js';
import { firstWord, oneLine } from '../common/text.js';
import { inZone, stamp } from '../common/time.js';
import { deletesFiles } from '../engine/shapes/pattern.js';
import { asStored } from '../state/scars/receipt.js';
import type { Asking } from './asking.js';
import { noteInHistory } from './history.js';
import { requireDuration } from './pause.js';
import { SPARED, withReceipt } from './wording.js';

// The owner's changes to one scar.

export function scarNamed({ home }: Asking, word: string): Scar {
  if (/^#?\d{1,15}$/.test(word)) return home.ledger.find(Number(word.replace('#', '')));
  throw new Refusal('bad_argument', 'A scar is named by its number.', 'List the scars to see them.', { field: 'id' });
}

export function changed(asking: Asking, message: string, scar?: Scar): Outcome {
  noteInHistory(asking, 'changed', preview(message), scar);
  return done('changed', oneLine(message), scar && { scar: withReceipt(scar) });
}

export function changeRow(asking: Asking, scar: Scar, message: string): Outcome {
  asking.home.ledger.replace(scar.id, scar);
  return changed(asking, message, scar);
}

export function changeNote(asking: Asking, scar: Scar, note: ScarNote, message: string): Outcome {
  const { home } = asking;
  home.notes.change({ scars: home.notesWith([[scar, note]]) });
  return changed(asking, message, scar);
}

export function expire(asking: Asking, text: string): Outcome {
  const [id, span] = firstWord(text);
  const scar = scarNamed(asking, id);
  if (span.toLowerCase() === 'never') {
    return changeRow(asking, { ...scar, expires_at: undefined }, `Scar #${scar.id} does not expire.`);
  }
  const seconds = requireDuration(span, ', or `never`');
  const expires_at = stamp(inZone(asking.utcOffset).plus({ seconds }));
  return changeRow(asking, { ...scar, expires_at }, `Scar #${scar.id} expires on ${asStored(expires_at)}.`);
}

export function soften(asking: Asking, id: string): Outcome {
  const scar = scarNamed(asking, id);
  const message = `Scar #${scar.id} now asks on a card. It still blocks wherever no person would see one, as under yolo and in a scheduled job.`;
  return changeNote(asking, scar, { soft: true }, message);
}

export function harden(asking: Asking, id: string): Outcome {
  const scar = scarNamed(asking, id);
  return changeNote(asking, scar, { soft: undefined }, `Scar #${scar.id} blocks without asking.`);
}

export function spare(asking: Asking, text: string): Outcome {
  const [id, state] = firstWord(text.toLowerCase());
  const scar = scarNamed(asking, id);
  if (state !== 'on' && state !== 'off') {
    throw new Refusal('bad_argument', 'Say on or off.', `Use: ${asking.scarCommand} spare ${scar.id} on|off`);
  }
  if (!deletesFiles(scar)) {
    const next = `${asking.scarCommand} except ${scar.id} <place> lets it ignore some paths or names.`;
    throw new Refusal('bad_argument', `Scar #${scar.id} is not for deleting files, so it has nothing to spare.`, next);
  }
  if (state === 'off') return changeNote(asking, scar, { spare: false }, `Scar #${scar.id} spares nothing.`);
  const when = asking.settings.reach === 'deep' ? '' : ', once reach is deep';
  return changeNote(asking, scar, { spare: true }, `Scar #${scar.id} spares ${SPARED}${when}.`);
}
