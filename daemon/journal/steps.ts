import { rmSync } from 'node:fs';
import { step as stepRow, type Change, type Origin, type Step, type StepChanges } from '../../proto/journal.js';
import { randomCode } from '../common/random-code.js';
import { appendRows, linesOf, parsed, replaceFile, rowsOf, textOf } from './store-files.js';
import { isKept } from './version.js';

const LISTED_PATHS = 5;

type Counts = Pick<Step, 'made' | 'changed' | 'removed' | 'kept' | 'bytes' | 'paths'>;
export type NewStep = Origin & Partial<Omit<Step, keyof Counts>> & Pick<Step, 'order'>;

function countsOf({ files: all }: StepChanges): Counts {
  const isFile = ({ before, after }: Change): boolean => [before, after].some((each) => each && each.kind !== 'folder');
  const files = all.filter(isFile);
  const made = files.filter(({ before }) => !before);
  const changed = files.filter(({ before, after }) => before && after);
  const removed = files.filter(({ after }) => !after);
  const kept = files.map(({ before }) => before).filter(isKept);
  return {
    made: made.length,
    changed: changed.length,
    removed: removed.length,
    kept: kept.length,
    bytes: kept.reduce((sum, { size }) => sum + size, 0),
    paths: (files.length ? [...removed, ...changed, ...made] : all).slice(0, LISTED_PATHS).map(({ path }) => path),
  };
}

/** The steps of every project. What cannot be written stays in memory, and `save` tries again. */
export class Steps {
  private rows?: Map<string, Step>;
  private readonly unsaved = new Map<string, StepChanges | undefined>();
  private readonly log: string;
  readonly folder: string;

  constructor(store: string) {
    this.log = `${store}/steps.jsonl`;
    this.folder = `${store}/changes`;
  }

  /** Oldest first. */
  all(): Step[] {
    return [...this.loaded().values()].sort((a, b) => a.order - b.order);
  }

  get count(): number {
    return this.loaded().size;
  }

  get(id: string): Step | undefined {
    return this.loaded().get(id);
  }

  changesOf(id: string): StepChanges {
    return this.unsaved.get(id) ?? parsed<StepChanges>(textOf(this.fileOf(id))) ?? { files: [], refs: [] };
  }

  /** With a letter first, an id is never taken for a scar's number. */
  newId(): string {
    const id = `c${randomCode(5)}`;
    return this.get(id) ? this.newId() : id;
  }

  add(given: NewStep, changes: StepChanges): Step {
    return this.put({ id: this.newId(), ts: Date.now() / 1000, ...given, ...countsOf(changes) }, changes);
  }

  /** With `changes`, those replace the step's own, and are counted anew. */
  change(id: string, fields: Partial<Step>, changes?: StepChanges): void {
    const old = this.get(id);
    if (old) this.put({ ...old, ...fields, ...(changes && countsOf(changes)) }, changes);
  }

  /** Removes steps. Their bytes stay until the store is next swept. */
  remove(ids: string[]): void {
    if (!ids.length) return;
    for (const id of ids) {
      this.loaded().delete(id);
      this.unsaved.delete(id);
      rmSync(this.fileOf(id), { force: true });
    }
    replaceFile(this.log, linesOf(this.all()));
  }

  /** Throws if the store cannot be written. */
  save(): void {
    for (const [id, changes] of this.unsaved) {
      if (changes) replaceFile(this.fileOf(id), JSON.stringify(changes));
      appendRows(this.log, [this.get(id)]);
      this.unsaved.delete(id);
    }
  }

  private put(step: Step, changes = this.unsaved.get(step.id)): Step {
    this.loaded().set(step.id, step);
    this.unsaved.set(step.id, changes);
    try {
      this.save();
    } catch {
      // The journal's next save tries again, and reports the fault.
    }
    return step;
  }

  private fileOf(id: string): string {
    return `${this.folder}/${id}.json`;
  }

  /** A later row replaces an earlier one with its id. */
  private loaded(): Map<string, Step> {
    this.rows ??= new Map(
      [...rowsOf(this.log)].flatMap((row) => stepRow.safeParse(row).data ?? []).map((step) => [step.id, step]),
    );
    return this.rows;
  }
}
