import { CLAUDE_HOST } from './claude/host.js';
import { CODEX_HOST } from './codex/host.js';
import { GEMINI_HOST } from './gemini/host.js';
import { HERMES_HOST } from './hermes/host.js';
import { isHooked } from './hooked/host.js';
import { addressOf } from './hooked/layout.js';
import type { Host } from './host.js';
import { OPENCODE_HOST } from './opencode/host.js';

export const HOSTS: Host[] = [CLAUDE_HOST, CODEX_HOST, OPENCODE_HOST, GEMINI_HOST, HERMES_HOST];

export const HOOKED_HOSTS = HOSTS.filter(isHooked);

export const HOST_RULES = HOSTS.map(({ rules }) => rules);

/** The host, if any, in whose shell this process runs: the person has typed `!scar …` there. */
export function enclosingHost(): { home?: string; isModel: boolean } | undefined {
  const host = HOOKED_HOSTS.map(({ program }) => program).find((each) => process.env[each.marker] && addressOf(each));
  return host && { home: addressOf(host)?.home, isModel: Boolean(host.modelMarker && process.env[host.modelMarker]) };
}
