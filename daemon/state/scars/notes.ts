import { scarNotes, type ScarNotes } from '../../../proto/notes.js';
import { Refusal } from '../../../proto/outcome.js';
import { causeOf, decode, parseJson, validate, WatchedFile, writeDurably } from '../../common/files.js';

const MAX_BYTES = 8_000_000;
const NONE = scarNotes.parse({ scar_notes_version: 1 });

/** The one owner of scar-notes.json. If the file is lost, every scar takes its strictest form, but guards no places. */
export class NotesFile {
  private readonly file: WatchedFile<ScarNotes | string>;
  private unsaved?: ScarNotes;
  private writeProblem = '';

  constructor(readonly path: string) {
    this.file = new WatchedFile<ScarNotes | string>(
      path,
      MAX_BYTES,
      (bytes) => (bytes ? validate(scarNotes, parseJson(decode(bytes))) : NONE),
      (cause) => `The notes on the scars, ${path}, are unreadable: ${cause}.`,
    );
  }

  get problem(): string | undefined {
    const stored = this.file.current();
    if (typeof stored === 'string') return stored;
    return this.unsaved && this.writeProblem;
  }

  get isUnreadable(): boolean {
    return typeof this.file.current() === 'string';
  }

  current(): ScarNotes {
    const stored = this.unsaved ?? this.file.current();
    return typeof stored === 'string' ? NONE : stored;
  }

  /** For a person's command: nothing changes unless the write succeeds. */
  change(keys: Partial<ScarNotes>): void {
    if (this.write({ ...this.current(), ...keys })) return;
    throw new Refusal('ledger_unwritable', this.writeProblem, 'Nothing changed. Mend the file or its folder.');
  }

  /**
   * For what scar learns from a No: the change is in force at once, and written when it can be. An unreadable file is
   * left alone.
   */
  keep(keys: Partial<ScarNotes>): void {
    if (this.isUnreadable) return;
    this.unsaved = { ...this.current(), ...keys };
    this.flush();
  }

  flush(): void {
    if (this.unsaved) this.write(this.unsaved);
  }

  private write(notes: ScarNotes): boolean {
    const stored = this.file.current();
    if (typeof stored === 'string') {
      this.writeProblem = stored;
      return false;
    }
    try {
      writeDurably(this.path, `${JSON.stringify(notes, null, 2)}\n`);
      this.unsaved = undefined;
      return true;
    } catch (error) {
      this.writeProblem = `The notes on the scars, ${this.path}, could not be written: ${causeOf(error)}.`;
      return false;
    }
  }
}
