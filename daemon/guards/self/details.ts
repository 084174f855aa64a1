import { basename, dirname } from 'node:path';
import { isWithin } from '../../disk/paths.js';
import type { GuardInput } from '../input.js';
import { recentDisk } from '../touched-homes.js';
import { asScar } from './commands.js';
import { namesPathIn } from './reads.js';
import { addressesDaemon } from './socket.js';

/**
 * Whether a call would read the details of scars. The `scar` program and the socket answer as they would the owner, and
 * scar's files hold every detail.
 */
export function readsDetails(input: GuardInput): boolean {
  const { analysis, homes, settings, disk } = input;
  const local = analysis.deep.invocations.filter(({ remote }) => !remote);
  if (local.some((each) => asScar(each) !== undefined || addressesDaemon(each, settings.tcp_port, disk))) return true;

  const recent = recentDisk(input);
  const records = homes.flatMap(({ data, shield, ledger }) => [data, shield, ledger].map((path) => recent.real(path)));
  const holders = homes.flatMap(({ home, data }) => [home, dirname(data)].map((path) => recent.real(path)));
  return namesPathIn(input, {
    mayLeadThere: () => true,
    isNamedIn: (code) => /\bscar\b/.test(code) && homes.some(({ data }) => code.includes(basename(dirname(data)))),
    isAt: (real, readsTrees) => records.some((path) => isWithin(real, path)) || (readsTrees && holders.includes(real)),
  });
}
