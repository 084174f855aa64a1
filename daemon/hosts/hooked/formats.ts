import type { Reply } from '../../actions/flow/events.js';
import { textIn, type Arguments } from '../../common/text.js';
import type { Action, ReadAction } from '../../engine/call.js';

// What several hosts spell alike.

export function shell(command: unknown): Action[] {
  return [{ kind: 'shell', text: textIn(command) }];
}

export function write(path: unknown, text: unknown): Action[] {
  return textIn(path) ? [{ kind: 'write', path: textIn(path), text: textIn(text) }] : [];
}

export function edit(path: unknown, old: unknown, replacement: unknown, everywhere: unknown): Action[] {
  const change = { old: textIn(old), replacement: textIn(replacement), everywhere: everywhere === true };
  return textIn(path) ? [{ kind: 'edit', path: textIn(path), ...change }] : [];
}

export function reading(path: unknown, use: ReadAction['use'] = 'shows'): Action[] {
  return textIn(path) ? [{ kind: 'read', path: textIn(path), use }] : [];
}

export function patch(text: unknown): Action[] {
  return [{ kind: 'patch', text: textIn(text) }];
}

/** `more` is a host's own part of the reply. */
function allowReply({ notice, context }: Reply, event: Arguments, more?: object): object {
  const hookSpecificOutput = (context || more) && {
    hookEventName: event.hook_event_name,
    additionalContext: context,
    ...more,
  };
  return { systemMessage: notice, hookSpecificOutput };
}

/** The reply that Claude Code and Codex take. An empty one leaves the call to the host's own rules and cards. */
export function permissionReply(reply: Reply, event: Arguments, more?: object): object {
  const { verdict, message, notice, context } = reply;
  if (verdict === 'allow') return allowReply(reply, event, more);
  const permissionDecision = verdict === 'ask' ? 'ask' : 'deny';
  return {
    systemMessage: notice,
    hookSpecificOutput: {
      hookEventName: event.hook_event_name,
      permissionDecision,
      permissionDecisionReason: message,
      additionalContext: context,
    },
  };
}

/** The reply that Gemini CLI and scar's OpenCode plugin take. */
export function decisionReply(reply: Reply, event: Arguments): object {
  const { verdict, message, notice } = reply;
  if (verdict === 'allow') return allowReply(reply, event);
  return { systemMessage: notice, decision: 'deny', reason: message };
}
