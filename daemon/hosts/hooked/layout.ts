import { join } from 'node:path';
import { exists, locations, readText } from '../../common/locations.js';
import type { Program } from './program.js';

// The shims are copies in scar's data folder, so that they outlast an upgrade of scar or Node.

export const SHIMS = locations.hostShims;

export const SHIM_SOURCES = join(locations.root, 'shim', 'hosts');

/** The script that a host's plugin runs. */
export const LAUNCHER = 'scar-hook.sh';

/** The chat of `scar doctor`, whose calls are judged and not recorded. */
export const DOCTORS_CHAT = 'scar-doctor';
export const DOCTORS_VERDICT = 'blocked by the daemon';

/** Where a host's hook finds the daemon and its scars. The file has one line for each, for `sh`. */
export interface Address {
  socket: string;
  home: string;
  keyWords: string;
}

export const filesOf = ({ id }: Program): string => join(SHIMS, id);

export const addressFile = (program: Program): string => join(filesOf(program), 'address');

/** Undefined unless the host has been set up. */
export function addressOf(program: Program): Address | undefined {
  if (!exists(addressFile(program))) return undefined;
  const [socket, home, keyWords] = readText(addressFile(program)).split('\n');
  return socket && home && keyWords ? { socket, home, keyWords } : undefined;
}

export function addressText({ socket, home, keyWords }: Address): string {
  return `${socket}\n${home}\n${keyWords}\n`;
}
