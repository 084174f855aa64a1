import { Refusal } from '../../proto/outcome.js';
import type { Reach } from '../../proto/settings.js';
import { cut, oneLine } from '../common/text.js';
import { inZone, secondsIn, stamp } from '../common/time.js';
import { senderOf, type Caller } from '../engine/caller.js';
import { deletesFiles, isOnCommands } from '../engine/shapes/match.js';
import type { Home } from '../state/home.js';
import type { HistoryEntry } from '../state/scars/history.js';
import {
  bothScopes,
  coverageOf,
  isFresh,
  keyOfPlace,
  projectsOf,
  scarOfRule,
  takesIn,
  withTargets,
  type ScarDraft,
  type Scar,
  type ScarSource,
  type StoredScar,
  type Terms,
} from '../state/scars/scar.js';
import type { Added } from '../state/scars/store.js';
import { noteInHistory } from './history.js';
import type { Services } from './services.js';
import { stopsInWords, withReceipt } from './wording.js';

// Storing Nos and rules as scars. Nos of one shape share a scar, and each rule has its own.

export interface Kept extends Added {
  /** The scars that were there already, as they are now. */
  existing: StoredScar[];
  /** Those of `existing` that now hold more widely, or for good. */
  widened: StoredScar[];
}

/** What the person's command says. The rest of its terms follow from the clock and the settings. */
export type TypedTerms = Omit<Terms, 'recordedAt' | 'expires' | 'sparing'>;

export interface KeptNo {
  /** A first No makes a fresh scar, which only asks, only in `projects`, and only until a Yes. */
  isFirst: boolean;
  /** The call's projects, the chat's own first. */
  projects: string[];
  preview: string;
  reason?: string;
  /** For the history's row. */
  history?: Partial<HistoryEntry>;
}

/** A new scar, and the older one that it is merged into, if there is any. */
interface ScarToStore {
  scar: Scar;
  merge?: { old: StoredScar; merged: StoredScar };
}

/** How one reach stores a scar. */
interface StorageRules {
  /** Whether a rule is no more than an older scar of its shape. */
  repeats(rule: Scar, old: Scar): boolean;
  /** Whether a No may add to a scar. */
  takesNos(scar: Scar): boolean;
  /** Leaves out what this reach does not record of a rule. */
  recorded(rule: TypedTerms): TypedTerms;
  cardOf(caller: Caller): ScarSource;
}

/** Classic reach keeps one lasting scar for a shape, and neither its project nor whose turn it was. */
const STORAGE_RULES: Record<Reach, StorageRules> = {
  classic: {
    repeats: () => true,
    takesNos: (scar) => !isFresh(scar),
    recorded: (rule) => ({ ...rule, project: undefined }),
    cardOf,
  },
  deep: { repeats, takesNos: () => true, recorded: (rule) => rule, cardOf: cardWithSender },
};

function cardOf({ sharesScars, hostName }: Caller): ScarSource & { kind: 'card' } {
  return { kind: 'card', host: sharesScars ? hostName : undefined };
}

function cardWithSender(caller: Caller): ScarSource {
  const turnOf = cut(oneLine(senderOf(caller)), 100) || undefined;
  return { ...cardOf(caller), turnOf, byGuest: (caller.outsider && caller.messaging.platform !== '') || undefined };
}

function termsNow({ settings }: Services, { utcOffset }: Caller, rule: TypedTerms): Terms {
  const now = inZone(utcOffset);
  return {
    ...STORAGE_RULES[settings.reach].recorded(rule),
    recordedAt: stamp(now),
    expires: settings.lifetime ? stamp(now.plus({ seconds: secondsIn(settings.lifetime) })) : undefined,
    sparing: settings.spare,
  };
}

function scarsLike(home: Home, scar: Scar): StoredScar[] {
  const coverage = coverageOf(scar);
  return home.scars.view().scars.filter((each) => coverageOf(each) === coverage);
}

export function keepRule(services: Services, caller: Caller, drafts: ScarDraft[], rule: TypedTerms): Kept {
  const { home, settings } = services;
  const terms = termsNow(services, caller, rule);
  const keepings = drafts.map((draft): ScarToStore => {
    const scar = scarOfRule(draft, terms);
    const like = scarsLike(home, scar);
    const same = like.find((old) => !isFresh(old) && STORAGE_RULES[settings.reach].repeats(scar, old));
    const fresh = like.find((old) => isFresh(old) && confirms(scar, old));
    if (same) {
      const merged = { ...same, where: scar.where, reason: scar.reason ?? same.reason };
      return { scar, merge: { old: same, merged } };
    }
    if (!fresh) return { scar };
    const { action, where, until, expires, sparing, reason = fresh.reason } = scar;
    const merged = { ...withTargets(fresh, scar), action, where, until, expires, sparing, reason };
    return { scar, merge: { old: fresh, merged } };
  });
  for (const { merge } of keepings) if (merge) home.scars.change(merge.merged);
  return keepAll(services, caller, keepings);
}

function hasTargetsOf(scar: Scar, other: Scar): boolean {
  const places = new Set(scar.places.map(keyOfPlace));
  return (
    other.places.every((place) => places.has(keyOfPlace(place))) &&
    other.targets.every((target) => scar.targets.includes(target))
  );
}

