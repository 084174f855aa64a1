import type { Changes } from '../../paths/changes.js';
import type { Invocation } from '../../shell/invocation.js';
import type { Asking } from '../sidecar.js';
import { commandThreat } from './commands.js';
import { fileThreat } from './files.js';
import { socketThreat } from './socket.js';

/** How a call would weaken scar, worded to follow "this call would". Undefined if it would not, or nothing is at stake. */
export function threatIn(asking: Asking, invocations: Invocation[], changes: Changes): string | undefined {
  const local = invocations.filter(({ remote }) => !remote);
  const threat =
    fileThreat(asking, changes) ?? commandThreat(local) ?? socketThreat(local, asking.settings.tcp_port, changes.disk);
  return threat && hasSomethingToGuard(asking) ? threat : undefined;
}

function hasSomethingToGuard(asking: Asking): boolean {
  if (asking.settings.memory_shield.enabled) return true;
  return asking.sidecar.servedHomes(asking).some(({ ledger }) => {
    const { scars, problem } = ledger.view();
    return scars.length > 0 || problem;
  });
}
