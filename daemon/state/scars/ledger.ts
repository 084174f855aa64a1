import type { Scar } from '../../../proto/ledger.js';
import { Refusal } from '../../../proto/outcome.js';
import { causeOf, WatchedFile, writeDurably } from '../../common/files.js';
import { keyOf } from '../../engine/shapes/pattern.js';
import { formatLedger, MAX_LEDGER_BYTES, parseLedger } from './ledger-format.js';

export type NewScar = Omit<Scar, 'id'>;

export interface LedgerView {
  state: 'absent' | 'read' | 'unreadable';
  /** The scars in force by id: those on disk that have not expired, then those held in memory. */
  scars: Scar[];
  problem?: string;
}

export interface Added {
  kept: Scar[];
  /** The scars that already had the shape. */
  existing: Scar[];
  /** How many did not fit. */
  refused: number;
}

const RETRY_MS = 250;

const shapeOf = (scar: NewScar): string => JSON.stringify([scar.tool, scar.arg_keys, keyOf(scar), scar.fresh]);
const endOf = ({ expires_at }: NewScar): number => (expires_at ? Date.parse(expires_at) : Infinity);
const isLive = (scar: NewScar): boolean => endOf(scar) > Date.now();

function viewOf(bytes: Buffer | undefined): LedgerView {
  return bytes ? { state: 'read', scars: parseLedger(bytes) } : { state: 'absent', scars: [] };
}

/** The one owner of a ledger file. */
export class Ledger {
  private readonly file: WatchedFile<LedgerView>;
  private unsaved: Scar[] = [];
  private triedAt = 0;
  /** The same view is given out until something changes, so that what is built on it can be kept too. */
  private latest?: { stored: LedgerView; unsaved: Scar[]; until: number; view: LedgerView };
  /** Why the last write failed. */
  writeProblem = '';

  constructor(readonly path: string) {
    this.file = new WatchedFile<LedgerView>(path, MAX_LEDGER_BYTES, viewOf, (cause) => ({
      state: 'unreadable',
      scars: [],
      problem: `The ledger ${path} is unreadable: ${cause}.`,
    }));
  }

  /** How many scars are enforced from memory because the file could not be written. */
  get unsavedCount(): number {
    return this.unsaved.length;
  }

  /** Expired rows count. */
  get highestId(): number {
    return Math.max(this.file.current().scars.at(-1)?.id ?? 0, this.merged().scars.at(-1)?.id ?? 0);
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

  /**
   * New scars are in force at once, with ids above `lastId`. If they cannot be written they stay in memory, and are
   * tried again.
   */
  add(drafts: NewScar[], maxScars: number, lastId: number): Added {
    const before = this.merged().scars;
    const asked = new Set(drafts.map(shapeOf));
    const existing = before.filter((scar) => asked.has(shapeOf(scar)));
    const fresh = withoutRepeats(drafts.filter(isLive), existing);
    const fitting = fresh.slice(0, Math.max(0, maxScars - before.length));
    const firstId = Math.max(lastId, this.highestId) + 1;
    this.unsaved = [...this.unsaved, ...fitting.map((draft, index) => numbered(draft, firstId + index))];
    this.flush();
    const fitted = new Set(fitting.map(shapeOf));
    const kept = this.merged().scars.filter((scar) => fitted.has(shapeOf(scar)));
    return { kept, existing, refused: fresh.length - fitting.length };
  }

  find(id: number): Scar {
    const scar = this.readable().scars.find((each) => each.id === id);
    if (!scar) throw new Refusal('not_found', `There is no scar #${id}.`, 'List the scars to see their ids.');
    return scar;
  }

  /** Replaces a scar, or removes it. Nothing changes unless the write succeeds. */
  replace(id: number, replacement?: Scar): void {
    const scars = this.readable().scars.flatMap((scar) => (scar.id === id ? (replacement ?? []) : scar));
    if (!this.write(scars)) {
      throw new Refusal('ledger_unwritable', this.writeProblem, 'Nothing changed. Free some space or mend the folder.');
    }
  }

  flush(): void {
    if (!this.unsaved.length) return;
    this.triedAt = Date.now();
    const { scars, problem } = this.merged();
    if (problem) this.writeProblem = problem;
    else this.write(scars);
  }

  private merged(): LedgerView {
    const { latest, unsaved } = this;
    const stored = this.file.current();
    if (latest?.stored === stored && latest.unsaved === unsaved && Date.now() < latest.until) return latest.view;

    const scars = stored.scars.filter(isLive);
    // A mended file may have taken an id that was given out while it was unreadable.
    let lastId = stored.scars.at(-1)?.id ?? 0;
    for (const scar of withoutRepeats(unsaved.filter(isLive), scars)) {
      lastId = Math.max(scar.id, lastId + 1);
      scars.push(numbered(scar, lastId));
    }
    const state = stored.state === 'absent' && scars.length ? 'read' : stored.state;
    const until = scars.reduce((soonest, scar) => Math.min(soonest, endOf(scar)), Infinity);
    this.latest = { stored, unsaved, until, view: { ...stored, scars, state } };
    return this.latest.view;
  }

  private write(scars: Scar[]): boolean {
    try {
      const text = formatLedger(scars);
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

/** The id is the first key, for people who read the file, and replaces any that an imported row had. */
function numbered(draft: NewScar, id: number): Scar {
  return Object.assign({ id }, draft, { id });
}

/** The first row of each shape, less the shapes that are already kept. */
function withoutRepeats<Row extends NewScar>(rows: Row[], kept: Scar[]): Row[] {
  if (!rows.length) return [];
  const seen = new Set(kept.map(shapeOf));
  return rows.filter((row) => {
    const isNew = !seen.has(shapeOf(row));
    seen.add(shapeOf(row));
    return isNew;
  });
}
