import { join, resolve } from 'node:path';

/** The facts about one hooked host that the daemon, the guards and the `scar` program all need. */
export interface Program {
  /** Its command, and its name in `--host`, in the hook's route and in scar's data folder. */
  id: string;
  name: string;
  /** The version that `npm run test:hosts` drives. */
  testedVersion: string;
  /** Its own folder is `below` the one that `variable` names, or else `usual`, in the user's home. */
  folder: { variable: string; below: string; usual: string };
  /** A variable that it sets for the commands that it starts. */
  marker: string;
  /** One that it sets only for the model's commands. */
  modelMarker?: string;
}

export function folderOf({ folder }: Program, userHome: string, variables: NodeJS.Dict<string>): string {
  const moved = variables[folder.variable];
  return moved ? resolve(userHome, moved, folder.below) : join(userHome, folder.usual);
}
