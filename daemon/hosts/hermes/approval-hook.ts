import type { Params, Result } from '../../../proto/methods.js';
import { requestFor, type Asking } from '../../actions/asking.js';
import { closeCard } from '../../actions/cards.js';
import { cardClosed } from '../../actions/hook.js';
import { unsavedWarning } from '../../actions/keep.js';
import { learnFromDeny, NOTHING_TAUGHT } from '../../actions/learn.js';
import { outcomeOf } from '../../state/approval-log.js';
import type { Taught } from '../../state/home.js';
import { SHELL_TOOL } from './decode.js';
import { shownToAgent, shownToPerson } from './shown.js';

type Approval = Params<'approval_response'>;

const PLUGIN_CARD = 'plugin_rule:';
/** Cards that are not about a terminal command, for when there is no call id to tell. */
const OTHER_CARDS = ['execute_code', 'protected_instruction_file', 'ssh_config_write', 'mcp_elicitation'];

export async function approvalResponse(
  asking: Asking,
  approval: Approval,
): Promise<Omit<Result<'approval_response'>, 'protocol'>> {
  const { answers, ledger } = asking.home;
  const answer = answers.get(approval.event_id) ?? answers.set(approval.event_id, record(asking, approval));
  const { note, notice, warning, kept } = await answer;
  ledger.flush();
  const unsaved = kept ? unsavedWarning(asking) : '';
  return {
    settled: !unsaved,
    note: note && shownToAgent(asking, note),
    notice: notice && shownToPerson(asking, notice),
    warning: unsaved || warning,
  };
}

async function record(asking: Asking, approval: Approval): Promise<Taught> {
  cardClosed(asking, approval.call_id);
  const choice = choiceOf(approval);
  logAnswer(asking, approval, choice);
  const deniedByPerson = choice === 'deny' && isPersonsAnswer(asking, approval);
  const { pattern_key: pattern, call } = approval;
  if (pattern.startsWith(PLUGIN_CARD)) {
    const taught = await closeCard(asking, pattern.slice(PLUGIN_CARD.length), outcomeOf(choice), deniedByPerson);
    if (taught) return taught;
  }
  if (!deniedByPerson || !call || !isAboutTerminal(approval)) return NOTHING_TAUGHT;
  const args = { command: call.command, workdir: call.workdir };
  const request = requestFor(asking, SHELL_TOOL, args, { masked: call.masked ?? undefined });
  return learnFromDeny(asking, request, { keepsBareRm: isAboutDeleting(pattern) });
}

/** Some versions of Hermes report a card that timed out, or was interrupted, as a deny. */
function choiceOf({ choice, interrupted, wait_s, timeout_s }: Approval): string {
  if (choice !== 'deny') return choice;
  if (interrupted) return 'cancelled';
  const ranOut = wait_s !== null && timeout_s !== null && timeout_s > 0 && wait_s >= timeout_s;
  return ranOut ? 'timeout' : choice;
}

function logAnswer({ settings, sidecar, home }: Asking, approval: Approval, choice: string): void {
  if (!settings.approval_log || approval.logged) return;
  const ts = Date.now() / 1000 - Math.max(0, approval.age_s);
  const decision = { ...approval, ts, pattern: approval.pattern_key, choice };
  sidecar.quietly('write the approval log', () => home.approvals.add(decision));
}

function isPersonsAnswer({ who }: Asking, { decided_by, surface }: Approval): boolean {
  return !decided_by && surface !== 'smart' && !who.unattended;
}

function isAboutTerminal({ call, pattern_key: pattern }: Approval): boolean {
  return call?.by_id === true || !(pattern.startsWith(PLUGIN_CARD) || OTHER_CARDS.includes(pattern));
}

function isAboutDeleting(pattern: string): boolean {
  return pattern === '' || (!pattern.startsWith(PLUGIN_CARD) && /delet|\brm\b/.test(pattern));
}
