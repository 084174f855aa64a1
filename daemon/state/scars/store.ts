import type { Row } from '../../../proto/ledger.js';
import type { ScarNotes } from '../../../proto/notes.js';
import { Refusal } from '../../../proto/outcome.js';
import type { Ledger, LedgerView } from './ledger.js';
import type { NotesFile } from './notes.js';
import type { Scar, StoredScar } from './scar.js';
import { noteKeyOf, noteOf, rowOf, scarIn } from './stored.js';

const MAX_LATEST = 50;

export interface ScarsView extends Omit<LedgerView, 'rows'> {
  /** By id. */
  scars: StoredScar[];
}

export interface Added {
  kept: StoredScar[];
  /** How many did not fit. */
  refused: number;
}

const differ = (one: object, other: object): boolean => JSON.stringify(one) !== JSON.stringify(other);

/** The scars of one home, which its ledger and its notes hold between them. */
export class ScarStore {
  private latest?: { ledger: LedgerView; notes: ScarNotes; view: ScarsView };

  constructor(
    private readonly ledger: Ledger,
    private readonly notes: NotesFile,
  ) {}

  /** The same object until something changes. */
  view(): ScarsView {
    const ledger = this.ledger.view();
    const notes = this.notes.current();
    if (this.latest?.ledger === ledger && this.latest.notes === notes) return this.latest.view;
    const scars = ledger.rows.map((row) => scarIn(row, notes.scars[noteKeyOf(row)]) as StoredScar);
    this.latest = { ledger, notes, view: { state: ledger.state, problem: ledger.problem, scars } };
    return this.latest.view;
  }

  /** The view, or a refusal that names the file. */
  readable(): ScarsView {
    this.ledger.readable();
    return this.view();
  }

  find(id: number): StoredScar {
    const scar = this.readable().scars.find((each) => each.id === id);
    if (!scar) throw new Refusal('not_found', `There is no scar #${id}.`, 'List the scars to see their ids.');
    return scar;
  }

  /** What `last` means: the scar that the latest No or rule made or extended, of those that are left. */
  last(): StoredScar | undefined {
    const { scars } = this.view();
    const latest = this.notes.current().latest?.flatMap((id) => scars.find((scar) => scar.id === id) ?? []);
    return latest?.at(-1) ?? scars.at(-1);
  }

  noteAsLatest(ids: number[]): void {
    const before = this.notes.current().latest ?? [];
    const latest = [...before.filter((id) => !ids.includes(id)), ...ids].slice(-MAX_LATEST);
    if (differ(before, latest)) this.notes.keep({ latest });
  }

  /** New scars are in force at once, with ids above `lastId`, and are written when they can be. */
  add(scars: Scar[], maxScars: number, lastId: number): Added {
    const live = scars.filter(({ expires }) => !expires || Date.parse(expires) > Date.now());
    const fitting = live.slice(0, Math.max(0, maxScars - this.view().scars.length));
    const firstId = Math.max(lastId, this.ledger.highestId) + 1;
    const numbered = fitting.map((scar, index) => ({ ...scar, id: firstId + index }));
    this.ledger.add(numbered.map(numberedRow));
    if (numbered.length) this.notes.keep({ last_id: this.ledger.highestId, scars: this.notesWith(numbered) });
    return { kept: this.view().scars.filter(({ id }) => id >= firstId), refused: live.length - fitting.length };
  }

  /** Changes a scar for a person's command. Throws if a write fails. */
  change(scar: StoredScar): void {
    const old = this.find(scar.id);
    const changesNote = this.changesNote(old, scar);
    // A scar must not be left half changed because its notes cannot be written.
    if (changesNote) this.notes.change({});
    if (differ(rowOf(old), rowOf(scar))) this.ledger.replace(scar.id, numberedRow(scar));
    if (changesNote) this.notes.change({ scars: this.notesWith([scar]) });
  }

  /** Extends a scar after a No. The new places hold even if this throws because the ledger cannot be written. */
  extend(old: StoredScar, scar: StoredScar): void {
    try {
      if (differ(rowOf(old), rowOf(scar))) this.ledger.replace(scar.id, numberedRow(scar));
    } finally {
      if (this.changesNote(old, scar)) this.notes.keep({ scars: this.notesWith([scar]) });
    }
  }

  /** `lastId` is the highest id that has been given out. */
  remove({ id }: StoredScar, lastId: number): void {
    this.ledger.replace(id);
    this.notes.keep({ last_id: lastId, scars: this.notesWith([]) });
  }

  /** A row that was edited by hand gets other tokens when it is written again, and its note has to follow. */
  private changesNote(old: StoredScar, scar: StoredScar): boolean {
    const isMissing = !this.notes.isUnreadable && !(noteKeyOf(numberedRow(scar)) in this.notes.current().scars);
    return differ(noteOf(old), noteOf(scar)) || (isMissing && scar.match.kind !== 'shape');
  }

  /** The notes on every row, with some changed. Those on rows that have gone are left out. */
  private notesWith(changed: StoredScar[]): ScarNotes['scars'] {
    const stored = this.notes.current().scars;
    const { rows, problem } = this.ledger.view();
    const keys = new Map(rows.map((row) => [row.id, noteKeyOf(row)]));
    const live = new Set(keys.values());
    const notes = Object.fromEntries(Object.entries(stored).filter(([key]) => problem || live.has(key)));
    for (const scar of changed) {
      const key = keys.get(scar.id);
      if (key) notes[key] = { ...stored[key], ...noteOf(scar) };
    }
    return notes;
  }
}

/** The id is the first key, for people who read the file. */
function numberedRow(scar: StoredScar): Row {
  return { id: scar.id, ...rowOf(scar) };
}
