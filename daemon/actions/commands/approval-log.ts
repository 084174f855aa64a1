import { done, Refusal, type Outcome } from '../../../proto/outcome.js';
import { preview } from '../../common/redact.js';
import { count } from '../../common/text.js';
import type { Caller } from '../../engine/caller.js';
import { isKnownWord, parseQuery } from '../approvals/query.js';
import { report } from '../approvals/report.js';
import { requireOwner, type Services } from '../services.js';

const HELP = `/approval-log [window] [view]
Windows: 24 hours unless you give a span such as 6h or 30d, session (the latest that asked) or all.
Views: by rule unless you give surfaces, days or recent (the newest 10 decisions).
/approval-log clear deletes the whole log (owner only).`;

export function approvalLogCommand({ home, settings }: Services, caller: Caller, text: string): Outcome {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  const unknown = words.find((word) => !isKnownWord(word));
  if (unknown && ['help', '-h', '--help'].includes(unknown)) return done('help', HELP);
  if (unknown) throw new Refusal('bad_argument', `Unknown option: ${preview(unknown, 40)}`, `\n\n${HELP}`);
  if (words.includes('clear')) {
    requireOwner(caller, 'scar approvals clear');
    if (words.length > 1)
      throw new Refusal(
        'bad_argument',
        'clear deletes the whole log, so it takes no window or view.',
        'Nothing was deleted.',
      );
    return done('cleared', `Deleted the approval log, which held ${count(home.approvals.clear(), 'row')}.`);
  }
  const query = parseQuery(words);
  const { heading, table, footer, rows, days } = report(
    home.approvals.rows(),
    query,
    Date.now() / 1000,
    caller.utcOffset,
  );
  // Chat apps use a proportional font outside a code fence.
  const shown = table && !['cli', 'scar-cli'].includes(caller.surface) ? `\`\`\`\n${table}\n\`\`\`` : table;
  const off = settings.approval_log ? '' : 'The approval log is off (approval_log in the settings).';
  return done('read', [heading, shown, footer, off].filter(Boolean).join('\n\n'), {
    window: query.title,
    view: query.view,
    rows,
    days,
  });
}
