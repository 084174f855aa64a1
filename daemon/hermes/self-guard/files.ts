import { homedir } from 'node:os';
import { join } from 'node:path';
import { locations } from '../../common/locations.js';
import type { Changes } from '../../engine/paths/changes.js';
import { Disk } from '../../engine/paths/disk.js';
import type { Home } from '../home.js';
import type { Asking } from '../sidecar.js';

type Guarded = [what: string, paths: string[]];

const { settings, lastGoodSettings, socket, token, homes, serviceUnit, socketUnit, launchAgent, root } = locations;
const UNITS =
  process.platform === 'darwin' ? [launchAgent] : [serviceUnit, socketUnit, `${serviceUnit}.d`, `${socketUnit}.d`];

function ownFiles(userHome: string): Guarded[] {
  const askersUnits =
    userHome === homedir()
      ? []
      : [serviceUnit, socketUnit, launchAgent].map((path) => path.replace(homedir(), () => userHome));
  return [
    ["scar's settings", [settings, lastGoodSettings]],
    ["scar's service", [...UNITS, ...askersUnits, socket, token, homes, join(root, 'dist')]],
  ];
}

/** A few files are named beside their folders, so that a `find -name` for them is caught. */
function filesOf({ paths }: Home): Guarded[] {
  return [
    ["scar's records", [paths.data, paths.approvals]],
    ["scar's plugin", [paths.shim, join(paths.shim, '__init__.py')]],
    ["the memory shield's snapshots or log", [paths.shield, join(paths.shield, 'audit.jsonl')]],
  ];
}

const LAYOUT_MS = 1000;
let layout = { disk: new Disk(), seenAt: 0 };

/** Where scar's other files really lie is looked up once a second, since it takes some twenty lstat calls. */
function recentDisk(): Disk {
  if (performance.now() - layout.seenAt > LAYOUT_MS) layout = { disk: new Disk(), seenAt: performance.now() };
  return layout.disk;
}

export function fileThreat(asking: Asking, changes: Changes, near: Home[]): string | undefined {
  if (!changes.all.length) return undefined;
  const served = asking.sidecar.servedHomes(asking);
  if (served.some(({ ledger }) => changes.reaching(ledger.path).length)) return "change scar's ledger";
  const disk = recentDisk();
  const guarded = [...near.flatMap(filesOf), ...ownFiles(asking.userHome)];
  const hit = guarded.find(([, paths]) => paths.some((path) => changes.reaching(path, disk).length));
  return hit && `change ${hit[0]}`;
}
