import type { Scar } from '../../proto/ledger.js';
import type { Draft, ScarNote } from '../../proto/notes.js';
import { Refusal } from '../../proto/outcome.js';
import { distinctBy } from '../common/lists.js';
import { cut, oneLine } from '../common/text.js';
import { inZone, secondsIn, stamp } from '../common/time.js';
import { senderOf, type Caller } from '../engine/caller.js';
import { deletesFiles, hasShape, keyOf, type Pattern } from '../engine/shapes/pattern.js';
import type { Home } from '../state/home.js';
import type { HistoryEntry } from '../state/scars/journal.js';
import { isOnShell, shellScar } from '../state/scars/ledger-format.js';
import type { Added, NewScar } from '../state/scars/ledger.js';
import { noteInHistory } from './history.js';
import type { Services } from './services.js';
import { stopsInWords, withReceipt } from './wording.js';

// Writing new scars down.

const MAX_LATEST = 50;

/** How a lesson is to be kept. */
export interface Keeping {
  /** `first no` asks, in its projects. `no` and `word` block, and only the person's word makes a fresh scar last. */
  by: 'first no' | 'no' | 'word';
  /** Those of the call. */
  projects: string[];
  /** For `--here`. */
  onlyHere?: boolean;
  /** It blocks even if it had been softened. */
  hardens?: boolean;
  source?: Scar['source'];
  reason?: string;
  preview: string;
  /** For the history's row. */
  history?: Partial<HistoryEntry>;
}

export interface Kept extends Added {
  /** Those of `existing` that now hold more widely, or for good. */
  widened: Scar[];
}

export function keep(services: Services, caller: Caller, drafts: Draft[], keeping: Keeping): Kept {
  const { home, settings } = services;
  const { by, projects, onlyHere, source, preview } = keeping;
  const now = inZone(caller.utcOffset);
  const expires_at = settings.lifetime ? stamp(now.plus({ seconds: secondsIn(settings.lifetime) })) : undefined;
  const existing = new Map(drafts.map((draft) => [draft, scarFor(services, draft.pattern, keeping)]));
  const scope = (pattern: Pattern): Pick<Scar, 'fresh' | 'projects'> => {
    const isLimited = (by === 'first no' || onlyHere) && !pattern.protects;
    return { fresh: by === 'first no' || undefined, projects: isLimited && hasShape(pattern) ? projects : undefined };
  };
  const newRows = drafts
    .filter((draft) => !existing.get(draft))
    .map(({ pattern }) => ({ ...shellScar(pattern, preview, stamp(now)), source, expires_at, ...scope(pattern) }));
  const added = store(services, caller, newRows, keeping.history);

  const result: Kept = { ...added, existing: [], widened: [] };
  const notes: [Scar, ScarNote][] = [];
  for (const [draft, old] of existing) {
    const scar = old
      ? extend(services, caller, old, keeping, result)
      : added.kept.find((each) => keyOf(each) === keyOf(draft.pattern));
    if (scar) notes.push([scar, noteFor(services, caller, { scar, old, draft }, keeping)]);
  }
  const ids = notes.map(([{ id }]) => id);
  const latest = [...(home.notes.current().latest ?? []).filter((id) => !ids.includes(id)), ...ids].slice(-MAX_LATEST);
  if (notes.length) home.notes.keep({ scars: home.notesWith(notes), latest });
  if (by === 'word' && !onlyHere) for (const scar of result.existing) absorbFresh(services, scar);
  return result;
}

function rowsOf(home: Home, pattern: Pattern): { lasting?: Scar; fresh?: Scar } {
  const rows = home.ledger
    .view()
    .scars.filter((scar) => isOnShell(scar) && scar.arg_keys.length === 1 && keyOf(scar) === keyOf(pattern));
  return { lasting: rows.find(({ fresh }) => !fresh), fresh: rows.find(({ fresh }) => fresh) };
}

/** The scar that a lesson adds to. A shape has at most one lasting scar and one fresh one. */
function scarFor(
  { home, settings }: Services,
  pattern: Pattern,
  { by, projects, onlyHere }: Keeping,
): Scar | undefined {
  const { lasting, fresh } = rowsOf(home, pattern);
  const isHere = (project: string): boolean => projects.includes(project);
  if (by === 'word') return lasting ?? (!onlyHere || (fresh?.projects ?? []).every(isHere) ? fresh : undefined);
  if (lasting && (!lasting.projects || lasting.projects.some(isHere))) return lasting;
  return (settings.reach === 'deep' ? fresh : undefined) ?? (by === 'no' ? lasting : undefined);
}

