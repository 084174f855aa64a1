import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import envPaths from 'env-paths';

const folders = envPaths('scar', { suffix: '' });
const socket = resolve(process.env.SCAR_SOCKET || join(folders.data, 'scar.sock'));
const settings = resolve(process.env.SCAR_CONFIG || join(folders.config, 'config.json'));
const units = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'systemd', 'user');
const root = resolve(import.meta.dirname, '../../..');

const copiesPath = `${socket}.copies`;

/**
 * A daemon that is restarted with another HOME or XDG_DATA_HOME must still find what it has kept, and let it run out.
 * Files are swept from there, so a folder of any other name is refused.
 */
function earlierStore(): string | undefined {
  const folder = existsSync(copiesPath) ? resolve(readFileSync(copiesPath, 'utf8')) : '';
  return /\/scar\/(copies|journal)$/.test(folder) && existsSync(folder) ? dirname(folder) : undefined;
}

const store = earlierStore() ?? folders.data;

export const LAUNCHD_LABEL = 'scar.sidecar';

/** The daemon's name in `ps`, so that `pkill node` passes it by. */
export const PROCESS_TITLE = 'scar serve';

/** The surface by which the `scar` program names itself to the daemon. */
export const PROGRAM_SURFACE = 'scar-cli';

/** Every file of scar's own that lies outside a home. */
export const locations = {
  root,
  program: join(root, 'dist', 'daemon', 'cli', 'main.js'),
  /** Where setup puts `scar`, if it is not on PATH. */
  link: join(homedir(), '.local', 'bin', 'scar'),
  data: folders.data,
  socket,
  token: `${socket}.token`,
  hostShims: join(folders.data, 'hosts'),
  launcher: join(folders.data, 'launch.sh'),
  /**
   * The script by which a hook starts the daemon. It exists unless a service manager does that, or the person has
   * stopped scar.
   */
  starter: join(folders.data, 'start.sh'),
  journal: join(store, 'journal'),
  copies: join(store, 'copies'),
  copiesPath,
  installedHomes: join(folders.data, 'installed-homes'),
  homes: `${socket}.homes`,
  lastCalls: `${socket}.calls`,
  settings,
  rules: join(dirname(settings), 'rules.yaml'),
  lastGoodSettings: `${settings}.last-good`,
  log: join(folders.log, 'scar.log'),
  serviceUnit: join(units, 'scar.service'),
  socketUnit: join(units, 'scar.socket'),
  launchAgent: join(homedir(), 'Library', 'LaunchAgents', `${LAUNCHD_LABEL}.plist`),
};

export const VERSION = (JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')) as { version: string }).version;

const MAX_SOCKET_BYTES = process.platform === 'darwin' ? 103 : 107;

export function socketProblem(): string | undefined {
  const bytes = Buffer.byteLength(locations.socket);
  if (bytes <= MAX_SOCKET_BYTES) return undefined;
  return `The socket path ${locations.socket} is too long: ${bytes} bytes, where this system allows ${MAX_SOCKET_BYTES}.`;
}