/** Whether a rule says just what an older scar does. It need not give the reason again. */
function repeats(rule: Scar, old: Scar): boolean {
  const isAsStrict =
    !old.except.length && (!old.expires || rule.expires !== undefined) && (rule.sparing || !old.sparing);
  return (
    isAsStrict &&
    rule.action === old.action &&
    (rule.reason ?? old.reason) === old.reason &&
    takesIn(rule.where, old.where) &&
    takesIn(old.where, rule.where) &&
    hasTargetsOf(rule, old) &&
    hasTargetsOf(old, rule)
  );
}

/**
 * Whether a rule turns a fresh scar into a lasting one. A rule about other targets does not, and gets a scar of its
 * own.
 */
function confirms(rule: Scar, fresh: Scar): boolean {
  return takesIn(rule.where, fresh.where) && !fresh.except.length && hasTargetsOf(fresh, rule);
}

export function keepNo(services: Services, caller: Caller, drafts: ScarDraft[], no: KeptNo): Kept {
  const { isFirst, projects, preview, reason } = no;
  const terms = termsNow(services, caller, {
    action: isFirst ? 'ask' : 'block',
    where: isFirst ? { projects } : 'everywhere',
    source: STORAGE_RULES[services.settings.reach].cardOf(caller),
    project: projects[0],
    preview,
    reason,
  });
  const keepings = drafts.map((draft): ScarToStore => {
    const lasting = scarOfRule({ ...draft, unsparing: draft.unsparing && !isFirst }, terms);
    const scar: Scar = isFirst ? { ...lasting, until: 'a yes' } : lasting;
    const old = scarForNo(services, scar, projects);
    return { scar, merge: old && { old, merged: withNo(old, scar, draft, projects) } };
  });
  for (const { merge } of keepings)
    if (merge) services.sidecar.quietly('widen a scar', () => services.home.scars.extend(merge.old, merge.merged));
  return keepAll(services, caller, keepings, no.history);
}

/** The scar that a No adds to: one that lasts and holds here, else that of the earlier Nos of its shape. */
function scarForNo({ home, settings }: Services, no: Scar, projects: string[]): StoredScar | undefined {
  const like = scarsLike(home, no).filter(STORAGE_RULES[settings.reach].takesNos);
  const holdsHere = ({ where }: Scar): boolean =>
    where === 'everywhere' || projectsOf(where).some((project) => projects.includes(project));
  const lasting = like.filter((scar) => !isFresh(scar));
  const ofNos = lasting.filter(({ source }) => source.kind === 'card');
  return [...ofNos, ...lasting].find(holdsHere) ?? like.find(isFresh) ?? (isFresh(no) ? undefined : ofNos[0]);
}

/** Adds a later No to an existing scar. That can only widen the scar, and a fresh scar stays fresh. */
function withNo(old: StoredScar, no: Scar, { unsparing }: ScarDraft, projects: string[]): StoredScar {
  const staysInProjects = isFresh(old) && isOnCommands(old.match);
  return {
    ...withTargets(old, no),
    where: bothScopes(old.where, staysInProjects ? { projects } : no.where),
    sparing: old.sparing && !(unsparing && deletesFiles(old.match) && !isFresh(old)),
    reason: isFresh(old) ? (no.reason ?? old.reason) : (old.reason ?? no.reason),
  };
}

/** Stores the scars, each as a new one or merged into an older one, and writes the history. */
function keepAll(services: Services, caller: Caller, keepings: ScarToStore[], history?: Partial<HistoryEntry>): Kept {
  const { home, settings } = services;
  const merges = keepings.flatMap(({ merge }) => merge ?? []);
  const unmerged = keepings.filter(({ merge }) => !merge).map(({ scar }) => scar);
  const added = store(services, caller, unmerged, history);
  const existing = merges.map(({ merged }) => merged);
  const widened = merges
    .filter(({ old, merged }) => old.until !== merged.until || !takesIn(old.where, merged.where))
    .map(({ merged }) => merged);
  for (const scar of widened)
    noteInHistory(services, caller, 'changed', `it now ${stopsInWords(settings, scar)}`, scar);
  home.scars.noteAsLatest([...existing, ...added.kept].map(({ id }) => id));
  return { ...added, existing, widened };
}

export function store(services: Services, caller: Caller, scars: Scar[], history?: Partial<HistoryEntry>): Added {
  const { home, settings, sidecar } = services;
  const added = home.scars.add(scars, settings.max_scars, lastIdIn(services));
  sidecar.keepWatch(home, settings);
  for (const other of home.otherProfiles()) sidecar.keepWatch(other, settings);
  for (const scar of added.kept) noteInHistory(services, caller, 'kept', scar.preview, scar, history);
  if (added.refused) noteInHistory(services, caller, 'not kept', `the ledger is full: ${scars.at(-1)?.preview ?? ''}`);
  return added;
}

/** Where the notes have no count yet, the history remembers the scars that were forgotten. */
export function lastIdIn({ home, sidecar }: Services): number {
  const counted = home.notes.current().last_id || sidecar.quietly('read the history', () => home.history.highestId());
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
