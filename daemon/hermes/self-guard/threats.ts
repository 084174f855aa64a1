import type { Changes } from '../../engine/paths/changes.js';
import type { Reading } from '../../engine/invocation.js';
import type { Call } from '../call.js';
import type { Home } from '../home.js';
import type { Asking } from '../sidecar.js';
import { commandThreat } from './commands.js';
import { disablesInConfig } from './config.js';
import { fileThreat } from './files.js';
import { socketThreat } from './socket.js';

interface Evidence {
  reading: Reading;
  changes: Changes;
  /** The asker's home, and the others that the call comes near. */
  near: Home[];
}

const NAMES_SCAR = /plugin-data\/scar|\bscar (forget|pass|except|expire|stop|uninstall)|\b(disable|remove|stop) scar\b/;

/** How a call would weaken scar, worded to follow "this call would". Undefined if it would not, or nothing is at stake. */
export function threatIn(asking: Asking, call: Call, { reading, changes, near }: Evidence): string | undefined {
  const local = reading.invocations.filter(({ remote }) => !remote);
  const threat =
    fileThreat(asking, changes, near) ??
    (near.some((home) => disablesInConfig(home, call, changes)) ? "disable scar in Hermes's config" : undefined) ??
    commandThreat(local, asking.who.owner) ??
    socketThreat(local, asking.settings.tcp_port, changes.disk) ??
    (reading.limit && NAMES_SCAR.test(call.script) ? 'reach for scar in text that is past a limit' : undefined);
  return threat && hasSomethingToGuard(asking) ? threat : undefined;
}

function hasSomethingToGuard(asking: Asking): boolean {
  if (asking.settings.memory_shield.enabled) return true;
  return asking.sidecar.servedHomes(asking).some(({ ledger }) => {
    const { scars, problem } = ledger.view();
    return scars.length > 0 || problem;
  });
}
