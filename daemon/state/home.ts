import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Scar } from '../../proto/ledger.js';
import type { ScarNote, ScarNotes } from '../../proto/notes.js';
import type { Settings } from '../../proto/settings.js';
import { keyWordsOf, namesOf, type Suspects } from '../engine/shapes/key-words.js';
import { ApprovalLog } from './approval-log.js';
import { ChatFolder } from './chats.js';
import type { GuardedHome, Layout } from './layout.js';
import { LiveChats } from './live-chats.js';
import { MemoryStore } from './memory/memory-file.js';
import { OpenCalls } from './open-calls.js';
import { Journal } from './scars/journal.js';
import { KeyWordsFile } from './scars/key-words.js';
import { Ledger, type LedgerView } from './scars/ledger.js';
import { NotesFile } from './scars/notes.js';
import { Passes } from './scars/passes.js';
import { identityOf } from './scars/receipt.js';

const NO_SUSPECTS: Suspects = { keyWords: [], names: [] };

/** A ledger row, with what is kept beside the ledger for it. */
export interface NotedScar extends Scar {
  note: ScarNote;
}

/** What the person has decided in one home, as plain data for the guards. */
export interface ActiveScars {
  scars: NotedScar[];
  exceptAll: string[];
  /** Set while the ledger cannot be read, with the key words that it had when it last could. */
  unreadable?: { problem: string } & Suspects;
}

/** It is a whole shape in every project, which is all that classic reach knows. */
export function isWhole({ fresh, projects, protects, derived }: Scar): boolean {
  return !fresh && !projects && !protects && !derived?.operands;
}

export function spares({ fresh, note }: NotedScar): boolean {
  return fresh === true || note.spare === true;
}

export function asks({ fresh, note }: NotedScar): boolean {
  return fresh === true || note.soft === true;
}

/** A fresh scar has none, since a block by key words cannot ask. */
export function keyWordsOfScars(scars: Scar[], { families, families_off }: Settings): string[][] {
  return scars
    .filter(({ fresh, danger_tokens }) => !fresh && !danger_tokens.some((id) => families_off.includes(id)))
    .flatMap((scar) => keyWordsOf(scar, families));
}

/** With a spread, V8 would give each row a class of its own, and every look at a row would be slow. */
function noted(scar: Scar, notes: ScarNotes): NotedScar {
  return Object.assign({}, scar, { note: notes.scars[identityOf(scar)] ?? {} });
}

/** Without its places, a narrowed scar would stop nothing. */
function unnarrowed(scar: Scar): Scar {
  return !scar.fresh && scar.projects?.length === 0 ? { ...scar, projects: undefined } : scar;
}

/** All that the daemon holds for one profile. Making one touches no file. */
export class Home {
  readonly path: string;
  readonly ledger: Ledger;
  readonly notes: NotesFile;
  readonly journal: Journal;
  readonly approvals: ApprovalLog;
  readonly memory: MemoryStore;
  readonly chats: ChatFolder;
  readonly passes = new Passes();
  readonly openCalls = new OpenCalls();
  readonly liveChats = new LiveChats();
  private readonly keyWords: KeyWordsFile;
  private latest?: { view: LedgerView; notes: ScarNotes; active: ActiveScars };
  private published?: { view: LedgerView; settings: Settings };

  constructor(
    readonly layout: Layout,
    /** The `file` setting. */
    readonly ledgerFile: string,
  ) {
    const { home, data } = layout;
    this.path = home;
    this.ledger = new Ledger(ledgerFile ? resolve(home, ledgerFile) : join(data, 'ledger.json'));
    this.notes = new NotesFile(join(data, 'scar-notes.json'));
    this.keyWords = new KeyWordsFile(join(data, 'key-words.txt'));
    this.journal = new Journal(join(data, 'history.jsonl'), () => this.ledger.view().scars);
    this.chats = new ChatFolder(join(data, 'chats'));
    this.approvals = new ApprovalLog(layout.approvals);
    this.memory = new MemoryStore(layout);
  }

  get exists(): boolean {
    return existsSync(this.path);
  }

  get guarded(): GuardedHome {
    return { ...this.layout, ledger: this.ledger.path };
  }

  /** The same object until something changes. */
  activeScars(): ActiveScars {
    const view = this.ledger.view();
    const notes = this.notes.current();
    if (this.latest?.view === view && this.latest.notes === notes) return this.latest.active;
    const active: ActiveScars = {
      scars: view.scars.map((scar) => noted(this.notes.isUnreadable ? unnarrowed(scar) : scar, notes)),
      exceptAll: notes.except_all,
      unreadable: view.problem ? { problem: view.problem, ...this.lastSuspects() } : undefined,
    };
    this.latest = { view, notes, active };
    return active;
  }

  /** What `last` means: the scar that the latest No or rule made or extended, of those that are left. */
  lastScar(): Scar | undefined {
    const { scars } = this.ledger.view();
    const latest = this.notes.current().latest?.flatMap((id) => scars.find((scar) => scar.id === id) ?? []);
    return latest?.at(-1) ?? scars.at(-1);
  }

  noted(scar: Scar): NotedScar {
    return noted(scar, this.notes.current());
  }

  noteOn(scar: Scar): ScarNote {
    return this.notes.current().scars[identityOf(scar)] ?? {};
  }

  /** The notes on every scar in force, with some changed. Those on scars that have gone are left out. */
  notesWith(changed: [Scar, ScarNote][]): ScarNotes['scars'] {
    const stored = this.notes.current().scars;
    const { scars, problem } = this.ledger.view();
    const live = new Set(scars.map(identityOf));
    const notes = Object.fromEntries(Object.entries(stored).filter(([identity]) => problem || live.has(identity)));
    for (const [scar, note] of changed) notes[identityOf(scar)] = { ...stored[identityOf(scar)], ...note };
    return notes;
  }

  /** Brings the file that a shim reads during an outage up to date. */
  publishKeyWords(settings: Settings): void {
    const view = this.ledger.view();
    if (this.published?.view === view && this.published.settings === settings) return;
    const last = view.problem ? this.lastSuspects() : NO_SUSPECTS;
    const keyWords = [...last.keyWords, ...keyWordsOfScars(view.scars, settings)];
    const names = [...last.names, ...view.scars.filter(({ fresh }) => !fresh).flatMap(namesOf)];
    this.published = { view, settings };
    this.keyWords.store({ keyWords, names }, settings);
  }

  private lastSuspects(): Suspects {
    try {
      return this.keyWords.suspects();
    } catch {
      // The message about the ledger already sends the person to this folder.
      return NO_SUSPECTS;
    }
  }
}
