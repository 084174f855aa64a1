import type { Scar } from '../../../proto/ledger.js';
import { done, type Outcome } from '../../../proto/outcome.js';
import { count } from '../../common/text.js';
import type { Caller } from '../../engine/caller.js';
import type { Home, NotedScar } from '../../state/home.js';
import { identityOf } from '../../state/scars/receipt.js';
import { lastIdIn, requireStored } from '../keep.js';
import { requireOwner, type Services } from '../services.js';

/** Takes in another home's scars, with their notes and their history. Doing so twice changes nothing. */
export function adopt(services: Services, caller: Caller, other: Home): Outcome {
  const { home, sidecar, settings } = services;
  requireOwner(caller, 'scar setup');
  other.ledger.readable();
  const hadScars = home.ledger.readable().scars.length > 0;
  const { scars, exceptAll } = other.activeScars();
  // Throws if either file of notes is unreadable, before a scar has moved without its own.
  for (const { notes } of [other, home]) notes.change({});

  const moved = new Map<string, Scar>();
  for (const scar of scars) {
    // The scars that were here already get no exceptions that were made for the others.
    moved.set(identityOf(scar), bring(services, scar, hadScars ? exceptAll : []));
  }
  const { except_all, last_id } = home.notes.current();
  home.notes.change({
    except_all: hadScars ? except_all : [...new Set([...except_all, ...exceptAll])],
    last_id: Math.max(last_id, other.notes.current().last_id),
  });
  const entries = other.journal.entries().map((entry) => {
    const scar = entry.scar && moved.get(entry.scar);
    return { ...entry, scar: scar ? identityOf(scar) : undefined };
  });
  home.journal.absorb(entries);
  sidecar.keepWatch(home, settings);
  return done('imported', `Brought over ${count(scars.length, 'scar')}.`);
}

/** A scar keeps its id if that is free. Where its shape is here already, the scar that is here stands for both. */
function bring(services: Services, { note, ...scar }: NotedScar, exceptAll: string[]): Scar {
  const { home, settings } = services;
  const draft = exceptAll.length
    ? { ...scar, exceptions: [...(scar.exceptions ?? []), ...exceptAll].slice(0, 50) }
    : scar;
  const added = home.ledger.add([draft], settings.max_scars, Math.max(lastIdIn(services), scar.id - 1));
  requireStored(services, added);
  const [here = scar] = [...added.kept, ...added.existing];
  const isSame = added.kept.length > 0 || here.recorded_at === scar.recorded_at;
  home.notes.change({ last_id: lastIdIn(services), scars: home.notesWith(isSame ? [[here, note]] : []) });
  return here;
}
