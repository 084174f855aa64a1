import { createHash } from 'node:crypto';
import type { Directive, Params } from '../../proto/methods.js';
import { pythonJson } from '../common/python-json.js';
import { preview } from '../common/redact.js';
import { excerptOf, type Assessment } from '../memory/shield.js';
import { JOURNAL_PREVIEW } from '../scars/journal.js';
import { receipt, type Match } from '../scars/match.js';
import { PATH_FAMILIES } from '../scars/exceptions.js';
import { PASS_MINUTES } from '../scars/passes.js';
import { Call } from './call.js';
import { askToForget } from './forget.js';
import { noteInAudit, noteInHistory, noticeMemoryChanges, retentionOf } from './history.js';
import { judge, type Verdict } from './judge.js';
import type { Asking } from './sidecar.js';

export interface Decision {
  directive?: Directive;
  /** For the log. */
  guard?: string;
  scar?: number;
}

export function preToolCall(asking: Asking, params: Params<'pre_tool_call'>): Decision {
  const { tool, arguments: args, session_id } = params;
  if (tool === 'scar_forget') return { directive: askToForget(asking, args, session_id) };
  noticeMemoryChanges(asking);
  const call = new Call(asking, tool, args, session_id);
  // What is written down comes from this copy.
  const shown = params.masked ? new Call(asking, tool, params.masked, session_id) : call;
  const verdict = judge(asking, call);
  if (verdict.ledger.state !== 'absent' || asking.settings.memory_shield.enabled)
    asking.sidecar.noteServed(asking.home);
  const decision = decide(asking, call, shown, verdict);
  for (const assessment of verdict.memory) recordMemoryCall(asking, shown, assessment, decision.directive);
  if (decision.directive?.action !== 'block' && asking.settings.reach === 'deep') call.remember(verdict.reading);
  return decision;
}

export function postToolCall(asking: Asking, { tool, arguments: args }: Params<'post_tool_call'>): void {
  // Some versions of Hermes fire no approval hook for a plugin's card, so this is the only news of a refusal.
  if (tool === 'scar_forget') asking.home.questions.take(Number(args.id));
  noticeMemoryChanges(asking);
}

/** The strictest verdict wins: a block with no pass, then a scar, then a card. */
function decide(asking: Asking, call: Call, shown: Call, { stop, match, question, shapes }: Verdict): Decision {
  const { passes } = asking.home;
  if (stop) {
    noteInHistory(asking, 'blocked', `${shown.tool}: ${shown.text}`);
    return { directive: { action: 'block', message: stop.message }, guard: stop.guard };
  }
  if (!match) return { directive: question };
  // The shapes are part of the call, so that a script cannot be changed between the pass and the run.
  const exact = [
    call.tool,
    { ...call.args, timeout: null },
    call.cwd,
    shapes.map(({ invocation }) => [invocation.program, invocation.args]),
  ];
  const digest = createHash('sha256').update(pythonJson(exact, true)).digest('hex');
  const text = shown.script || shown.tool;
  if (passes.isOpen(digest)) {
    passes.use(digest);
    noteInHistory(asking, 'pass used', text, match.scar);
    return { directive: question, guard: 'pass', scar: match.scar.id };
  }
  noteInHistory(asking, 'blocked', text, match.scar);
  const code = passes.offer(digest, match.scar, preview(text, JOURNAL_PREVIEW));
  return {
    directive: { action: 'block', message: blockMessage(asking, match, code) },
    guard: 'scar',
    scar: match.scar.id,
  };
}

function blockMessage({ shaper }: Asking, { scar }: Match, code: string): string {
  const hasPaths = scar.danger_tokens.some((token) => PATH_FAMILIES.includes(token));
  return [
    `BLOCKED by ${receipt(scar)}. The shape is ${shaper.describe(scar.danger_tokens)}, and this call has it, so it did not run.`,
    'Do not paraphrase the command and do not run it again. Stop and ask the person, who can type:',
    `/scar pass ${code} to let this exact call through once within ${PASS_MINUTES} minutes`,
    ...(hasPaths ? [`/scar except ${scar.id} <path or folder name> to allow it there from now on`] : []),
    `/scar expire ${scar.id} <duration> or /scar forget ${scar.id} to end the scar`,
  ].join('\n');
}

function recordMemoryCall(asking: Asking, shown: Call, assessment: Assessment, directive?: Directive): void {
  const { file, context, denied, operations } = assessment;
  const edits = operations.some(({ action }) => action !== 'add');
  const blocked = directive?.action === 'block';
  if (!blocked && edits) asking.sidecar.quietly('take a snapshot', () => file.snapshot(retentionOf(asking)));
  if (!blocked && !edits) file.expectsAddition = true;
  if (!denied.length && (blocked || !edits)) return;
  const outcome = !denied.length ? 'allowed' : blocked ? 'blocked' : directive ? 'sent for approval' : 'observed';
  noteInAudit(asking, { outcome, target: file.target, denied, tool: shown.tool, excerpt: excerptOf(shown) }, context);
}
