import type { Homes } from '../state/layout.js';
import { CLAUDE_HOST } from './claude/host.js';
import { CODEX_HOST } from './codex/host.js';
import { GEMINI_HOST } from './gemini/host.js';
import { limitsIn } from './hermes/config.js';
import { scriptJobsIn } from './hermes/cron.js';
import { HERMES_HOST } from './hermes/host.js';
import { unguardedProfiles } from './hermes/install/checks.js';
import { hasShim } from './hermes/install/shim.js';
import { inHome, rootOf } from './hermes/layout.js';
import { ownersIn } from './hermes/owner.js';
import { defaultHome } from './homes.js';
import { isHooked } from './hooked/host.js';
import { addressOf } from './hooked/program.js';
import type { Host } from './host.js';
import { OPENCODE_HOST } from './opencode/host.js';

export const HOSTS: Host[] = [CLAUDE_HOST, CODEX_HOST, OPENCODE_HOST, GEMINI_HOST, HERMES_HOST];

export const HOOKED_HOSTS = HOSTS.filter(isHooked);

export const HOST_RULES = HOSTS.map(({ rules }) => rules);

function hostsUsing(home: string): Host[] {
  const uses = (host: Host): boolean => (isHooked(host) ? addressOf(host.program)?.home === home : hasShim(home));
  return HOSTS.filter(uses);
}

export const HOMES: Homes = {
  defaultHome,
  layoutOf: inHome,
  parentOf: rootOf,
  limitsIn,
  ownersIn,
  hostsUsing,
  hostsWithoutCards: HOSTS.filter(({ asks }) => !asks).map(({ name }) => name),
  jobsIn: scriptJobsIn,
  unguardedProfiles,
};
