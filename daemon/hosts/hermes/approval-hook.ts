import type { Params, Result } from '../../../proto/methods.js';
import { requestFor, type Asking } from '../../actions/asking.js';
import { closeCard } from '../../actions/cards.js';
import { afterCall, cardClosed } from '../../actions/hook.js';
import { unsavedWarning } from '../../actions/keep.js';
import { learnFromDeny, NOTHING_TAUGHT } from '../../actions/learn.js';
import { outcomeOf } from '../../state/approval-log.js';
import type { Taught } from '../../state/home.js';
import { CODE_TOOL, SHELL_TOOL } from './decode.js';
import { shownToAgent, shownToPerson } from './shown.js';
import { keyNamesMessagingChat } from './who.js';
import { hostsSharing } from '../sharing.js';

type Approval = Params<'approval_response'>;

const PLUGIN_CARD = 'plugin_rule:';
const FIRST_CARD = 'scar:first:';
const CODE_CARD = 'execute_code';
/** Cards that are not about a terminal command, for when there is no call id to tell. */
const OTHER_CARDS = [CODE_CARD, 'protected_instruction_file', 'ssh_config_write', 'mcp_elicitation'];

export async function approvalResponse(
  asking: Asking,
  approval: Approval,
): Promise<Omit<Result<'approval_response'>, 'protocol'>> {
  const { answers, ledger } = asking.home;
  const answer = answers.get(approval.event_id) ?? answers.set(approval.event_id, record(signed(asking), approval));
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

/** Once other hosts share the scars, the receipt and the history say that a Deny was given here. */
function signed(asking: Asking): Asking {
  const { home, host, who } = asking;
  if (!hostsSharing(home.path).length) return asking;
  return { ...asking, signature: host.name, who: { ...who, surface: `${host.name} ${who.surface}` } };
}

async function record(asking: Asking, approval: Approval): Promise<Taught> {
  cardClosed(asking, approval.call_id);
  const choice = choiceOf(approval);
  logAnswer(asking, approval, choice);
  const { pattern_key: pattern, call, caller } = approval;
  const denied = choice === 'deny' && !approval.decided_by && approval.surface !== 'smart';
  const deniedByPerson = denied && isPersonThere(asking, approval);
  const ruleKey = pattern.startsWith(PLUGIN_CARD) ? pattern.slice(PLUGIN_CARD.length) : '';
  // A restart loses an open card, but the shim still has its call.
  const isLostFirstCard = ruleKey.startsWith(FIRST_CARD) && !asking.home.cards.get(ruleKey);
  if (ruleKey && !isLostFirstCard) {
    const taught = await closeCard(asking, ruleKey, outcomeOf(choice), deniedByPerson);
    if (taught) return taught;
  }
  if (!denied || !call || !isAboutCall(asking, approval)) return NOTHING_TAUGHT;
  // The command will not run, so it has removed nothing. Code may have run up to its card.
  if (call.tool !== CODE_TOOL)
    await afterCall(asking, { callId: approval.call_id, ran: false, exitCode: null, output: '' });
  if (!deniedByPerson) return caller.plugin_host ? notKeptUnderHost(asking) : NOTHING_TAUGHT;

  const args = call.tool === CODE_TOOL ? { code: call.command } : { command: call.command, workdir: call.workdir };
  const request = requestFor(asking, call.tool, args, { masked: call.masked ?? undefined });
  return learnFromDeny(asking, request, { bareRm: isLostFirstCard || isAboutDeleting(pattern) ? 'shape' : 'nothing' });
}

/** Hermes reports a deny for a card that it never showed, and in some versions for one that ran out or was interrupted. */
function choiceOf(approval: Approval): string {
  const { choice, interrupted, wait_s, timeout_s } = approval;
  if (choice !== 'deny') return choice;
  if (interrupted || wasNeverShown(approval)) return 'cancelled';
  const ranOut = wait_s !== null && timeout_s !== null && timeout_s > 0 && wait_s >= timeout_s;
  return ranOut ? 'timeout' : choice;
}

/** A subagent's card is real only in a gateway. */
function wasNeverShown({ unshown, surface, caller }: Approval): boolean {
  return unshown || (surface === 'cli' && (caller.subagent || caller.review));
}

function logAnswer({ settings, sidecar, home }: Asking, approval: Approval, choice: string): void {
  if (!settings.approval_log || approval.logged) return;
  const ts = Date.now() / 1000 - Math.max(0, approval.age_s);
  const isAutomatic = outcomeOf(choice) === 'approved' && wasNeverShown(approval);
  const decided_by = isAutomatic ? 'subagent' : approval.decided_by;
  const decision = { ...approval, ts, pattern: approval.pattern_key, choice, decided_by };
  sidecar.quietly('write the approval log', () => home.approvals.add(decision));
}

function isPersonThere({ who, settings }: Asking, { caller, surface }: Approval): boolean {
  if (!caller.plugin_host) return !who.unattended;
  // Every Hermes with a plugin host tells a messaging card's Deny from a timeout or an interrupt by itself.
  return settings.reach === 'deep' && surface === 'gateway' && keyNamesMessagingChat(caller);
}

function notKeptUnderHost({ settings }: Asking): Taught {
  if (!settings.record) return NOTHING_TAUGHT;
  const notice =
    'scar did not keep this Deny, because Hermes runs plugins in a separate host process. In a terminal, `scar deny <command>` keeps one.';
  return { ...NOTHING_TAUGHT, note: notice, notice };
}

function isAboutCall({ settings }: Asking, { call, pattern_key: pattern }: Approval): boolean {
  const isPluginCard = pattern.startsWith(PLUGIN_CARD);
  if (call?.tool === CODE_TOOL) return settings.reach === 'deep' && (isPluginCard || pattern === CODE_CARD);
  return call?.tool === SHELL_TOOL && (call.by_id || !(isPluginCard || OTHER_CARDS.includes(pattern)));
}

function isAboutDeleting(pattern: string): boolean {
  return pattern === '' || (!pattern.startsWith(PLUGIN_CARD) && /delet|\brm\b/.test(pattern));
}
