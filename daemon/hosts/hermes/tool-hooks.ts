import { hash } from 'node:crypto';
import type { Directive, Params, Result } from '../../../proto/methods.js';
import { requestFor, type Asking } from '../../actions/asking.js';
import { askToForget } from '../../actions/forget.js';
import { afterCall, beforeCall, type Decision } from '../../actions/hook.js';
import { pythonJson } from '../../common/python-json.js';
import { textOf } from '../../engine/request.js';
import { noteLetThrough } from './decode.js';
import { shownToAgent, shownToPerson } from './shown.js';

type ToolCall = Params<'pre_tool_call'>;

export async function preToolCall(asking: Asking, call: ToolCall): Promise<Omit<Result<'pre_tool_call'>, 'protocol'>> {
  const decision = await decide(asking, call);
  if (decision.verdict !== 'block') noteLetThrough(asking, call.caller, call.tool, call.arguments);
  return {
    directive: directiveFor(asking, decision, call),
    memory_shield: asking.settings.memory_shield.enabled,
    notice: decision.notice && shownToPerson(asking, decision.notice),
    unless_hermes_asks: decision.guard === 'first' || undefined,
    wants_finish: decision.wantsFinish,
  };
}

function decide(asking: Asking, call: ToolCall): Decision | Promise<Decision> {
  const { tool, arguments: args, masked } = call;
  if (tool === 'scar_forget') return askToForget(asking, args);
  return beforeCall(
    asking,
    requestFor(asking, tool, args, {
      callId: call.call_id,
      turn: call.turn_id,
      nested: call.nested,
      masked: masked ? textOf(asking.host.decode(asking, tool, masked).actions) : undefined,
    }),
  );
}

function directiveFor(
  asking: Asking,
  { verdict, message, ruleKey, guard }: Decision,
  call: ToolCall,
): Directive | null {
  if (verdict === 'allow') return null;
  if (verdict === 'block') return { action: 'block', message: shownToAgent(asking, message) };
  return {
    action: 'approve',
    message: shownToPerson(asking, message),
    rule_key: guard === 'memory' ? `${ruleKey}:${fingerprintOf(call)}` : ruleKey,
  };
}

/** The "always" answers that people have stored with the memory shield depend on this exact form. */
function fingerprintOf({ tool, arguments: args }: ToolCall): string {
  return hash('sha256', pythonJson([tool, args], true)).slice(0, 12);
}

export async function postToolCall(asking: Asking, call: Params<'post_tool_call'>): Promise<{ notice?: string }> {
  // Some versions of Hermes fire no approval hook for a plugin's card, so this is the only news of a refusal.
  if (call.tool === 'scar_forget') asking.home.questions.take(Number(call.arguments.id));
  await afterCall(asking, { callId: call.call_id, ran: call.ran, exitCode: call.exit_code, output: call.output });
  return {};
}
