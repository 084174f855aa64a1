import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { locations } from '../../common/locations.js';

/** The facts about one hooked host that the daemon, the guards and the `scar` program all need. */
export interface HostProgram {
  /** The host's command, and its name in `--host`, in the hook's route and in scar's data folder. */
  id: string;
  name: string;
  /** The version that `npm run test:hosts` drives. */
  testedVersion: string;
  /** The oldest in which a block and a No have been seen to work. */
  oldestVersion: string;
  /** The host's own folder is `below` the one that `variable` names, or else `usual`, in the user's home. */
  folder: { variable: string; below: string; usual: string };
  /** Where in that folder it keeps its transcripts. People make this a link. */
  transcriptFolder?: string;
  /** A variable that the host sets for the commands that it starts. */
  marker: string;
  /** A variable that it sets only for the model's commands. */
  modelMarker?: string;
  /** The variables that it sets for a command in its sandbox. */
  sandboxMarkers?: string[];
  /** The arguments that start it with nobody there, if its events do not say. Its hook then gives its process id. */
  headlessWords?: string[];
}

export function folderOf({ folder }: HostProgram, userHome: string, variables: NodeJS.Dict<string>): string {
  const moved = variables[folder.variable];
  return moved ? resolve(userHome, moved, folder.below) : join(userHome, folder.usual);
}

export function isOlder(version: string, than: string): boolean {
  return version.localeCompare(than, 'en', { numeric: true }) < 0;
}

// The shims are copies in scar's data folder, so that they outlast an upgrade of scar or Node.

export const SHIMS = locations.hostShims;

export const SHIM_SOURCES = join(locations.root, 'shim', 'hosts');

/** The script that a host's plugin runs. */
export const LAUNCHER = 'scar-hook.sh';

/** The chat of `scar doctor`, whose calls are judged and not recorded. */
export const DOCTORS_CHAT = 'scar-doctor';

/** Where a host's hook finds the daemon and its scars. The file has one line for each, for `sh`. */
export interface HookAddress {
  socket: string;
  home: string;
  keyWords: string;
}

export const filesOf = ({ id }: Pick<HostProgram, 'id'>): string => join(SHIMS, id);

export const addressFile = (program: Pick<HostProgram, 'id'>): string => join(filesOf(program), 'address');

/** Undefined unless the host has been set up. */
export function addressOf(program: Pick<HostProgram, 'id'>): HookAddress | undefined {
  if (!existsSync(addressFile(program))) return undefined;
  const [socket, home, keyWords] = readFileSync(addressFile(program), 'utf8').split('\n');
  return socket && home && keyWords ? { socket, home, keyWords } : undefined;
}

/** The hosts that are set up. */
export function hookedIds(): string[] {
  return (existsSync(SHIMS) ? readdirSync(SHIMS) : []).filter((id) => addressOf({ id }));
}

export function addressText({ socket, home, keyWords }: HookAddress): string {
  return `${socket}\n${home}\n${keyWords}\n`;
}
