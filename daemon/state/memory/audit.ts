import { join } from 'node:path';
import { z } from 'zod';
import { JsonLines } from '../../common/json-lines.js';
import { preview } from '../../common/redact.js';
import { pythonJson } from '../../common/python-json.js';
import { EXCERPT } from './entries.js';

const text = z.string().catch('');

const row = z.object({
  ts: z.number().min(0).max(1e11),
  outcome: text,
  target: text,
  denied: z.array(z.string()).catch([]),
  tool: text,
  chat_type: text,
  platform: text,
  chat: text,
  user_id: text,
  user: text,
  excerpt: text,
});

export type AuditRow = z.infer<typeof row>;

const VIOLATIONS = ['blocked', 'sent for approval', 'observed'];
const KEPT_ROWS = 500;

/** The shield's log. audit.jsonl holds violations only, as its format says; all other events go to changes.jsonl. */
export class Audit {
  private readonly violations: JsonLines<AuditRow>;
  private readonly changes: JsonLines<AuditRow>;

  constructor(folder: string) {
    this.violations = new JsonLines(join(folder, 'audit.jsonl'), row);
    this.changes = new JsonLines(join(folder, 'changes.jsonl'), row);
  }

  /** Oldest first. */
  rows(): AuditRow[] {
    return [...this.violations.rows(), ...this.changes.rows()].sort((a, b) => a.ts - b.ts);
  }

  add(event: Omit<AuditRow, 'ts'>): void {
    const file = VIOLATIONS.includes(event.outcome) ? this.violations : this.changes;
    file.append(pythonJson(row.parse({ ...event, ts: Date.now() / 1000, excerpt: preview(event.excerpt, EXCERPT) })));
    const lines = file.lines();
    if (lines.length > KEPT_ROWS) file.replace(lines.slice(-KEPT_ROWS));
  }
}
