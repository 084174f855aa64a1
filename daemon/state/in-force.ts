import type { Settings } from '../../proto/settings.js';
import { onceEach } from '../common/memo.js';
import { keyWordsOf, namesOf, type Suspects } from '../engine/shapes/key-words.js';
import { isOnFiles, tokensOf } from '../engine/shapes/match.js';
import type { NotesFile } from './scars/notes.js';
import { isFresh, isNarrowed, type Scar } from './scars/scar.js';
import type { ScarStore, ScarsView } from './scars/store.js';

/** All that the person has refused, as plain data for the guards. */
export interface ActiveScars {
  scars: Scar[];
  exceptAll: string[];
  /** Set while the ledger cannot be read, with the key words that it had when it last could. */
  unreadable?: { problem: string } & Suspects;
}

/** The part of a home that holds scars. */
interface ScarHolder {
  path: string;
  scars: ScarStore;
  notes: NotesFile;
  otherProfiles(): ScarHolder[];
  lastSuspects(): Suspects;
}

const latest = new WeakMap<ScarHolder, { sources: object[]; active: ActiveScars }>();

/** A home's own scars, and the paths that the other profiles of its Hermes protect. The same object until one changes. */
export function storedScars(home: ScarHolder): ActiveScars {
  const view = home.scars.view();
  const profiles = home.otherProfiles().map((other) => ({ other, theirs: other.scars.view() }));
  const sources = [view, ...profiles.map(({ theirs }) => theirs)];
  const known = latest.get(home);
  if (known?.sources.length === sources.length && known.sources.every((each, at) => each === sources[at]))
    return known.active;

  const own = home.notes.isUnreadable ? view.scars.map(unnarrowed) : view.scars;
  const shared = profiles.flatMap(({ other, theirs }) =>
    pathScarsIn(theirs).map((scar): Scar => ({
      ...scar,
      id: undefined,
      source: { kind: 'profile', home: other.path, id: scar.id },
      except: [...scar.except, ...other.notes.current().except_all],
    })),
  );
  const active: ActiveScars = {
    scars: [...own, ...shared],
    exceptAll: home.notes.current().except_all,
    unreadable: view.problem ? { problem: view.problem, ...home.lastSuspects() } : undefined,
  };
  latest.set(home, { sources, active });
  return active;
}

const pathScarsIn = onceEach(({ scars }: ScarsView) => scars.filter(({ match }) => isOnFiles(match)));

/**
 * A scar that is limited to its places would stop nothing without the notes, which hold them. So the limit is dropped.
 */
function unnarrowed(scar: Scar): Scar {
  return isNarrowed(scar) ? { ...scar, where: 'everywhere' } : scar;
}

/**
 * What to stop while the scars cannot be consulted. A fresh scar is left out: it only asks, and no card can be raised
 * then.
 */
export function suspectsOf(scars: Scar[], { families, families_off }: Settings): Suspects {
  const matches = scars
    .filter((scar) => !isFresh(scar) && !tokensOf(scar.match).some((id) => families_off.includes(id)))
    .map(({ match }) => match);
  return { keyWords: matches.flatMap((match) => keyWordsOf(match, families)), names: matches.flatMap(namesOf) };
}
