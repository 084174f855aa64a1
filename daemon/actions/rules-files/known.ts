import type { Call } from '../../engine/call.js';
import type { Caller } from '../../engine/caller.js';
import type { RulesFile } from '../../state/rules-files.js';
import { shellCall } from '../calls.js';
import { lookAtDisk } from '../projects.js';
import type { Services } from '../services.js';

/** A call that does nothing, in the folder where a command is typed. */
export function callIn({ home }: Services, caller: Caller): Call {
  return shellCall(home, caller, '');
}

/** The rules files that hold where a command is typed, as they are now. */
export async function rulesFilesAt(services: Services, caller: Caller): Promise<RulesFile[]> {
  if (services.settings.reach !== 'deep') return [];
  const files = await lookAtDisk(services, caller, 'rulesFiles', callIn(services, caller));
  services.sidecar.noteRulesFiles(services.home, services.settings, files);
  return files;
}
