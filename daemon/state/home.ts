import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Settings } from '../../proto/settings.js';
import type { Suspects } from '../engine/shapes/key-words.js';
import { ApprovalLog } from './approval-log.js';
import { ChatFolder } from './chats.js';
import { storedScars, suspectsOf, type ActiveScars } from './in-force.js';
import type { GuardedHome, Layout } from './layout.js';
import { LiveChats } from './live-chats.js';
import { MemoryStore } from './memory/memory-file.js';
import { OpenCalls } from './open-calls.js';
import { KnownRulesFiles, type RulesFiles } from './rules-files.js';
import { History } from './scars/history.js';
import { KeyWordsFile } from './scars/key-words.js';
import { Ledger } from './scars/ledger.js';
import { NotesFile } from './scars/notes.js';
import { Passes } from './scars/passes.js';
import { ScarStore } from './scars/store.js';

const NO_SUSPECTS: Suspects = { keyWords: [], names: [] };

/** All that the daemon holds for one profile. Making one touches no file. */
export class Home {
  readonly path: string;
  readonly ledger: Ledger;
  readonly notes: NotesFile;
  readonly scars: ScarStore;
  readonly rulesFiles: KnownRulesFiles;
  readonly history: History;
  readonly approvals: ApprovalLog;
  readonly memory: MemoryStore;
  readonly chats: ChatFolder;
  readonly passes = new Passes();
  readonly openCalls = new OpenCalls();
  readonly liveChats = new LiveChats();
  private readonly keyWords: KeyWordsFile;
  private published?: { active: ActiveScars; files: RulesFiles; settings: Settings };

  constructor(
    readonly layout: Layout,
    /** The `file` setting. */
    readonly ledgerFile: string,
    /** The other profiles of the same Hermes that have had a ledger. */
    readonly otherProfiles: () => Home[],
  ) {
    const { home, data } = layout;
    this.path = home;
    this.ledger = new Ledger(ledgerFile ? resolve(home, ledgerFile) : join(data, 'ledger.json'));
    this.notes = new NotesFile(join(data, 'scar-notes.json'));
    this.scars = new ScarStore(this.ledger, this.notes);
    this.rulesFiles = new KnownRulesFiles(join(data, 'rules-files.json'));
    this.keyWords = new KeyWordsFile(join(data, 'key-words.txt'));
    this.history = new History(join(data, 'history.jsonl'), () => this.scars.view().scars);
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

  /** Brings the file that a shim reads during an outage up to date. */
  publishKeyWords(settings: Settings): void {
    const active = storedScars(this);
    const files = this.rulesFiles.current(settings);
    const { published } = this;
    if (published?.active === active && published.files === files && published.settings === settings) return;
    const ofFiles = Object.values(files).map(({ top, suspects = NO_SUSPECTS }) => ({ ...suspects, top }));
    this.published = { active, files, settings };
    const all = [active.unreadable ?? NO_SUSPECTS, suspectsOf(active.scars, settings), ...ofFiles.reverse()];
    this.keyWords.store(all, settings);
  }

  /** What the shims were last told to stop while the daemon is down. */
  lastSuspects(): Suspects {
    try {
      return this.keyWords.suspects();
    } catch {
      // The message about the ledger already sends the person to this folder.
      return NO_SUSPECTS;
    }
  }
}
