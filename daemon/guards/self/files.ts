import { homedir } from 'node:os';
import { join } from 'node:path';
import { locations } from '../../common/locations.js';
import { onceEach, onceEachFolder } from '../../common/memo.js';
import type { GuardedHome } from '../../state/layout.js';
import type { Guarded, GuardInput } from '../input.js';
import { recentDisk } from '../touched-homes.js';

const { settings, lastGoodSettings, socket, token, homes, serviceUnit, socketUnit, launchAgent, root } = locations;
const UNITS =
  process.platform === 'darwin' ? [launchAgent] : [serviceUnit, socketUnit, `${serviceUnit}.d`, `${socketUnit}.d`];

const ownFiles = onceEachFolder((userHome): Guarded[] => {
  const inAskersHome = (path: string): string => path.replace(homedir(), () => userHome);
  const askersUnits = userHome === homedir() ? [] : [serviceUnit, socketUnit, launchAgent].map(inAskersHome);
  return [
    ["scar's settings", [settings, lastGoodSettings]],
    ["scar's service", [...UNITS, ...askersUnits, socket, token, homes, locations.data, join(root, 'dist')]],
  ];
});

/** A few files are named beside their folders, so that a `find -name` for them is caught. */
const filesOf = onceEach(({ data, approvals, shield }: GuardedHome): Guarded[] => [
  ["scar's records", [data, join(data, 'scar-notes.json'), join(data, 'key-words.txt'), approvals]],
  ["the memory shield's snapshots or log", [shield, join(shield, 'audit.jsonl')]],
]);

export function fileThreat(input: GuardInput, near: GuardedHome[]): string | undefined {
  const { call, hosts } = input;
  const { effects } = input.analysis;
  if (!effects.changes.length) return undefined;
  if (near.some(({ ledger }) => effects.reaching(ledger).length)) return "change scar's ledger";
  const guarded = [
    ...near.flatMap(filesOf),
    ...near.flatMap(({ home }) => hosts.flatMap((host) => host.filesInHome?.(home) ?? [])),
    ...ownFiles(call.userHome),
  ];
  const disk = recentDisk(input);
  const hit = guarded.find(([, paths]) => paths.some((path) => effects.reaching(path, disk).length));
  return hit && `change ${hit[0]}`;
}
