import { resolve } from 'node:path/posix';
import type { Arguments, Asking, Decoded } from '../../actions/asking.js';
import type { Decision } from '../../actions/hook.js';
import { textIn, withUserHome } from '../../common/text.js';
import type { Action } from '../../engine/request.js';
import type { HostEvent } from './adapter.js';

// What several hosts spell alike.

export function commonFields(event: Arguments): Pick<HostEvent, 'name' | 'session' | 'agent' | 'cwd' | 'transcript'> {
  return {
    name: textIn(event.hook_event_name),
    session: textIn(event.session_id),
    agent: textIn(event.agent_id),
    cwd: textIn(event.cwd),
    transcript: textIn(event.transcript_path),
  };
}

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

export function patch(text: unknown): Action[] {
  return [{ kind: 'patch', text: textIn(text) }];
}

/** A call that runs on this machine, in the chat's folder or in one that it names. */
export function localCall({ cwd, userHome }: Asking, actions: Action[], folder?: unknown): Decoded {
  return { actions, cwd: resolve(cwd, withUserHome(textIn(folder), userHome)), variables: {}, remote: false };
}

/** The reply that Claude Code and Codex take. An empty one leaves the call to the host's own rules and cards. */
export function permissionReply({ name }: HostEvent, { verdict, message, notice }: Decision): object {
  if (verdict === 'allow') return { systemMessage: notice };
  const permissionDecision = verdict === 'ask' ? 'ask' : 'deny';
  return {
    systemMessage: notice,
    hookSpecificOutput: { hookEventName: name, permissionDecision, permissionDecisionReason: message },
  };
}

/** The reply that Gemini CLI and scar's OpenCode plugin take. */
export function decisionReply(_: HostEvent, { verdict, message, notice }: Decision): object {
  if (verdict === 'allow') return { systemMessage: notice };
  return { systemMessage: notice, decision: 'deny', reason: message };
}
