import type { Row } from '../../../proto/ledger.js';
import { Refusal } from '../../../proto/outcome.js';
import { causeOf, WatchedFile, writeDurably } from '../../common/files.js';
import { keyOf } from '../../engine/shapes/match.js';
import { formatLedger, MAX_LEDGER_BYTES, parseLedger } from './ledger-format.js';
import { matchIn } from './stored.js';

export interface LedgerView {
  state: 'absent' | 'read' | 'unreadable';
  /** The rows in force by id: those on disk that have not expired, then those held in memory. */
  rows: Row[];
  problem?: string;
}

const RETRY_MS = 250;

const shapeOf = (row: Row): string =>
  JSON.stringify([row.tool, row.arg_keys, keyOf(matchIn(row)), row.fresh, row.projects]);
const endOf = ({ expires_at }: Row): number => (expires_at ? Date.parse(expires_at) : Infinity);
const isLive = (row: Row): boolean => endOf(row) > Date.now();

function viewOf(bytes: Buffer | undefined): LedgerView {
  return bytes ? { state: 'read', rows: parseLedger(bytes) } : { state: 'absent', rows: [] };
}

/** The one owner of a ledger file. */
export class Ledger {
  private readonly file: WatchedFile<LedgerView>;
  private unsaved: Row[] = [];
  /** The rows that were added while the file was unreadable, which may turn out to have their shapes already. */
  private readonly addedUnseen = new WeakSet<Row>();
  private triedAt = 0;
  /** The same view is given out until something changes, so that what is built on it can be kept too. */
  private latest?: { stored: LedgerView; unsaved: Row[]; until: number; view: LedgerView };
  /** Why the last write failed. */
  writeProblem = '';

  constructor(readonly path: string) {
    this.file = new WatchedFile<LedgerView>(path, MAX_LEDGER_BYTES, viewOf, (cause) => ({
      state: 'unreadable',
      rows: [],
      problem: `The ledger ${path} is unreadable: ${cause}.`,
    }));
  }

  /** How many rows are enforced from memory because the file could not be written. */
  get unsavedCount(): number {
    return this.unsaved.length;
  }

  /** The highest id in the ledger, including those of expired rows. */
  get highestId(): number {
    return Math.max(this.file.current().rows.at(-1)?.id ?? 0, this.merged().rows.at(-1)?.id ?? 0);
  }

  view(): LedgerView {
    if (this.unsaved.length && Date.now() - this.triedAt > RETRY_MS) this.flush();
    return this.merged();
  }

  /** The view, or a refusal that names the file. */
  readable(): LedgerView {
    const view = this.view();
    if (!view.problem) return view;
    throw new Refusal('ledger_unreadable', view.problem, 'Mend the file, or move it aside to start a new ledger.');
  }

  /** New rows are in force at once. If they cannot be written they stay in memory, and are tried again. */
  add(rows: Row[]): void {
    if (this.merged().problem) for (const row of rows) this.addedUnseen.add(row);
    this.unsaved = [...this.unsaved, ...rows];
    this.flush();
  }

  /** Replaces a row, or removes it. Nothing changes unless the write succeeds. */
  replace(id: number, replacement?: Row): void {
    const rows = this.readable().rows.flatMap((row) => (row.id === id ? (replacement ?? []) : row));
    if (!this.write(rows)) {
      throw new Refusal('ledger_unwritable', this.writeProblem, 'Nothing changed. Free some space or mend the folder.');
    }
  }

  flush(): void {
    if (!this.unsaved.length) return;
    this.triedAt = Date.now();
    const { rows, problem } = this.merged();
    if (problem) this.writeProblem = problem;
    else this.write(rows);
  }

  private merged(): LedgerView {
    const { latest, unsaved } = this;
    const stored = this.file.current();
    if (latest?.stored === stored && latest.unsaved === unsaved && Date.now() < latest.until) return latest.view;

    const rows = stored.rows.filter(isLive);
    // A mended file may have taken an id that was given out while it was unreadable.
    let lastId = stored.rows.at(-1)?.id ?? 0;
    const isStored = (row: Row): boolean =>
      stored.rows.some(
        (each) => (each.id === row.id || this.addedUnseen.has(row)) && isLive(each) && shapeOf(each) === shapeOf(row),
      );
    for (const row of unsaved.filter((each) => isLive(each) && !isStored(each))) {
      lastId = Math.max(row.id, lastId + 1);
      rows.push({ ...row, id: lastId });
    }
    const state = stored.state === 'absent' && rows.length ? 'read' : stored.state;
    const until = rows.reduce((soonest, row) => Math.min(soonest, endOf(row)), Infinity);
    this.latest = { stored, unsaved, until, view: { ...stored, rows, state } };
    return this.latest.view;
  }

  private write(rows: Row[]): boolean {
    try {
      const text = formatLedger(rows);
      if (Buffer.byteLength(text) > MAX_LEDGER_BYTES) throw new Error('it would pass its size limit');
      writeDurably(this.path, text);
      this.unsaved = [];
      return true;
    } catch (error) {
      this.writeProblem = `The ledger ${this.path} could not be written: ${causeOf(error)}.`;
      return false;
    }
  }
}
