import { done, type Outcome } from '../../../proto/outcome.js';
import { count } from '../../common/text.js';
import type { Caller } from '../../engine/caller.js';
import type { Home } from '../../state/home.js';
import { identityOf } from '../../state/scars/receipt.js';
import { bothScopes, withTargets, type Scar, type StoredScar } from '../../state/scars/scar.js';
import { lastIdIn, requireStored } from '../keep.js';
import { requireOwner, type Services } from '../services.js';
import { samenessOf } from './import.js';

/** Takes in another home's scars, with their notes and their history. Doing so twice changes nothing. */
export function adopt(services: Services, caller: Caller, other: Home): Outcome {
  const { home, sidecar, settings } = services;
  requireOwner(caller, 'scar setup');
  const { scars } = other.scars.readable();
  const before = home.scars.readable().scars;
  const hadScars = before.length > 0;
  const exceptAll = other.notes.current().except_all;
  // Throws if either file of notes is unreadable, before a scar has moved without its own.
  for (const { notes } of [other, home]) notes.change({});

  const moved = new Map<string, Scar>();
  for (const scar of scars) {
    // The other home's exceptions for all scars must not loosen the scars that were here already.
    moved.set(identityOf(scar), bring(services, scar, before, hadScars ? exceptAll : []));
  }
  const { except_all, last_id } = home.notes.current();
  home.notes.change({
    except_all: hadScars ? except_all : [...new Set([...except_all, ...exceptAll])],
    last_id: Math.max(last_id, other.notes.current().last_id),
  });
  const entries = other.history.entries().map((entry) => {
    const scar = entry.scar && moved.get(entry.scar);
    return { ...entry, scar: scar ? identityOf(scar) : undefined };
  });
  home.history.absorb(entries);
  sidecar.keepWatch(home, settings);
  return done('imported', `Brought over ${count(scars.length, 'scar')}.`);
}

/** Moves one scar here. It keeps its id if that is free, and is merged if an equal scar was here before. */
function bring(services: Services, scar: StoredScar, before: StoredScar[], exceptAll: string[]): Scar {
  const { home, settings } = services;
  const moved = { ...scar, except: [...scar.except, ...exceptAll].slice(0, 50) };
  const forms = [scar, moved].map((each) => samenessOf(each, settings));
  const alike = before.filter((each) => forms.includes(samenessOf(each, settings)));
  const same = alike.find(({ preview }) => preview === scar.preview) ?? alike[0];
  if (same) {
    const here = home.scars.find(same.id);
    home.scars.change({ ...withTargets(here, scar), where: bothScopes(here.where, scar.where) });
    return here;
  }
  const added = home.scars.add([moved], settings.max_scars, Math.max(lastIdIn(services), scar.id - 1));
  requireStored(services, added);
  home.notes.change({});
  return added.kept[0] ?? scar;
}
