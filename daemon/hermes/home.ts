import { join, resolve } from 'node:path';
import { ApprovalLog } from '../approvals/log.js';
import { inHome } from '../common/locations.js';
import { Recent } from '../common/recent.js';
import { Shield } from '../memory/shield.js';
import { Journal } from '../scars/journal.js';
import { Ledger } from '../scars/ledger.js';
import { Passes } from '../scars/passes.js';

/** A forget that was put to the person on a card. */
export interface Question {
  scar: string;
  sessionId: string;
  ruleKey: string;
  askedAt: number;
}

/** All that the daemon holds for one Hermes profile. Making one touches no file. */
export class Home {
  readonly paths: ReturnType<typeof inHome>;
  readonly ledger: Ledger;
  readonly journal: Journal;
  readonly approvals: ApprovalLog;
  readonly shield: Shield;
  readonly passes = new Passes();
  /** By scar id. */
  readonly questions = new Recent<number, Question>(50);
  /** What each delivered approval was told, so that a second delivery changes nothing. */
  readonly answers = new Recent<string, { note: string; warning: string; kept: boolean }>(500);

  constructor(
    readonly path: string,
    /** The `file` setting. */
    readonly ledgerFile: string,
  ) {
    this.paths = inHome(path);
    this.ledger = new Ledger(ledgerFile ? resolve(path, ledgerFile) : join(this.paths.data, 'ledger.json'));
    this.journal = new Journal(join(this.paths.data, 'history.jsonl'), () => this.ledger.view().scars);
    this.approvals = new ApprovalLog(this.paths.approvals);
    this.shield = new Shield(path);
  }
}
