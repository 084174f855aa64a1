import type { Scar } from '../../proto/ledger.js';
import type { Params, Result } from '../../proto/methods.js';
import { inWords } from '../../proto/outcome.js';
import { outcomeOf } from '../approvals/log.js';
import { Call } from './call.js';
import { noteInAudit } from './history.js';
import { caveatsOf, denialOf, isBareRm, keep, ledgerFull, unsavedWarning } from './learn.js';
import type { Asking } from './sidecar.js';

type Approval = Params<'approval_response'>;

/** Cards that are not about a terminal command, for when there is no call id to tell. */
const OTHER_CARDS = /^(plugin_rule:|execute_code$|protected_instruction_file$|ssh_config_write$|mcp_elicitation$)/;

export function approvalResponse(asking: Asking, approval: Approval): Omit<Result<'approval_response'>, 'protocol'> {
  const { answers, ledger } = asking.home;
  const { note, warning, kept } =
    answers.get(approval.event_id) ?? answers.set(approval.event_id, record(asking, approval));
  ledger.view();
  const unsaved = kept ? unsavedWarning(asking) : '';
  return { settled: !unsaved, note, warning: unsaved || warning };
}

/** Some versions of Hermes report a card that timed out, or was interrupted, as a deny. */
function choiceOf({ choice, interrupted, wait_s, timeout_s }: Approval): string {
  if (choice !== 'deny') return choice;
  if (interrupted) return 'cancelled';
  return wait_s !== null && timeout_s && wait_s >= timeout_s ? 'timeout' : choice;
}

function record(asking: Asking, approval: Approval): { note: string; warning: string; kept: boolean } {
  const { home, settings, sidecar, who, shaper } = asking;
  const { pattern_key: pattern, call: terminal, decided_by, session_id } = approval;
  const choice = choiceOf(approval);
  if (settings.approval_log && !approval.logged) {
    const ts = Date.now() / 1000 - Math.max(0, approval.age_s);
    sidecar.quietly('write the approval log', () => home.approvals.add({ ...approval, ts, pattern, choice }));
  }
  noteOwnCard(asking, pattern, outcomeOf(choice));

  const fromPerson = choice === 'deny' && !decided_by && approval.surface !== 'smart' && !who.unattended;
  const traced = terminal && (terminal.by_id || !OTHER_CARDS.test(pattern));
  const call =
    traced && new Call(asking, 'terminal', { command: terminal.command, workdir: terminal.workdir }, session_id);
  const shapes = call && fromPerson && settings.record ? denialOf(asking, call) : [];
  // A bare rm stops every rm, so it is kept only from a card that was about deleting.
  const denial = shapes.filter((tokens) => !isBareRm(tokens) || /^$|^(?!plugin_rule:).*(delet|\brm\b)/.test(pattern));
  if (!terminal || !denial.length) return { note: '', warning: '', kept: false };

  const added = keep(asking, denial, terminal.masked ?? terminal.command);
  sidecar.log.info({ tool: 'terminal', verdict: 'denied', scars: added.kept.map(({ id }) => id) }, 'card');
  const warning = added.refused ? inWords(ledgerFull(asking).outcome) : '';
  const notes = [...added.kept, ...added.existing].map((scar) => noteOn(scar, shaper.describe(scar.danger_tokens)));
  return { note: [...notes, warning].join(' ').trim(), warning, kept: true };
}

function noteOn(scar: Scar, shape: string): string {
  const kept = `scar kept this denial as scar #${scar.id}: ${shape} is stopped from now on, in any wording${caveatsOf(scar)}.`;
  return `${kept} The person can undo that with /scar forget ${scar.id}.`;
}

/** The answer to a card that scar itself asked for. */
function noteOwnCard(asking: Asking, pattern: string, outcome: string): void {
  const [, target = '', denied = ''] = /^plugin_rule:memory-shield:(\w+):([\w-]+):/.exec(pattern) ?? [];
  if (target && asking.settings.memory_shield.enabled) {
    noteInAudit(asking, { outcome, target, denied: denied.split('-'), tool: '', excerpt: 'on the card' });
  }
  const id = Number(/^plugin_rule:scar:forget:(\d+):/.exec(pattern)?.[1]);
  const { questions } = asking.home;
  if (outcome !== 'approved' && `plugin_rule:${questions.get(id)?.ruleKey}` === pattern) questions.take(id);
}
