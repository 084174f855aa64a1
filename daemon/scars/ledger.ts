import type { Scar } from '../../proto/ledger.js';
import { Refusal } from '../../proto/outcome.js';
import { causeOf, WatchedFile, writeDurably } from '../common/files.js';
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

const shapeOf = ({ tool, arg_keys, danger_tokens }: NewScar): string => JSON.stringify([tool, arg_keys, danger_tokens]);
const isLive = ({ expires_at }: NewScar): boolean => !expires_at || Date.parse(expires_at) > Date.now();

/** The one owner of a ledger file. */
export class Ledger {
  private readonly file: WatchedFile<LedgerView>;
  private unsaved: NewScar[] = [];
  private triedAt = 0;
  /** Why the last write failed. */
  writeProblem = '';

  constructor(readonly path: string) {
    this.file = new WatchedFile<LedgerView>(
      path,
      MAX_LEDGER_BYTES,
      (bytes) => (bytes ? { state: 'read', scars: parseLedger(bytes) } : { state: 'absent', scars: [] }),
      (cause) => ({ state: 'unreadable', scars: [], problem: `The ledger ${path} is unreadable: ${cause}.` }),
    );
  }

  /** How many scars are enforced from memory because the file could not be written. */
  get unsavedCount(): number {
    return this.unsaved.length;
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

  /** New scars are in force at once. If they cannot be written they stay in memory, and are tried again. */
  add(drafts: NewScar[], maxScars: number): Added {
    const before = new Set(this.merged().scars.map(shapeOf));
    const fresh = [...new Map(drafts.toReversed().map((draft) => [shapeOf(draft), draft])).values()]
      .reverse()
      .filter((draft) => !before.has(shapeOf(draft)) && isLive(draft));
    const fitting = fresh.slice(0, Math.max(0, maxScars - this.merged().scars.length));
    this.unsaved.push(...fitting);
    this.flush();
    const asked = new Set(drafts.map(shapeOf));
    const scars = this.merged().scars.filter((scar) => asked.has(shapeOf(scar)));
    return {
      kept: scars.filter((scar) => !before.has(shapeOf(scar))),
      existing: scars.filter((scar) => before.has(shapeOf(scar))),
      refused: fresh.length - fitting.length,
    };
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
    const view = this.file.current();
    const scars = view.scars.filter(isLive);
    let id = view.scars.at(-1)?.id ?? 0;
    for (const draft of this.unsaved.filter(isLive)) {
      if (!scars.some((scar) => shapeOf(scar) === shapeOf(draft)))
        scars.push(Object.assign({ id }, draft, { id: ++id }));
    }
    return { ...view, scars, state: view.state === 'absent' && scars.length ? 'read' : view.state };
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
