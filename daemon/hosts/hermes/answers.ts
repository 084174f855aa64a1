import type { Params, Result } from '../../../proto/methods.js';
import type { Settings } from '../../../proto/settings.js';
import type { Answer, Reply } from '../../actions/flow/events.js';
import { unsavedWarning } from '../../actions/keep.js';
import { NOTHING_TAUGHT, type Taught } from '../../actions/learn.js';
import type { Services } from '../../actions/services.js';
import type { Call } from '../../engine/call.js';
import type { Caller } from '../../engine/caller.js';
import { outcomeOf, type AnsweredCard } from '../../state/approval-log.js';
import { SHELL_TOOL } from '../../state/scars/scar.js';
import { CODE_TOOL, hermesCall, type Sender } from './actions.js';
import { keyNamesMessagingChat, shownToAgent, shownToPerson } from './caller.js';
import { hasPart } from './parts.js';

type Approval = Params<'approval_response'>;

const PLUGIN_CARD = 'plugin_rule:';
/** scar's own cards, and the memory shield's. */
const OWN_CARD = /^(scar|memory-shield):/;
const CODE_CARD = 'execute_code';
/** Cards that are not about a terminal command, for when there is no call id to tell. */
const OTHER_CARDS = [CODE_CARD, 'protected_instruction_file', 'ssh_config_write', 'mcp_elicitation'];

const NOT_KEPT =
  'scar did not keep this Deny, because Hermes runs plugins in a separate host process. In a terminal, `scar deny <command>` keeps one.';
const NOT_KEPT_UNDER_HOST: Taught = { ...NOTHING_TAUGHT, note: NOT_KEPT, notice: NOT_KEPT };

export function answerIn(approval: Approval, sender: Sender, settings: Settings): Answer {
  const { pattern_key: pattern, call, call_id: id } = approval;
  const choice = choiceOf(approval);
  const outcome = outcomeOf(choice);
  const key = pattern.startsWith(PLUGIN_CARD) ? pattern.slice(PLUGIN_CARD.length) : '';
  const isOwnCard = OWN_CARD.test(key);
  const refusesCall = isDeny(approval) && isAboutCall(settings, approval);
  const isNo = isDeny(approval) && isPersonThere(sender.caller, settings, approval);
  return {
    call: key.startsWith('scar:') ? { key } : { id, key },
    said: outcome === 'approved' ? 'yes' : isNo ? 'no' : 'nothing',
    isAutomatic: Boolean(approval.decided_by) || choice === 'smart_approve' || wasNeverShown(approval),
    card: {
      deliveryId: approval.event_id,
      // A restart loses an open card, but the shim still has its call.
      refused: call && refusesCall ? refusedCall(sender, call) : undefined,
      bareRm: isAboutDeleting(pattern) || key.startsWith('scar:first:') ? 'shape' : isOwnCard ? 'place' : 'nothing',
      // A refused command has removed nothing, but code may have run up to its card.
      goesOn: !isOwnCard && (!refusesCall || call?.tool === CODE_TOOL),
      outcome,
      forLog: approval.logged ? undefined : rowFor(approval, choice),
    },
  };
}

function refusedCall(sender: Sender, { tool, command, workdir, masked }: NonNullable<Approval['call']>): Call {
  const args = tool === CODE_TOOL ? { code: command } : { command, workdir };
  return hermesCall(sender, tool, args, { masked: masked ?? undefined });
}

export function replyToAnswer(
  { home, settings }: Services,
  caller: Caller,
  approval: Approval,
  { taught = NOTHING_TAUGHT }: Reply,
): Omit<Result<'approval_response'>, 'protocol'> {
  const isLost =
    caller.isolated &&
    isDeny(approval) &&
    isAboutCall(settings, approval) &&
    !isPersonThere(caller, settings, approval);
  const { note, notice, warning, kept } = isLost && settings.record ? NOT_KEPT_UNDER_HOST : taught;
  home.ledger.flush();
  const unsaved = kept ? unsavedWarning(home) : '';
  return {
    settled: !unsaved,
    note: note && shownToAgent(caller, note),
    notice: notice && shownToPerson(caller, notice),
    warning: unsaved || warning,
  };
}

function isDeny(approval: Approval): boolean {
  return choiceOf(approval) === 'deny' && !approval.decided_by && approval.surface !== 'smart';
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

function rowFor(approval: Approval, choice: string): AnsweredCard {
  const ts = Date.now() / 1000 - Math.max(0, approval.age_s);
  const isAutomatic = outcomeOf(choice) === 'approved' && wasNeverShown(approval);
  const decided_by = isAutomatic ? 'subagent' : approval.decided_by;
  return { ...approval, ts, pattern: approval.pattern_key, choice, decided_by };
}

function isPersonThere({ unattended }: Caller, settings: Settings, { caller, surface }: Approval): boolean {
  if (!caller.plugin_host) return !unattended;
  // Every Hermes with a plugin host tells a messaging card's Deny from a timeout or an interrupt by itself.
  return (
    hasPart(settings, 'keeps a Deny under a plugin host') && surface === 'gateway' && keyNamesMessagingChat(caller)
  );
}

function isAboutCall(settings: Settings, { call, pattern_key: pattern }: Approval): boolean {
  const isPluginCard = pattern.startsWith(PLUGIN_CARD);
  if (call?.tool === CODE_TOOL)
    return hasPart(settings, 'keeps a Deny of code') && (isPluginCard || pattern === CODE_CARD);
  return call?.tool === SHELL_TOOL && (call.by_id || !(isPluginCard || OTHER_CARDS.includes(pattern)));
}

function isAboutDeleting(pattern: string): boolean {
  return pattern === '' || (!pattern.startsWith(PLUGIN_CARD) && /delet|\brm\b/.test(pattern));
}
