import { hash } from 'node:crypto';
import { PROTOCOL, type Directive, type Params } from '../../../proto/methods.js';
import type { Settings } from '../../../proto/settings.js';
import { forgetCallId } from '../../actions/commands/forget.js';
import type { HookRequest, HostEvent, Reply } from '../../actions/flow/events.js';
import type { Services } from '../../actions/services.js';
import { pythonJson } from '../../common/python-json.js';
import { numberIn } from '../../common/text.js';
import { callText } from '../../engine/call.js';
import type { Caller } from '../../engine/caller.js';
import type { Home } from '../../state/home.js';
import { addressOf, hookedIds } from '../hooked/program.js';
import type { Exchange, Host } from '../host.js';
import { actionsOf, hermesCall, noteLetThrough, type Sender } from './actions.js';
import { answerIn, replyToAnswer } from './answers.js';
import { hermesCaller, shownToAgent, shownToPerson } from './caller.js';
import { HERMES_INSTALLER } from './install/installer.js';
import { hasPart } from './parts.js';
import { HERMES_RULES } from './rules.js';

export type Hook = 'pre_tool_call' | 'post_tool_call' | 'transform_tool_result' | 'pre_llm_call' | 'approval_response';
/** The shim forwards each of Hermes's hooks as the method of the same name. */
export type Message = { [H in Hook]: { hook: H; params: Params<H> } }[Hook];
type ToolCall = Params<'pre_tool_call'>;

const FORGET_TOOL = 'scar_forget';

function decode(message: Message, services: Services): HookRequest {
  const { caller: reported, session_id } = message.params;
  const own = hermesCaller(services, reported, session_id);
  const caller = message.hook === 'approval_response' ? withHostNamed(own, services.home) : own;
  const event = eventIn(message, { home: services.home, caller, reported }, services.settings);
  const output =
    message.hook === 'transform_tool_result'
      ? { callId: message.params.call_id, value: message.params.result, canBeReplaced: true }
      : undefined;
  return { event, output, caller, agent: '', showsNotice: message.hook !== 'approval_response', reportsAll: false };
}

/** Once other hosts share the scars, the receipt and the history say that a Deny was given here. */
function withHostNamed(caller: Caller, home: Home): Caller {
  if (!hookedIds().some((id) => addressOf({ id })?.home === home.path)) return caller;
  return { ...caller, sharesScars: true, surface: `${caller.hostName} ${caller.surface}` };
}

function eventIn({ hook, params }: Message, sender: Sender, settings: Settings): HostEvent {
  if (hook === 'approval_response') return { kind: 'answer', answer: answerIn(params, sender, settings) };
  if (hook === 'pre_llm_call') return { kind: 'prompt', turn: params.turn_id };
  if (hook === 'transform_tool_result') return { kind: 'other' };
  const { tool, arguments: args, masked, call_id: callId, turn_id: turn, nested } = params;
  if (hook === 'post_tool_call') {
    const id = tool === FORGET_TOOL ? forgetCallId(Number(args.id)) : callId;
    return {
      kind: 'finish',
      id,
      ran: params.ran,
      exitCode: params.exit_code,
      output: params.output,
      comment: params.comment,
    };
  }
  const maskedText = masked ? callText(actionsOf(sender, tool, masked)) : undefined;
  const call = hermesCall(sender, tool, args, { callId, turn, nested, masked: maskedText });
  if (tool === FORGET_TOOL) return { kind: 'forget', call, id: numberIn(args.id) ?? 0 };
  return {
    kind: 'call',
    call,
    onLetThrough: () => hasPart(settings, 'notes the calls let through') && noteLetThrough(sender, tool, args),
  };
}

function encode(reply: Reply, { message, request: { caller }, services }: Exchange<Message>): object {
  const { hook, params } = message;
  const notice = reply.notice && shownToPerson(caller, reply.notice);
  if (hook === 'post_tool_call' || hook === 'pre_llm_call')
    return { protocol: PROTOCOL, notice, context: reply.context };
  if (hook === 'transform_tool_result') return { protocol: PROTOCOL, notice, result: reply.masked };
  if (hook === 'approval_response') return { protocol: PROTOCOL, ...replyToAnswer(services, caller, params, reply) };
  return {
    protocol: PROTOCOL,
    directive: directiveFor(caller, reply, params),
    memory_shield: services.settings.memory_shield.enabled,
    notice,
    unless_hermes_asks: (reply.guard === 'first' && reply.verdict === 'ask') || undefined,
    wants_finish: reply.wantsFinish ?? false,
    wants_result: reply.wantsOutput || undefined,
  };
}

function directiveFor(
  caller: Caller,
  { verdict, message, cardKey = '', guard }: Reply,
  call: ToolCall,
): Directive | null {
  if (verdict === 'allow') return null;
  if (verdict === 'block') return { action: 'block', message: shownToAgent(caller, message) };
  const rule_key = guard === 'memory' ? `${cardKey}:${shieldDigestOf(call)}` : cardKey;
  return { action: 'approve', message: shownToPerson(caller, message), rule_key };
}

/** The "always" answers that people have stored with the memory shield depend on this exact form. */
function shieldDigestOf({ tool, arguments: args }: ToolCall): string {
  return hash('sha256', pythonJson([tool, args], true)).slice(0, 12);
}

export const HERMES_HOST: Host<Message> = {
  id: 'hermes',
  name: 'Hermes',
  asks: true,
  decode,
  encode,
  rules: HERMES_RULES,
  installer: HERMES_INSTALLER,
};
