import { dirname } from 'node:path/posix';
import type { ChatChanges, Span } from '../../proto/notes.js';
import { isKnown, UNKNOWN } from '../common/unknown.js';
import type { Allowance } from '../disk/disk.js';
import { isWithin, MAX_PATH } from '../disk/paths.js';
import { onlyReads, writesOf } from '../programs/table.js';
import { foldersProvenBy, TAG } from './caches.js';
import { listFolders, type Listings } from './listings.js';
import { ChatUpdate, isAgents, temporaryFolders } from './made.js';
import { isExpendable, ownershipIn, type AnalysedCall, type Ownership } from './ownership.js';

// What is looked at before a call, so that its end can show what it made.

const MAX_NAMED_WORDS = 24;
const MAX_TARGETS = 16;
/** The names of earlier scratch that are checked: in trees that the call names, and in the others. */
const NAMED_SCRATCH = 8000;
const OTHER_SCRATCH = 150;

/** A tree that was wholly scratch as the call began. */
export interface Intact {
  root: string;
  /** The paths in it. */
  held: string[];
}

/** How things stood before a call, as plain data. */
export interface DiskSnapshot {
  turn: string;
  cwd: string;
  /** In Unix milliseconds. */
  at: number;
  /** It runs a program that may write anywhere. */
  isOpaque: boolean;
  /** Git may bring the person's files back in it, and they would look new. */
  bringsBack: boolean;
  /** The paths that it writes, moves or removes by name. */
  touched: string[];
  /** The topmost missing names on the way to the paths that it names. */
  absent: string[];
  intact: Intact[];
  listings: Listings;
  /** Listed only to know what is new there, since everybody uses them. */
  temporary: Listings;
  /** What it removes or moves away by name. */
  taken: string[];
  /** How the paths that mktemp picks for it start. */
  picked: string[];
  /** Where it moves scratch to, with the times in which that was made. */
  carried: { landing: string; spans: Span[] }[];
  /** It removes something of the person's, if it runs. */
  loses: boolean;
  doomed: string[];
  /** It would also take along what the person writes while its card is open. */
  repacks: boolean;
}

export interface LookBefore {
  /** Absent if the call's end can show nothing. */
  snapshot?: DiskSnapshot;
  notesIfRun: ChatChanges;
}

export function lookBefore(input: AnalysedCall): LookBefore {
  const { call, settings, chat, analysis } = input;
  if (settings.reach !== 'deep' || call.remote) return { notesIfRun: {} };
  const runsCode = call.actions.some(({ kind }) => kind === 'code');
  if (!runsCode && !analysis.deep.limit && analysis.deep.invocations.every(onlyReads)) return { notesIfRun: {} };
  const ownership = ownershipIn(input);
  const { plan, scratch } = ownership;
  const isUnread = !plan.isWhole || analysis.deep.limit !== undefined;
  const isOpaque = runsCode || plan.mayWrite('anything');
  const acts = plan.writes.length + plan.removals.length + plan.transfers.length > 0;
  if (!acts && !isOpaque && !isUnread) return { notesIfRun: {} };

  const update = new ChatUpdate(chat);
  const { changes } = update;
  const at = Date.now();
  markPersonsPaths(ownership, update);
  const doomed = deletionTargetsOf(ownership);
  const isLost = isUnread || !doomed || scratch.hasUnnotedLoss;
  if (isLost) update.noteLoss('named', [at, at]);
  for (const path of doomed ?? []) changes.doomed[path] = { changed: ownership.disk.entry(path).changed };
  if (isUnread || call.callId === '') return { notesIfRun: changes };

  const look = new Look(input, ownership, isOpaque && !plan.mayWrite('old work'));
  const intact = isLost ? [] : look.intactScratch(update);
  const snapshot = { at, intact, loses: doomed?.length !== 0, doomed: doomed ?? [], ...look.surroundings(intact) };
  return { snapshot, notesIfRun: changes };
}

/** These are noted before the call, since its end may never be reported. */
function markPersonsPaths(ownership: Ownership, update: ChatUpdate): void {
  const { plan, disk, caches, foreignMoves } = ownership;
  for (const { landings = [] } of foreignMoves) {
    for (const landing of landings.filter(isKnown)) update.markAsPersons(landing, 'moved');
  }
  for (const { path } of plan.writes) {
    const unproven = foldersProvenBy(path).filter((folder) => disk.isFolder(folder) && !caches.isProven(folder));
    for (const folder of unproven.filter((each) => !isExpendable(ownership.ownerOf(each)))) {
      update.markAsPersons(path.endsWith(TAG) ? path : folder, 'proof');
    }
  }
}

/** The person's files that would show whether the call has run. Undefined if it may remove some that cannot be named. */
function deletionTargetsOf(ownership: Ownership): string[] | undefined {
  const { losses, foreignMoves, disk } = ownership;
  if (foreignMoves.some(({ landings }) => !landings)) return undefined;
  if (losses.some(({ expansion }) => !expansion?.found.length)) return undefined;
  const paths = [...new Set(losses.flatMap(({ expansion }) => expansion?.found ?? []))];
  const theirs = paths.filter((path) => disk.exists(path));
  return theirs.length <= MAX_TARGETS ? theirs : undefined;
}

class Look {
  private readonly cwd: string;
  private readonly taken: string[];
  private readonly touched: string[];
  /** The paths that an unread program is given, and the folders that it runs in. */
  private readonly mentioned: string[];

