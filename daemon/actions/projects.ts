import { Refusal } from '../../proto/outcome.js';
import type { Caller } from '../engine/caller.js';
import type { Task, TaskInput, TaskOutput } from '../guards/tasks.js';
import { isInProject, projectAt, type Location } from '../programs/git/project.js';
import { policyFor } from './decision.js';
import type { Services } from './services.js';

// Which project a command of the person's is about.

export interface CurrentProject {
  project: string;
  /** The folder that its patterns start from. */
  top: string;
  /** Whether another project's name stands for the folder that the command is typed in. */
  isHere(project: string): boolean;
  /** Some chat is at work there. */
  hasChat: boolean;
}

export async function whereTyped(services: Services, caller: Caller): Promise<CurrentProject> {
  const { cwd, userHome, remote } = caller;
  const folders = [cwd, ...new Set(services.home.liveChats.all().flatMap(({ workspace }) => workspace ?? []))];
  const [here = { real: cwd }, ...chats]: Location[] = remote
    ? folders.map((real) => ({ real }))
    : await lookAtDisk(services, caller, 'locate', { folders, userHome });
  const isHere = (project: string): boolean => isInProject(here, project, userHome);
  // A chat's shell may have gone into a folder below the chat's own.
  const ofChat = chats
    .map(projectAt)
    .filter(isHere)
    .sort((a, b) => b.length - a.length)[0];
  const project = ofChat ?? projectAt(here);
  return { project, top: here.top ?? project, isHere, hasChat: ofChat !== undefined };
}

/** The person's paths are looked at as a call's are, so that a dead mount holds up nobody else. */
export async function lookAtDisk<T extends Task>(
  services: Services,
  caller: Caller,
  task: T,
  input: TaskInput<T>,
): Promise<TaskOutput<T>> {
  const { workers, deadline } = services;
  const output = await workers.run({ task, input, policy: policyFor(services, caller), characters: 0, deadline });
  if (output === undefined)
    throw new Refusal('internal', 'That folder does not answer.', 'Nothing changed. Try it again.');
  return output;
}
