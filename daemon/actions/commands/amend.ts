import type { Scar } from '../../../proto/ledger.js';
import type { ScarNote } from '../../../proto/notes.js';
import { done, Refusal, type Outcome } from '../../../proto/outcome.js';
import { preview } from '../../common/redact.js';
import { firstWord, oneLine } from '../../common/text.js';
import { inZone, stamp } from '../../common/time.js';
import type { Caller } from '../../engine/caller.js';
import { deletesFiles, hasShape, keyOf } from '../../engine/shapes/pattern.js';
import type { Home } from '../../state/home.js';
import { isOnShell } from '../../state/scars/ledger-format.js';
import { asStored } from '../../state/scars/receipt.js';
import { noteInHistory } from '../history.js';
import { withTargets } from '../keep.js';
import { requireDuration } from '../pauses.js';
import type { Services } from '../services.js';
import { placesInWords, SPARED, withReceipt } from '../wording.js';

// The owner's changes to one scar.

export function scarNamed(home: Home, word: string): Scar {
  if (/^#?\d{1,15}$/.test(word)) return home.ledger.find(Number(word.replace('#', '')));
  home.ledger.readable();
  const last = word.toLowerCase() === 'last' ? home.lastScar() : undefined;
  if (last) return last;
  throw new Refusal('bad_argument', 'A scar is named by its number.', 'List the scars to see them.', { field: 'id' });
}

export function changed(services: Services, caller: Caller, message: string, scar?: Scar): Outcome {
  noteInHistory(services, caller, 'changed', preview(message), scar);
  return done('changed', oneLine(message), scar && { scar: withReceipt(scar) });
}

export function changeRow(services: Services, caller: Caller, scar: Scar, message: string): Outcome {
  services.home.ledger.replace(scar.id, scar);
  return changed(services, caller, message, scar);
}

export function changeNote(services: Services, caller: Caller, scar: Scar, note: ScarNote, message: string): Outcome {
  const { home } = services;
  home.notes.change({ scars: home.notesWith([[scar, note]]) });
  return changed(services, caller, message, scar);
}

export function expire(services: Services, caller: Caller, text: string): Outcome {
  const [id, span] = firstWord(text);
  const scar = scarNamed(services.home, id);
  if (span.toLowerCase() === 'never') {
    return changeRow(services, caller, { ...scar, expires_at: undefined }, `Scar #${scar.id} does not expire.`);
  }
  const seconds = requireDuration(span, ', or `never`');
  const expires_at = stamp(inZone(caller.utcOffset).plus({ seconds }));
  return changeRow(services, caller, { ...scar, expires_at }, `Scar #${scar.id} expires on ${asStored(expires_at)}.`);
}

/** A fresh scar becomes lasting where it is. */
function makeLasting({ home, sidecar, settings }: Services, scar: Scar): Scar {
  if (!scar.fresh) return scar;
  const twin = home.ledger.view().scars.find((each) => !each.fresh && isOnShell(each) && keyOf(each) === keyOf(scar));
  const projects =
    twin && !twin.projects ? undefined : scar.projects && [...new Set([...(twin?.projects ?? []), ...scar.projects])];
  const lasting = { ...(twin ?? scar), fresh: undefined, projects };
  const note = withTargets(twin ? home.noteOn(twin) : {}, home.noteOn(scar));
  home.ledger.replace(lasting.id, lasting);
  home.notes.keep({ scars: home.notesWith([[lasting, note]]) });
  if (twin) home.ledger.replace(scar.id);
  sidecar.keepWatch(home, settings);
  return lasting;
}

export function soften(services: Services, caller: Caller, id: string): Outcome {
  const scar = makeLasting(services, scarNamed(services.home, id));
  const message = `Scar #${scar.id} now asks on a card. It still blocks where nobody can be asked: in a headless run or a scheduled job, in Codex, OpenCode and Gemini CLI, and under Hermes's yolo.`;
  return changeNote(services, caller, scar, { soft: true }, message);
}

export function harden(services: Services, caller: Caller, id: string): Outcome {
  const scar = makeLasting(services, scarNamed(services.home, id));
  return changeNote(services, caller, scar, { soft: undefined }, `Scar #${scar.id} blocks without asking.`);
}

export function narrow(services: Services, caller: Caller, id: string): Outcome {
  const scar = scarNamed(services.home, id);
  const places = placesInWords(services.home.noteOn(scar), 10);
  if (!places || !hasShape(scar)) {
    const error = hasShape(scar)
      ? `Scar #${scar.id} guards no place, so it would stop nothing.`
      : `Scar #${scar.id} is only about its places already.`;
    throw new Refusal('bad_argument', error, `\nTo end it: ${caller.scarCommand} forget ${scar.id}`);
  }
  const message = `Scar #${scar.id} now guards only ${places}. Denying its shape again widens it.`;
  return changeRow(services, caller, { ...scar, projects: [] }, message);
}

export function spare(services: Services, caller: Caller, text: string): Outcome {
  const [id, state] = firstWord(text.toLowerCase());
  const scar = scarNamed(services.home, id);
  if (state !== 'on' && state !== 'off') {
    throw new Refusal('bad_argument', 'Say on or off.', `Use: ${caller.scarCommand} spare ${scar.id} on|off`);
  }
  if (!deletesFiles(scar)) {
    const next = `${caller.scarCommand} except ${scar.id} <place> lets it ignore some paths or names.`;
    throw new Refusal('bad_argument', `Scar #${scar.id} is not for deleting files, so it has nothing to spare.`, next);
  }
  if (scar.fresh) {
    throw new Refusal(
      'bad_argument',
      `Scar #${scar.id} is fresh, so it always spares scratch.`,
      `\nTo make it last: ${caller.scarCommand} harden ${scar.id}`,
    );
  }
  if (state === 'off') return changeNote(services, caller, scar, { spare: false }, `Scar #${scar.id} spares nothing.`);
  const when = services.settings.reach === 'deep' ? '' : ', once reach is deep';
  return changeNote(services, caller, scar, { spare: true }, `Scar #${scar.id} spares ${SPARED}${when}.`);
}
