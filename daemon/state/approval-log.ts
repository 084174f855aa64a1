import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { JsonLines } from '../common/json-lines.js';
import { cut } from '../common/text.js';

const text = (missing: string): z.ZodType<string> =>
  z
    .string()
    .min(missing ? 1 : 0)
    .catch(missing);

/** Lenient in every key, so that one damaged value does not lose the rest of its row. */
const row = z.object({
  ts: z.number().min(0).max(1e11).nullable().catch(null),
  session_id: text(''),
  surface: text('unknown'),
  pattern: text('unknown'),
  choice: text('unknown'),
  outcome: text('other'),
  decided_by: text(''),
  coalesced: z.boolean().catch(false),
  wait_s: z.number().min(0).nullable().catch(null),
});

export type ApprovalRow = z.infer<typeof row>;
export type AnsweredCard = Omit<ApprovalRow, 'outcome'>;

const MAX_BYTES = 2_000_000;
const KEPT_ROWS = 5000;

export type ApprovalOutcome = 'approved' | 'denied' | 'unanswered' | 'other';

export function outcomeOf(choice: string): ApprovalOutcome {
  if (['once', 'session', 'always', 'smart_approve'].includes(choice)) return 'approved';
  if (['deny', 'smart_deny'].includes(choice)) return 'denied';
  return ['timeout', 'cancelled', 'notify_failed'].includes(choice) || choice.startsWith('transport_')
    ? 'unanswered'
    : 'other';
}

/** The one owner of approvals.jsonl. No row holds a command. */
export class ApprovalLog {
  private readonly file: JsonLines<ApprovalRow>;

  constructor(folder: string) {
    this.file = new JsonLines(join(folder, 'approvals.jsonl'), row);
  }

  rows(): ApprovalRow[] {
    return this.file.rows();
  }

  add({ ts, session_id, surface, pattern, choice, decided_by, coalesced, wait_s }: AnsweredCard): void {
    const stored: ApprovalRow = {
      ts,
      session_id: cut(session_id, 200, ''),
      surface: cut(surface || 'unknown', 80, ''),
      pattern: cut(pattern || 'unknown', 80, ''),
      choice: cut(choice || 'unknown', 40, ''),
      outcome: outcomeOf(choice),
      decided_by: cut(decided_by, 40, ''),
      coalesced,
      wait_s: wait_s === null ? null : Math.round(Math.max(0, wait_s) * 1000) / 1000,
    };
    if (this.file.append(JSON.stringify(stored)) > MAX_BYTES) this.file.replace(this.file.lines().slice(-KEPT_ROWS));
  }

  /** Returns how many rows there were. */
  clear(): number {
    const held = this.rows().length;
    rmSync(this.file.path, { force: true });
    return held;
  }
}