/** No No weakens a scar, and none makes a fresh one last. */
function extend(
  services: Services,
  caller: Caller,
  old: Scar,
  { by, projects, onlyHere }: Keeping,
  result: Kept,
): Scar {
  const fresh = by === 'word' ? undefined : old.fresh;
  const isEverywhere = !hasShape(old) || (!old.fresh && !old.projects) || (!fresh && !onlyHere && by !== 'first no');
  const scar = {
    ...old,
    fresh,
    projects: isEverywhere ? undefined : [...new Set([...(old.projects ?? []), ...projects])],
  };
  const isWider = scar.fresh !== old.fresh || scar.projects?.length !== old.projects?.length;
  result.existing.push(scar);
  if (!isWider) return scar;
  const replace = (): void => services.home.ledger.replace(old.id, scar);
  // The person is told when a command of theirs fails. A No has the scar that it had, at the least.
  if (by === 'word') replace();
  else services.sidecar.quietly('widen a scar', replace);
  noteInHistory(services, caller, 'changed', `it now ${stopsInWords(services.settings, scar)}`, scar);
  services.sidecar.keepWatch(services.home, services.settings);
  result.widened.push(scar);
  return scar;
}

function noteFor(
  { home, settings }: Services,
  caller: Caller,
  { scar, old, draft }: { scar: Scar; old?: Scar; draft: Draft },
  keeping: Keeping,
): ScarNote {
  const before = home.noteOn(scar);
  const note: ScarNote = withTargets(before, draft);
  // An older scar for dropping tables has them in its preview, where they would no longer be looked for.
  if (old && !before.named && scar.danger_tokens.includes('sql-drop')) delete note.named;
  if (deletesFiles(scar) && (!old || old.fresh || draft.unsparing))
    note.spare = settings.spare && (scar.fresh === true || !draft.unsparing);
  if (keeping.reason && (keeping.by === 'word' || scar.fresh || !before.reason)) note.reason = keeping.reason;
  if (keeping.hardens) note.soft = undefined;
  if (!old && keeping.by !== 'word' && caller.sharesScars) note.denied_in = caller.hostName;
  if (!old && keeping.by !== 'word' && settings.reach === 'deep') {
    note.turn_of = cut(oneLine(senderOf(caller)), 100) || undefined;
    note.by_guest = (caller.outsider && caller.messaging.platform !== '') || undefined;
  }
  if (!old && settings.reach === 'deep') note.project = keeping.projects[0];
  return note;
}

/** The places and targets of both. An empty list is left out. */
export function withTargets(note: ScarNote, more: Pick<ScarNote, 'places' | 'named' | 'targets'>): ScarNote {
  const both = <T>(some: T[] = [], others: T[] = []): T[] | undefined => {
    const all = distinctBy([...some, ...others], (item) => JSON.stringify(item));
    return all.length ? all : undefined;
  };
  return {
    places: both(note.places, more.places),
    named: both(note.named, more.named),
    targets: both(note.targets, more.targets),
  };
}

/** A fresh scar beside a lasting one that holds everywhere has only its places to add. */
function absorbFresh({ home }: Services, lasting: Scar): void {
  const { fresh } = rowsOf(home, lasting);
  if (!fresh) return;
  home.notes.keep({ scars: home.notesWith([[lasting, withTargets(home.noteOn(lasting), home.noteOn(fresh))]]) });
  home.ledger.replace(fresh.id);
}

export function store(services: Services, caller: Caller, drafts: NewScar[], history?: Partial<HistoryEntry>): Added {
  const { home, settings, sidecar } = services;
  const added = home.ledger.add(drafts, settings.max_scars, lastIdIn(services));
  if (added.kept.length) home.notes.keep({ last_id: home.ledger.highestId, scars: home.notesWith([]) });
  sidecar.keepWatch(home, settings);
  for (const scar of added.kept) noteInHistory(services, caller, 'kept', scar.preview, scar, history);
  if (added.refused) noteInHistory(services, caller, 'not kept', `the ledger is full: ${drafts.at(-1)?.preview ?? ''}`);
  return added;
}

/** Where the notes have no count yet, the history remembers the scars that were forgotten. */
export function lastIdIn({ home, sidecar }: Services): number {
  const counted = home.notes.current().last_id || sidecar.quietly('read the history', () => home.journal.highestId());
  return Math.max(counted ?? 0, home.ledger.highestId);
}

export function ledgerFull({ settings, home }: Services, details: object = {}): Refusal {
  const error = `The ledger ${home.ledger.path} is full (max_scars is ${settings.max_scars}), so a scar was not kept.`;
  return new Refusal('ledger_full', error, 'Forget a scar, or raise max_scars.', details);
}

export function unsavedWarning({ ledger }: Home): string {
  if (!ledger.unsavedCount) return '';
  return `${ledger.writeProblem} A deny is not stored yet: it is enforced from memory, and will be written when that is possible.`;
}

/** Throws unless all that was added is on disk. */
export function requireStored(services: Services, { refused, kept }: Added): void {
  const warning = unsavedWarning(services.home);
  if (warning) throw new Refusal('ledger_unwritable', warning, 'Free some space or mend the folder.');
  if (refused) throw ledgerFull(services, { kept: kept.map(withReceipt) });
}
