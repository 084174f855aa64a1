import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { locations } from '../../common/locations.js';
import type { Program } from './program.js';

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

export const filesOf = ({ id }: Pick<Program, 'id'>): string => join(SHIMS, id);

export const addressFile = (program: Pick<Program, 'id'>): string => join(filesOf(program), 'address');

/** Undefined unless the host has been set up. */
export function addressOf(program: Pick<Program, 'id'>): HookAddress | undefined {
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
