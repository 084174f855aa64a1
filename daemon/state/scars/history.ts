import { z } from 'zod';
import { storedDraft } from '../../../proto/notes.js';
import { JsonLines } from '../../common/json-lines.js';
import { identityOf } from './receipt.js';
import type { Scar } from './scar.js';

const entry = z.object({
  ts: z.number(),
  event: z.string(),
  surface: z.string(),
  /** Whose message in a chat it was, or else which scheduled job. */
  user: z.string().optional(),
  job: z.string().optional(),
  preview: z.string(),
  /** The scar's identity, which starts with its id. */
  scar: z.string().optional(),
  /** On a block: how many calls this scar has stopped, this one included. */
  stops: z.number().optional(),
  /** On a No, and on a destructive call that ran: where it was, and what `scar deny last` would keep of it. */
  project: z.string().optional(),
  drafts: z.array(storedDraft).optional(),
  comment: z.string().optional(),
});

export type HistoryEntry = z.infer<typeof entry>;
export type HistoryEvent =
  | 'refused'
  | 'ran'
  | 'healed'
  | 'copied'
  | 'undone'
  | 'kept'
  | 'not kept'
  | 'blocked'
  | 'asked'
  | 'answered too late'
  | 'pass given'
  | 'pass used'
  | 'ran while paused'
  | 'forgotten'
  | 'changed';

const MAX_BYTES = 1_000_000;
const KEPT_ENTRIES = 500;
const KEPT_RUNS = 50;
/** A bound on the rows that trimming keeps, so that they always fit in the file. */
const MAX_KEPT_CHARACTERS = MAX_BYTES / 2;
export const HISTORY_PREVIEW = 200;

/** The history of one home. Counts live here and not in the ledger, which a block therefore never rewrites. */
export class History {
  private readonly file: JsonLines<HistoryEntry>;
  /** Since the daemon started. */
  latestNo?: HistoryEntry;
  private lastBlocks?: Map<string, HistoryEntry>;

  constructor(
    path: string,
    private readonly liveScars: () => Scar[],
  ) {
    this.file = new JsonLines(path, entry);
  }

  entries(): HistoryEntry[] {
    return this.file.rows();
  }

  /** The highest id that the history speaks of. */
  highestId(): number {
    return this.entries().reduce((highest, { scar = '' }) => Math.max(highest, parseInt(scar, 10) || 0), 0);
  }

  lastBlock(scar: Scar): HistoryEntry | undefined {
    return this.blocks().get(identityOf(scar));
  }

  add(event: HistoryEvent, surface: string, preview: string, scar?: Scar, more?: Partial<HistoryEntry>): HistoryEntry {
    const row: HistoryEntry = {
      ts: Date.now() / 1000,
      event,
      surface,
      preview,
      scar: scar && identityOf(scar),
      ...more,
    };
    if (scar && event === 'blocked') row.stops = (this.lastBlock(scar)?.stops ?? 0) + 1;
    if (row.drafts && event !== 'ran') this.latestNo = row;
    if (this.lastBlocks) note(this.lastBlocks, row);
    if (this.file.append(JSON.stringify(row)) > MAX_BYTES) this.trim();
    return row;
  }

  /** Replaces an entry, or removes one that has turned out to be untrue. */
  mend(row: HistoryEntry, mended?: HistoryEntry): void {
    const line = JSON.stringify(row);
    this.file.replace(
      this.file.lines().flatMap((each) => (each !== line ? each : mended ? JSON.stringify(mended) : [])),
    );
  }

  /** Takes in the entries of another history, each at its own time. */
  absorb(others: HistoryEntry[]): void {
    const entries = [...this.entries(), ...others].sort((a, b) => a.ts - b.ts);
    this.file.replace([...new Set(entries.map((row) => JSON.stringify(row)))]);
    this.lastBlocks = undefined;
  }

  private blocks(): Map<string, HistoryEntry> {
    return (this.lastBlocks ??= this.entries().reduce(note, new Map<string, HistoryEntry>()));
  }

  /** Keeps the newest entries and each scar's latest block, which carries its count. The calls that ran are cut first. */
  private trim(): void {
    const entries = this.entries();
    const latest = entries.reduce(note, new Map<string, HistoryEntry>());
    const counted = new Set(this.liveScars().map((scar) => latest.get(identityOf(scar))));
    const runs = entries.filter(({ event }) => event === 'ran').slice(-KEPT_RUNS);
    const others = entries.filter(({ event }) => event !== 'ran').slice(-KEPT_ENTRIES);
    let room = MAX_KEPT_CHARACTERS;
    const newest = new Set([...runs, ...others].reverse().filter((row) => (room -= JSON.stringify(row).length) > 0));
    const kept = entries.filter((row) => newest.has(row) || counted.has(row));
    this.file.replace(kept.map((row) => JSON.stringify(row)));
    this.lastBlocks = undefined;
  }
}

function note(blocks: Map<string, HistoryEntry>, row: HistoryEntry): Map<string, HistoryEntry> {
  if (row.scar && row.event === 'blocked') blocks.set(row.scar, row);
  if (row.scar && row.event === 'forgotten') blocks.delete(row.scar);
  return blocks;
}