  constructor(
    private readonly input: AnalysedCall,
    private readonly ownership: Ownership,
    private readonly isOpaque: boolean,
  ) {
    const { plan, disk } = ownership;
    const { cwd } = input.call;
    this.cwd = isKnown(cwd) ? disk.real(cwd) : cwd;
    const removed = plan.removals.flatMap(({ expansion }) => expansion?.found ?? []);
    this.taken = [...removed, ...this.sources];
    this.touched = [...new Set([...plan.writes.map(pathOf), ...this.taken])].filter(isKnown);
    this.mentioned = isOpaque ? this.mentions() : [];
  }

  /** A tree is checked before the call may change it, or the call's change would hide the person's. */
  intactScratch({ changes }: ChatUpdate): Intact[] {
    const { scratch, disk } = this.ownership;
    const named = new Set([...this.touched, ...this.mentioned].map((path) => scratch.rootOf(path)));
    const allowances = { named: { left: NAMED_SCRATCH }, other: { left: OTHER_SCRATCH } };
    const intact: Intact[] = [];
    for (const [root, made] of Object.entries(this.input.chat.made).reverse()) {
      const isNear = this.isOpaque && !made.large && isWithin(root, this.cwd);
      const allowance: Allowance = named.has(root) ? allowances.named : allowances.other;
      if (!(named.has(root) || isNear) || --allowance.left < 0 || scratch.isHandedOver(root)) continue;
      const entries = [...disk.tree(root, allowance)];
      const isWhole = entries.every(({ kind }) => kind !== 'unchecked');
      if (entries[0]?.kind === 'missing') changes.made[root] = null;
      else if (!isWhole && entries.length > OTHER_SCRATCH / 2) changes.made[root] = { ...made, large: true };
      else if (entries.every((entry) => isAgents(entry, made))) intact.push({ root, held: entries.map(pathOf) });
    }
    return intact;
  }

  surroundings(intact: Intact[]): Omit<DiskSnapshot, 'at' | 'intact' | 'loses' | 'doomed'> {
    const { cwd, touched, isOpaque, taken } = this;
    const { plan } = this.ownership;
    const temporaries = plan.writes.filter(({ effect }) => effect.invocation.makes);
    const picked = temporaries.map(({ path }) => path.slice(0, path.indexOf(UNKNOWN)));
    const absent = [...touched, ...this.mentioned].flatMap((path) => plan.topmostMissing(path) ?? []);
    return {
      turn: this.input.call.turn,
      cwd,
      isOpaque,
      bringsBack: plan.mayWrite('old work'),
      touched,
      absent: [...new Set(absent)],
      listings: isOpaque ? this.listings(intact) : {},
      temporary: isOpaque ? this.temporaryListings() : {},
      taken,
      picked,
      repacks: plan.repacks,
      carried: this.carried(),
    };
  }

  private get sources(): string[] {
    return this.ownership.plan.transfers.flatMap(({ by, source }) => (by === 'move' && source ? source : []));
  }

  private mentions(): string[] {
    const { plan, disk } = this.ownership;
    const paths = new Set<string>();
    for (const invocation of plan.invocations) {
      const { args, cwd, remote } = invocation;
      if (remote || (writesOf(invocation) !== 'anything' && invocation.program !== 'cd')) continue;
      const words = args.slice(0, MAX_NAMED_WORDS).flatMap(pathIn);
      for (const word of ['.', ...words]) paths.add(word.startsWith('/') ? word : `${cwd}/${word}`);
    }
    const known = [...paths].filter(isKnown).slice(0, MAX_NAMED_WORDS);
    return known.map((path) => disk.real(path));
  }

  private listings(intact: Intact[]): Listings {
    const { call } = this.input;
    const { disk, plan } = this.ownership;
    const shared = [...temporaryFolders(call, disk), '/'].filter((folder) => folder !== this.cwd);
    const existing = this.mentioned.filter((path) => path !== this.cwd && disk.exists(path));
    const folders = existing.filter((path) => disk.isFolder(path));
    const beside = [...existing.filter((path) => !folders.includes(path)), ...plan.writes.map(pathOf)].map(dirname);
    // Listing a home's folders would raise privacy prompts on a Mac.
    const isWide = (folder: string): boolean => isWithin(disk.real(call.userHome), folder);
    const starts = isKnown(this.cwd) ? [this.cwd, ...folders] : folders;
    const near = (folder: string): boolean => starts.some((start) => isWithin(folder, start));
    const scratchRoots = new Set(intact.map(({ root }) => root));
    const skips = (folder: string): boolean =>
      shared.includes(folder) || scratchRoots.has(this.ownership.scratch.rootOf(folder) ?? '');
    const named = [...starts.filter(isWide), ...beside.filter(isKnown).filter(near), ...folders];
    return listFolders({ named, roots: starts.filter((start) => !isWide(start)), skips }, disk);
  }

  private temporaryListings(): Listings {
    const { disk } = this.ownership;
    const named = temporaryFolders(this.input.call, disk);
    return listFolders({ named, roots: [], skips: () => false }, disk);
  }

  private carried(): DiskSnapshot['carried'] {
    const { plan, scratch, foreignMoves } = this.ownership;
    const moves = plan.transfers.filter(({ by }) => by === 'move');
    if (!moves.length || foreignMoves.length) return [];
    const roots = this.sources.filter((source) => this.ownership.ownerOf(source) === 'scratch');
    const spans = roots.flatMap((source) => this.input.chat.made[scratch.rootOf(source) ?? '']?.spans ?? []);
    return moves.flatMap(({ landings = [] }) => landings.map((landing) => ({ landing, spans })));
  }
}

function pathOf({ path }: { path: string }): string {
  return path;
}

/** The path that a word may be: `out`, or the value in `--to=out`. */
function pathIn(word: string): string[] {
  const value = word.slice(word.indexOf('=') + 1);
  const isPath = value !== '' && !value.startsWith('-') && value.length < MAX_PATH / 8 && !value.includes('\n');
  return isPath ? [value] : [];
}
