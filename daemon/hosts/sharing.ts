import { addressOf } from './hooked/layout.js';
import type { Program } from './hooked/program.js';
import { PROGRAMS } from './programs.js';

/** The hosts that are set up to use a home. */
export function hostsSharing(home: string): Program[] {
  return PROGRAMS.filter((program) => addressOf(program)?.home === home);
}

/** The host, if any, in whose shell this process runs: the person has typed `!scar …` there. */
export function enclosingHost(): { home?: string; isModel: boolean } | undefined {
  const host = PROGRAMS.find((program) => process.env[program.marker] && addressOf(program));
  return host && { home: addressOf(host)?.home, isModel: Boolean(host.modelMarker && process.env[host.modelMarker]) };
}
