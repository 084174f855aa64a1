import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { ReportedCaller } from '../../proto/caller.js';
import type { Services } from '../actions/services.js';
import { PROGRAM_SURFACE } from '../common/locations.js';
import { OWN_COMPUTER, type Caller } from '../engine/caller.js';
import { chatKey } from '../state/chats.js';

/** The person at the `scar` program, or with curl. */
export function terminalCaller({ home }: Services, given: ReportedCaller, sessionId: string): Caller {
  const userHome = given.user_home ?? homedir();
  const present = !given.single_query && !given.cron;
  return {
    hostName: 'scar',
    surface: PROGRAM_SURFACE,
    chat: sessionId ? chatKey(sessionId) : undefined,
    messaging: { ...OWN_COMPUTER, platform: PROGRAM_SURFACE },
    audience: 'direct',
    listed: false,
    owner: present,
    scheduled: given.cron,
    review: false,
    unattended: !present,
    present,
    hostAsks: true,
    seesCards: present && given.skips_cards === false,
    scarCommand: 'scar',
    userHome,
    cwd: resolve(given.cwd ?? userHome),
    variables: { HERMES_HOME: home.path },
    remote: false,
    utcOffset: given.utc_offset,
  };
}
