import type { Call } from '../../engine/call.js';
import type { Caller } from '../../engine/caller.js';
import type { TaskOutput } from '../../guards/tasks.js';
import type { RulesFile } from '../../state/rules-files.js';
import { shellCall } from '../calls.js';
import { lookAtDisk } from '../projects.js';
import type { Services } from '../services.js';

/** A call that does nothing, in the folder where a command is typed. */
export function callIn({ home }: Services, caller: Caller): Call {
  return shellCall(home, caller, '');
}

/** The rules files that hold where a command is typed, as they are now, and those that are misplaced. */
export async function lookForRules(services: Services, caller: Caller): Promise<TaskOutput<'rulesFiles'>> {
  if (services.settings.reach !== 'deep') return { files: [], misplaced: [] };
  const found = await lookAtDisk(services, caller, 'rulesFiles', callIn(services, caller));
  services.sidecar.noteRulesFiles(services.home, services.settings, found.files);
  return found;
}

export async function rulesFilesAt(services: Services, caller: Caller): Promise<RulesFile[]> {
  return (await lookForRules(services, caller)).files;
}
